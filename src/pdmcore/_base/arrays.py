"""Names for the array and path types that the package passes around."""

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

Array: TypeAlias = NDArray[Any]
Box: TypeAlias = tuple[float, float, float, float]
PathLike: TypeAlias = str | os.PathLike[str]
ImageLike: TypeAlias = "Array | PathLike | Image"
"""A picture as users give it: an array, the path of a file, or a PIL image."""

Frame: TypeAlias = Array | tuple[Array, float, float]
"""What the core reads in place: 8-bit pixels, or deep ones with their black and their white."""
