"""NumPy's .npy: an array of (samples, points, 2 or 3), or of one shape."""

from pathlib import Path

import numpy as np

from pdmcore.errors import FormatError
from pdmcore.io.limits import check_size
from pdmcore.io.records import LabelFile, ReadOptions, Sample


def read(path: Path, options: ReadOptions) -> LabelFile:
    """A single shape is named after its file, as its image is."""
    try:
        array = np.lib.format.open_memmap(path, "r")  # This checks the size, and reads no pickle.
    except (ValueError, EOFError, OverflowError) as error:
        raise FormatError(f"{path} is not an array of numbers: {error}") from error
    if array.ndim not in (2, 3) or array.shape[-1] not in (2, 3) or array.dtype.kind not in "iuf":
        raise FormatError(
            f"{path} must hold numbers as (samples, points, 2 or 3) or (points, 2 or 3), "
            f"and not {array.dtype} as {array.shape}"
        )
    shapes = array[None] if array.ndim == 2 else array
    check_size(str(path), max(1, shapes.shape[1]), len(shapes))
    names = [path.stem] if array.ndim == 2 else [f"{path.stem}_{at}" for at in range(len(shapes))]
    shapes = np.array(shapes, float)
    samples = [Sample(shape, name, str(path)) for shape, name in zip(shapes, names, strict=True)]
    return LabelFile(path, samples, informal_marks=True)
