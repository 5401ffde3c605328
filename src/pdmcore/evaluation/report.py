"""The result of an evaluation, and its summary in words."""

import math
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.wording import counted
from pdmcore.evaluation.fits import Fits, NoBoxFits
from pdmcore.evaluation.statistics import Statistics

ONE_SCENE = (
    "Most of these pictures show one scene, so the figures describe that scene alone. "
    "Label other subjects and settings to learn the error elsewhere."
)
# What a physical length is said to be in when the labels give a scale but no unit, as TPS does.
UNNAMED_UNIT = "scale units"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report(Fits):
    """The errors of a fitter, from `evaluate` or `cross_validate`. `str()` is a summary.

    The report's own rows and figures, those of `Fits`, are from boxes, with one row for each start
    box of each sample. They measure the fitter alone, as behind a good detector and as papers
    report it. `finds` has the same figures for the whole job, with no box.

    Attributes:
        boxes: (fits, 4), the starts.
        model_errors: (fits,), the error of the shape model's nearest valid shape to the labels;
            NaN without a shape model.
        lost: (fits,), whether the fitter itself reported the object lost.
        finds: the figures with no box; None for a function, or a model with no detector.
        one_scene: whether most samples are of one scene, such as the frames of one video. The
            figures then describe that scene alone.
        trained_on: the indices of the samples whose pictures the model was trained on, or copies
            of those. A cropped copy is not recognised. None if the fitter keeps no fingerprints, as
            after `Model.published`.
    """

    boxes: Array
    model_errors: Array
    lost: Array
    finds: NoBoxFits | None = None
    one_scene: bool = False
    trained_on: Array | None = None

    @property
    def model_error(self) -> float | None:
        """The mean error that a perfect search of the shape model would leave; None without one.

        If it is larger than `fitting_error`, add modes or labels.
        """
        known = self.model_errors[np.isfinite(self.errors) & np.isfinite(self.model_errors)]
        return float(known.mean()) if len(known) else None

    @property
    def fitting_error(self) -> float | None:
        """The rest of `mean`, which is the search's part; None without a shape model.

        It is negative if the fitter leaves its shape model to come nearer to the labels.
        """
        return None if self.model_error is None else self.mean - self.model_error

    @property
    def blame(self) -> str | None:
        """A sentence on whether `model_error` or `fitting_error` is the larger."""
        if self.model_error is None or self.fitting_error is None:
            return None
        if self.fitting_error < 0 and not math.isclose(self.mean, self.model_error):
            return "The fits come nearer than the shape model can: the fitter is not bound by it."
        if self.model_error > self.fitting_error:
            return "Most of the error is the shape model's: try more modes or more labels."
        return "Most of the error is the search's: more modes would gain little."

    @property
    def headlines(self) -> list[str]:
        """A sentence on the whole job, if it was measured, and one on the fits from boxes."""
        fits = counted(len(self.samples), "fit")
        from_boxes = (
            f"From boxes round the labels: {fits} of {counted(self._n_samples, 'sample')}"
            f"{_mean_error(self)}; {self.failure_rate:.1%} failed."
        )
        finds = self.finds
        if finds is None:
            return [from_boxes]
        no_box = (
            f"With no box: found {finds.found.sum()} of {counted(len(finds.samples), 'object')} "
            f"({finds.share_found:.1%}){_mean_error(finds)}; "
            f"{finds.failure_rate:.1%} missed or failed."
        )
        if finds.others:
            no_box += f" {counted(finds.others, 'other find')} matched no label."
        return [no_box, from_boxes]

    @property
    def overlap(self) -> str | None:
        """A sentence on the samples that the model was trained on, if there are any."""
        if self.trained_on is None or not len(self.trained_on):
            return None
        first = self.names[int(self.samples.searchsorted(self.trained_on[0]))]
        return (
            f"The model was trained on {len(self.trained_on)} of "
            f"{counted(self._n_samples, 'sample')} here, or on all but identical pictures; "
            f"the first is {first}. The error on new pictures will be larger."
        )

    @property
    def cautions(self) -> list[str]:
        """Sentences on why new pictures may fare worse than the figures say."""
        cautions = [self.overlap] if self.overlap else []
        if self.one_scene:
            cautions.append(ONE_SCENE)
        return cautions

    @property
    def details(self) -> list[str]:
        """Sentences on the failures, and on where the error from boxes comes from."""
        details = [
            f"A fit fails above {self.fails_above:.3g} {self.unit}. From boxes, {self.lost.sum()} "
            f"reported the object lost, and the area under the curve is {self.auc:.3f}."
        ]
        if empty := int(np.isinf(self.errors).sum()):
            details.append(f"{counted(empty, 'fit')} gave no points: failed, and not in the table.")
        if (share := self.variance_share) is not None:
            details.append(f"The fits from boxes have {share:.0%} of the labels' shape variance.")
        if self.blame:
            details.append(
                f"Model error {self.model_error:.2f}, fitting error {self.fitting_error:.2f}. "
                + self.blame
            )
        return details

    def table(self) -> list[list[str]]:
        """A heading, then the statistics with no box and from boxes, as text."""
        rows = [["error", *asdict(self.of_fits)]]
        if self.finds is not None and self.finds.found.any():
            rows += _rows("no box", self.finds)
        return rows + _rows("from boxes", self)

    def to_dict(self) -> dict[str, Any]:
        """The figures for JSON, with those of `finds`. One that does not exist is None."""
        return {
            "finds": None if self.finds is None else self.finds.to_dict(),
            "one_scene": self.one_scene,
            "trained_on": None if self.trained_on is None else self.trained_on.tolist(),
            "fits": len(self.samples),
            "lost": int(self.lost.sum()),
            "model_error": self.model_error,
            "fitting_error": self.fitting_error,
            **super().to_dict(),
        }

    @property
    def _n_samples(self) -> int:
        return len(np.unique(self.samples))

    def __str__(self) -> str:
        rows = self.table()
        width = max(len(label) for label, *_ in rows)
        table = [
            label.ljust(width) + "".join(f" {cell:>9}" for cell in cells) for label, *cells in rows
        ]
        return "\n".join([*self.headlines, *self.cautions, "", *table, "", *self.details])

    def __repr__(self) -> str:
        no_box = ""
        if self.finds is not None:
            no_box = f"{self.finds.share_found:.1%} found, mean {self.finds.mean:.2f} {self.unit}; "
        return (
            f"<Report: {no_box}{len(self.samples)} fits from boxes, "
            f"mean {self.mean:.2f} {self.unit}, {self.failure_rate:.1%} failed>"
        )


def _mean_error(fits: Fits) -> str:
    """A clause with the mean error, and with its physical length; empty if no fit gave points."""
    if np.isnan(fits.mean):
        return ""
    clause = f", with a mean error of {fits.mean:.2f} {fits.unit}"
    if fits.scaled is not None:
        clause += f" ({fits.scaled.mean:.3g} {fits.scale_unit or UNNAMED_UNIT})"
    return clause


def _rows(label: str, fits: Fits) -> list[list[str]]:
    def row(of: str, unit: str, statistics: Statistics, spec: str) -> list[str]:
        return [f"{label}, {of} ({unit})", *(format(value, spec) for value in astuple(statistics))]

    rows = [
        row("of a fit", fits.unit, fits.of_fits, ".2f"),
        row("of a point", fits.unit, fits.of_points, ".2f"),
    ]
    if fits.scaled is not None:
        rows.append(row("of a fit", fits.scale_unit or UNNAMED_UNIT, fits.scaled, ".3g"))
    return rows
