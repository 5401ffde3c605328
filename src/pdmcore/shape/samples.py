"""Taking shapes from a Dataset or an array, and refusing those that cannot be aligned."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError

if TYPE_CHECKING:
    from pdmcore.data.dataset import Dataset

ShapeSet: TypeAlias = "Dataset | ArrayLike"
"""A Dataset, or an array (n, points, 2 or 3) in which NaN is a missing point."""

# Points closer together than this share of their coordinates differ only by rounding.
COINCIDENT = 1e-12


@dataclass(frozen=True, eq=False)
class Samples:
    """Checked shapes, (n, points, dims) with NaN for a missing point, and what is known of them."""

    shapes: Array
    names: Sequence[str]
    groups: Sequence[Hashable] | None

    @classmethod
    def of(cls, data: ShapeSet, groups: Sequence[Hashable] | None = None) -> "Samples":
        """From a Dataset or an array; `groups` replaces the Dataset's own."""
        # Imported here because a Dataset brings in the image readers, which fitting does without.
        from pdmcore.data.dataset import Dataset

        shapes = as_points(data.shapes if isinstance(data, Dataset) else data)
        if shapes.ndim != 3 or shapes.shape[2] not in (2, 3) or shapes.shape[1] < 2:
            raise InputError(
                f"shapes must be (samples, 2 or more points, 2 or 3), not {shapes.shape}"
            )
        if len(shapes) == 0:
            raise InputError("there are no shapes")
        if isinstance(data, Dataset):
            names = data.names
            groups = data.groups if groups is None else groups
        else:
            names = [f"sample {index}" for index in range(len(shapes))]
        check_alignable(shapes, names)
        if groups is not None and len(groups) != len(shapes):
            raise InputError(f"there are {len(groups)} groups for {len(shapes)} shapes")
        return cls(shapes, names, groups)


def as_points(points: ArrayLike) -> Array:
    """A float copy of (..., dims) in which a point with any NaN coordinate is NaN throughout."""
    try:
        array = np.array(points, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"shapes must be numbers, with the same number of points in each ({error})"
        ) from error
    if array.ndim and np.isnan(array).any():
        array[np.isnan(array).any(axis=-1)] = np.nan
    return array


def check_alignable(shapes: Array, names: Sequence[str] | None = None) -> None:
    """Raises, naming the sample, unless each of (n, points, dims) has a position and a size."""
    planar = np.ascontiguousarray(shapes.transpose(0, 2, 1))
    low, high = np.fmin.reduce(planar, axis=2), np.fmax.reduce(planar, axis=2)
    reach = np.maximum(abs(low), abs(high)).max(axis=1)
    with np.errstate(invalid="ignore"):
        extent = (high - low).max(axis=1)
    placed = (~np.isnan(planar[:, 0])).sum(axis=1)
    for is_bad, problem in (
        (np.isinf(reach), "has an infinite coordinate"),
        (placed < 2, "has fewer than 2 points that are not missing"),
        (extent <= COINCIDENT * reach, "has no size: its points coincide"),
    ):
        if not is_bad.any():
            continue
        index = int(is_bad.argmax())
        if names:
            raise InputError(f"{names[index]} {problem}")
        raise InputError(f"shape {index} {problem}" if len(shapes) > 1 else f"the shape {problem}")
