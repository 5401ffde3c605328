"""An AAM's texture modes in little room. No fit reads them, yet they could fill most of its file.

Each mode is rounded to whole numbers, the more coarsely the less it varies, and these are deflated.
A mode has unit length, so its scale need not be stored.
"""

import zlib

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import FormatError

# The step to which a mode is rounded, at one deviation along it: a third of a drawn grey level.
_TEXTURE_STEP = 0.01
_LARGEST_BYTE = 127


def pack_modes(modes: Array, variances: Array) -> Array:
    """Orthonormal modes (modes, values) as bytes."""
    # A step no larger than a mode's typical value keeps nine tenths of even the weakest.
    typical_value = modes.shape[1] ** -0.5
    steps = np.minimum(_TEXTURE_STEP / np.sqrt(variances), typical_value)
    steps = np.maximum(steps, abs(modes).max(axis=1) / _LARGEST_BYTE)
    rounded = np.rint(modes / steps[:, None]).astype(np.int8)
    # Neighbouring pixels are alike. Their differences may wrap round, which the sum undoes.
    differences = np.diff(rounded, axis=1, prepend=np.int8(0))
    deflater = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)  # the rest is noise, with no repeats
    return np.frombuffer(deflater.compress(differences.tobytes()) + deflater.flush(), np.int8)


def unpack_modes(packed: Array, n_modes: int, n_values: int) -> Array:
    """The modes (modes, values) again, made exactly orthonormal from the strongest on."""
    size = n_modes * n_values
    try:
        inflated = zlib.decompressobj().decompress(packed.tobytes(), size + 1)
        differences = np.frombuffer(inflated, np.int8).reshape(n_modes, n_values)
    except (zlib.error, ValueError) as error:
        raise FormatError("the model file is damaged: its texture modes cannot be read") from error
    rounded = np.cumsum(differences, axis=1, dtype=np.int8)
    modes, triangle = np.linalg.qr(rounded.T.astype(np.float32))
    return np.asarray((modes * np.sign(np.diag(triangle))).T)
