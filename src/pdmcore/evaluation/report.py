"""The errors of a set of fits, and the figures that are usually quoted from them."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from pdmcore.arrays import Array


@dataclass(frozen=True)
class Statistics:
    """Of some errors; `std` is their standard deviation."""

    minimum: float
    maximum: float
    mean: float
    median: float
    std: float

    @classmethod
    def of(cls, values: Array) -> "Statistics":
        """Of the finite `values`; all NaN if there are none."""
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.array([np.nan])
        return cls(*(float(f(finite)) for f in (np.min, np.max, np.mean, np.median, np.std)))


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """One row for each fit, that is, for each start box of each sample. `str()` is a summary.

    A fit's error is the mean distance of its points from the labels, in `unit`. A fit that gave no
    points has an infinite error: it counts as failed, and is left out of the other figures.

    Attributes:
        samples: (fits,), each fit's index in the Dataset; `names` are those samples' names.
        boxes: (fits, 4), the starts.
        points: (fits, points, 2), what the fitter found.
        distances: (fits, points), from the labels; NaN where a label is missing.
        model_errors: (fits,), the error of the shape model's nearest valid shape to the labels;
            NaN without a shape model.
        lost: (fits,), whether the fitter itself reported the object lost.
        unit: "px", or "%" of the distance between two points.
        fails_above: a fit with a larger error has failed.
    """

    samples: Array
    names: list[str]
    boxes: Array
    points: Array
    distances: Array
    model_errors: Array
    lost: Array
    unit: str
    fails_above: float

    @property
    def errors(self) -> Array:
        """Each fit's error, (fits,)."""
        return np.asarray(np.nanmean(self.distances, axis=1))

    @property
    def of_fits(self) -> Statistics:
        """The statistics of the fits' errors."""
        return Statistics.of(self.errors)

    @property
    def of_points(self) -> Statistics:
        """The statistics of all the single point distances."""
        return Statistics.of(self.distances)

    @property
    def mean(self) -> float:
        """The mean of the fits' errors, failures included."""
        return self.of_fits.mean

    @property
    def median(self) -> float:
        """The median of the fits' errors."""
        return self.of_fits.median

    @property
    def failure_rate(self) -> float:
        """The share of the fits that failed."""
        return float((self.errors > self.fails_above).mean())

    @property
    def point_errors(self) -> Array:
        """The mean distance at each point, (points,)."""
        return np.array([Statistics.of(column).mean for column in self.distances.T])

    @property
    def auc(self) -> float:
        """The area under the cumulative error curve up to `fails_above`; 1 is perfect."""
        return float(np.maximum(1 - self.errors / self.fails_above, 0).mean())

    @property
    def model_error(self) -> float | None:
        """The mean error that a perfect search of the shape model would leave, if there is one."""
        known = self.model_errors[np.isfinite(self.errors + self.model_errors)]
        return float(known.mean()) if len(known) else None

    @property
    def fitting_error(self) -> float | None:
        """The rest of the mean error: the search's part. Below 0 if the fits beat their model."""
        return None if self.model_error is None else self.mean - self.model_error

    @property
    def blame(self) -> str | None:
        """A sentence on which of the two parts is the larger."""
        if self.model_error is None or self.fitting_error is None:
            return None
        if self.fitting_error < 0:
            return "The fits come nearer than the shape model can: the fitter is not bound by it."
        if self.model_error > self.fitting_error:
            return "Most of the error is the shape model's: try more modes or more labels."
        return "Most of the error is the search's: more modes would gain little."

    def cumulative_curve(self) -> tuple[Array, Array]:
        """Rising errors, and the share of the fits that are within each."""
        errors = np.sort(self.errors[np.isfinite(self.errors)])
        return errors, np.arange(1, len(errors) + 1) / len(self.errors)

    def worst(self, count: int = 6) -> list[int]:
        """The rows of the worst fits, worst first, one a sample."""
        order = np.argsort(-self.errors, kind="stable")
        firsts = np.sort(np.unique(self.samples[order], return_index=True)[1])
        return list(order[firsts][:count].tolist())

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values for JSON, with None for one that does not exist."""
        errors, shares = self.cumulative_curve()
        return {
            "unit": self.unit,
            "samples": len(np.unique(self.samples)),
            "fits": len(self.samples),
            **{name: _plain(value) for name, value in asdict(self.of_fits).items()},
            "of_points": {name: _plain(value) for name, value in asdict(self.of_points).items()},
            "fails_above": self.fails_above,
            "failure_rate": self.failure_rate,
            "lost": int(self.lost.sum()),
            "auc": self.auc,
            "model_error": self.model_error,
            "fitting_error": self.fitting_error,
            "point_errors": [_plain(error) for error in self.point_errors],
            "cumulative_curve": {"errors": errors.tolist(), "shares": shares.tolist()},
            "errors": [
                {"name": name, "error": _plain(error)}
                for name, error in zip(self.names, self.errors, strict=True)
            ],
        }

    def __str__(self) -> str:
        fits, samples = len(self.samples), len(np.unique(self.samples))
        lines = [
            f"{fits} fit{'s' * (fits > 1)} of {samples} sample{'s' * (samples > 1)}",
            f"{f'error ({self.unit})':<12}"
            + "".join(f"{name:>9}" for name in asdict(self.of_fits)),
        ]
        for label, statistics in (("of a fit", self.of_fits), ("of a point", self.of_points)):
            lines.append(f"{label:<12}" + "".join(f"{v:9.2f}" for v in asdict(statistics).values()))
        lines.append(
            f"failed (above {self.fails_above:.3g} {self.unit}): {self.failure_rate:.1%}; "
            f"reported lost: {self.lost.sum()}; area under the curve: {self.auc:.3f}"
        )
        if empty := np.isinf(self.errors).sum():
            lines.append(f"{empty} fits gave no points: they failed, and are not in the table")
        if self.blame:
            lines.append(
                f"model error {self.model_error:.2f}, fitting error {self.fitting_error:.2f}. "
                + self.blame
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return (
            f"<Report: {len(self.samples)} fits, mean {self.mean:.2f} {self.unit}, "
            f"{self.failure_rate:.1%} failed>"
        )


def _plain(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
