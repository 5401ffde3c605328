"""Some fits to labelled samples, and their errors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.evaluation.statistics import Statistics, plain
from pdmcore.shape.matching import FOUND_WITHIN, object_sizes
from pdmcore.shape.variance import variance_share


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fits:
    """One row for each fit. A fit's error is the mean distance of its points from the labels.

    A fit that gave no points has an infinite error: it counts as failed, and is left out of the
    other figures.

    Attributes:
        samples: (fits,), each fit's index in the Dataset; `names` are those samples' names.
        points: (fits, points, 2), what the fitter found.
        labels: (fits, points, 2), the true points; NaN where missing.
        distances: (fits, points), from the labels, in `unit`; NaN where a label is missing.
        unit: "px", or "%" of the distance between two points.
        fails_above: a fit with a larger error has failed.
        scales: (fits,), the physical length of one `unit`; None unless every sample has a scale.
        scale_unit: of that length, such as "mm"; None if the labels do not state it.
    """

    samples: Array
    names: list[str]
    points: Array
    labels: Array
    distances: Array
    unit: str
    fails_above: float
    scales: Array | None = None
    scale_unit: str | None = None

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
    def scaled(self) -> Statistics | None:
        """The statistics of the fits' errors in the labels' physical unit, if there is a scale."""
        return None if self.scales is None else Statistics.of(self.errors * self.scales)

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

    @cached_property
    def variance_share(self) -> float | None:
        """The share of the labels' shape variance that the fits have, if it can be measured.

        Below 1, the fits are drawn towards the mean shape. A fit that lost its object is left out.
        """
        offsets = np.nan_to_num(self.points, nan=np.inf) - self.labels
        distances = np.nanmean(np.linalg.norm(offsets, axis=2), axis=1)
        on_object = distances < FOUND_WITHIN * object_sizes(self.labels)
        return variance_share(self.points[on_object], self.labels[on_object])

    def cumulative_curve(self) -> tuple[Array, Array]:
        """Rising errors, and the share of the fits that are within each."""
        errors = np.sort(self.errors[np.isfinite(self.errors)])
        return errors, np.arange(1, len(errors) + 1) / len(self.errors)

    def worst(self, count: int = 6) -> list[int]:
        """The rows of the worst fits, worst first, one a sample."""
        order = np.argsort(-self.errors, kind="stable")
        _, firsts = np.unique(self.samples[order], return_index=True)
        return list(order[np.sort(firsts)][:count].tolist())

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values for JSON, with None for one that does not exist."""
        errors, shares = self.cumulative_curve()
        scaled = self.scaled
        return {
            "unit": self.unit,
            "samples": len(np.unique(self.samples)),
            **self.of_fits.to_dict(),
            "of_points": self.of_points.to_dict(),
            "scaled": None if scaled is None else {"unit": self.scale_unit, **scaled.to_dict()},
            "fails_above": self.fails_above,
            "failure_rate": self.failure_rate,
            "auc": self.auc,
            "variance_share": self.variance_share,
            "point_errors": [plain(error) for error in self.point_errors],
            "cumulative_curve": {"errors": errors.tolist(), "shares": shares.tolist()},
            "errors": [
                {"name": name, "error": plain(error)}
                for name, error in zip(self.names, self.errors, strict=True)
            ],
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class NoBoxFits(Fits):
    """The whole job: one row for each labelled object, as `find` gave it with no box.

    An object that was not found gave no points, so `mean` is the error of those that were, and
    `failure_rate` counts both the missed and the badly fitted.

    Attributes:
        others: how many finds were of no labelled object.
    """

    others: int

    @property
    def found(self) -> Array:
        """Whether each object was found, (objects,)."""
        return np.asarray(np.isfinite(self.errors))

    @property
    def share_found(self) -> float:
        """The share of the objects that were found."""
        return float(self.found.mean())

    def to_dict(self) -> dict[str, Any]:
        """The figures as plain values for JSON, with None for one that does not exist."""
        return {"share_found": self.share_found, "others": self.others, **super().to_dict()}

    def __repr__(self) -> str:
        return f"<NoBoxFits: {self.share_found:.1%} found, mean {self.mean:.2f} {self.unit}>"
