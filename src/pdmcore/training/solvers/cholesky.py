"""LAPACK's Cholesky factorisation in float32, called so that other threads can run meanwhile.

`scipy.linalg.lapack` holds Python's lock, and `numpy.linalg` works in float64 at half the speed.
So the routines that SciPy exports to compiled code are called through ctypes, which lets go of it.
"""

import ctypes
from collections.abc import Callable

import numpy as np
from scipy.linalg import cython_lapack

from pdmcore._base.arrays import Array

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_INTEGER = ctypes.POINTER(ctypes.c_int)
_MATRIX = np.ctypeslib.ndpointer(np.float32, ndim=2, flags=("F_CONTIGUOUS", "WRITEABLE"))


def _routine(name: str, *arguments: type) -> Callable[..., None]:
    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    address = _capsule_pointer(capsule, _capsule_name(capsule))
    return ctypes.CFUNCTYPE(None, ctypes.c_char_p, *arguments)(address)


_potrf = _routine("spotrf", _INTEGER, _MATRIX, _INTEGER, _INTEGER)
_potrs = _routine("spotrs", _INTEGER, _INTEGER, _MATRIX, _INTEGER, _MATRIX, _INTEGER, _INTEGER)


class Cholesky:
    """The factor of a symmetric float32 matrix, which it overwrites.

    Raises LinAlgError if the matrix is not positive definite to float32's precision.
    """

    def __init__(self, matrix: Array) -> None:
        self._factor = matrix.T  # the same matrix, in LAPACK's order
        self._size = ctypes.c_int(len(matrix))
        failed = ctypes.c_int()
        _potrf(b"L", self._size, self._factor, self._size, failed)
        if failed:
            raise np.linalg.LinAlgError("the matrix is not positive definite")

    def solve(self, right_sides: Array) -> Array:
        """The inverse of the matrix, times (size, columns)."""
        solution = np.array(right_sides, np.float32, order="F")
        columns = ctypes.c_int(solution.shape[1])
        size = self._size
        _potrs(b"L", size, columns, self._factor, size, solution, size, ctypes.c_int())
        return solution
