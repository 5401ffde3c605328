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
    """Fits to labelled samples, one in each row, and their errors.

    A fit's error is the mean distance of its points from the labels. A fit that gave no points has
    an infinite error. It counts as failed, and is left out of the statistics.

    Attributes:
        samples: (fits,), the index in the Dataset of each fit's sample.
        names: the name of each fit's sample.
        points: (fits, points, 2), what the fitter found.
        labels: (fits, points, 2), the true points; NaN where missing.
        distances: (fits, points), from the labels, in `unit`; NaN where a label is missing.
        unit: "px", or "%" of the distance between the two points of `relative_to`.
        fails_above: a fit with a larger error has failed.
        scales: (fits,), the physical length of one `unit`; None unless every sample has a scale,
            and all are in one unit.
        scale_unit: of that length, such as "mm"; None if the labels state none, as in a TPS file.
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
        """`of_fits` in physical units, from each sample's own scale; None if `scales` is."""
        return None if self.scales is None else Statistics.of(self.errors * self.scales)

    @property
    def mean(self) -> float:
        """The mean of the fits' errors. Failed fits count too, unless they gave no points."""
        return self.of_fits.mean

    @property
    def median(self) -> float:
        """The median of the fits' errors."""
        return self.of_fits.median

    @property
    def failure_rate(self) -> float:
        """The share of the fits whose error is above `fails_above`."""
        return float((self.errors > self.fails_above).mean())

    @property
    def point_errors(self) -> Array:
        """The mean distance at each point, (points,)."""
        return np.array([Statistics.of(column).mean for column in self.distances.T])

    @property
    def auc(self) -> float:
        """The area under the cumulative error curve up to `fails_above`, from 0 to a perfect 1."""
        return float(np.maximum(1 - self.errors / self.fails_above, 0).mean())

    @cached_property
    def variance_share(self) -> float | None:
        """The fits' Procrustes variance over the labels'. Position, size and rotation do not count.

        Below 1, the fits are drawn towards the mean shape, which would bias a study of how shapes
        vary. The labeller's noise is part of the labels' variance, so even perfect fits lie
        somewhat below 1. Above 1, the fits add variation of their own.

        A fit counts if its error is within a quarter of the object's longer side. The share is None
        if fewer than three fits count, or if the labels are all one shape.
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
        """The rows of the `count` worst fits, worst first, and at most one for each sample."""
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
    """What `Model.find` gave with no box, in one row for each labelled object.

    A find is of an object if its mean distance from the labels is within a quarter of the object's
    longer side. So a poor fit to the right object counts towards the error, and is not a miss.

    An object that was not found has an infinite error. So `mean` is the error of those that were
    found, and `failure_rate` counts both the missed and the badly fitted.

    Attributes:
        others: how many finds matched no label: false finds, or objects that were not labelled.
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
