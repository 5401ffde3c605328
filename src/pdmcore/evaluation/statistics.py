"""The figures that are usually quoted from some errors."""

from dataclasses import asdict, dataclass

import numpy as np

from pdmcore._base.arrays import Array


@dataclass(frozen=True)
class Statistics:
    """The summary statistics of some errors.

    Attributes:
        minimum: the smallest error.
        maximum: the largest error.
        mean: the errors' mean.
        median: the errors' median.
        std: the errors' standard deviation.
    """

    minimum: float
    maximum: float
    mean: float
    median: float
    std: float

    @classmethod
    def of(cls, values: Array) -> "Statistics":
        """The statistics of the finite `values`; all NaN if there are none."""
        finite = values[np.isfinite(values)]
        if not finite.size:
            finite = np.array([np.nan])
        return cls(
            minimum=float(finite.min()),
            maximum=float(finite.max()),
            mean=float(finite.mean()),
            median=float(np.median(finite)),
            std=float(finite.std()),
        )

    def to_dict(self) -> dict[str, float | None]:
        """The figures as plain values for JSON."""
        return {name: plain(value) for name, value in asdict(self).items()}


def plain(value: float) -> float | None:
    """A number for JSON, which has no NaN and no infinity."""
    return float(value) if np.isfinite(value) else None
