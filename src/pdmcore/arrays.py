"""Names for the array and path types that the package passes around."""

import os
from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Box: TypeAlias = tuple[float, float, float, float]
PathLike: TypeAlias = str | os.PathLike[str]
