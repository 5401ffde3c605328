"""Names for the array and path types that the package passes around."""

import os
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image


class YuvPlanes(Protocol):
    """What a `pdmcore.images.Yuv` has."""

    y: "Array"
    u: "Array"
    v: "Array"


Array: TypeAlias = NDArray[Any]
Box: TypeAlias = tuple[float, float, float, float]
PathLike: TypeAlias = str | os.PathLike[str]
ImageLike: TypeAlias = "Array | PathLike | Image | YuvPlanes"
"""A picture as users give it: an array, the path of a file, a PIL image, or a `Yuv`."""

CoreImage: TypeAlias = Array | tuple[Array, float, float] | YuvPlanes
"""What the core reads in place: 8-bit pixels, deep ones with their black and white, or a `Yuv`."""
