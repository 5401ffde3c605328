"""Holding BLAS and OpenCV to one thread each while any training runs.

Sums depend on how BLAS shares them out, and a model must not depend on the number of cores.
Training shares out its own work, in larger pieces than either library could.
"""

import threading
from contextlib import ExitStack

# NumPy and SciPy each bring a BLAS, and only those that are loaded can be limited.
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_limits

from pdmcore._base.opencv import cv2


class _SharedLimit:
    """The limit is the whole process's, so the first to enter sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._limit = ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._holders == 0:
                self._limit.enter_context(threadpool_limits(1, "blas"))
                self._limit.callback(cv2.setNumThreads, cv2.getNumThreads())
                cv2.setNumThreads(1)
            self._holders += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if self._holders == 0:
                self._limit.close()


one_blas_thread = _SharedLimit()
