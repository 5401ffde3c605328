"""Taking shapes from a Dataset or an array, and refusing those that cannot be aligned."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.contour import Contour
from pdmcore.errors import InputError

# Points closer together than this share of their coordinates differ only by rounding.
COINCIDENT = 1e-12


@dataclass(frozen=True, eq=False)
class Samples:
    """Checked shapes, (n, points, dims) with NaN for a missing point, and what is known of them."""

    shapes: Array
    names: Sequence[str]
    groups: Sequence[Any] | None
    contours: Sequence[Contour]

    @classmethod
    def of(cls, data: Any, groups: Sequence[Any] | None = None) -> "Samples":
        """From a Dataset or an array; `groups` replaces the Dataset's own."""
        shapes = as_points(getattr(data, "shapes", data))
        if shapes.ndim != 3 or shapes.shape[2] not in (2, 3) or shapes.shape[1] < 2:
            raise InputError(
                f"shapes must be (samples, 2 or more points, 2 or 3), not {shapes.shape}"
            )
        if len(shapes) == 0:
            raise InputError("there are no shapes")
        names = getattr(data, "names", None) or [f"sample {i}" for i in range(len(shapes))]
        check_alignable(shapes, names)
        groups = getattr(data, "groups", None) if groups is None else groups
        if groups is not None and len(groups) != len(shapes):
            raise InputError(f"there are {len(groups)} groups for {len(shapes)} shapes")
        return cls(shapes, names, groups, getattr(data, "contours", None) or ())


def as_points(points: Any) -> Array:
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
    for bad, problem in (
        (np.isinf(reach), "has an infinite coordinate"),
        ((~np.isnan(planar[:, 0])).sum(axis=1) < 2, "has fewer than 2 points that are not missing"),
        (extent <= COINCIDENT * reach, "has no size: its points coincide"),
    ):
        if bad.any():
            index = int(bad.argmax())
            name = names[index] if names else f"shape {index}" if len(bad) > 1 else "the shape"
            raise InputError(f"{name} {problem}")
