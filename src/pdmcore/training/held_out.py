"""How the fold models do on the photos that they have not seen, as `evaluate` measures it."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.evaluation.boxes import start_boxes
from pdmcore.evaluation.fits import Fits
from pdmcore.evaluation.report import Report
from pdmcore.evaluation.running import Task, Trial, run_trials
from pdmcore.evaluation.scoring import Scorer
from pdmcore.evaluation.statistics import plain
from pdmcore.model.model import Model
from pdmcore.training.confidence.judge import Tolerance
from pdmcore.training.examples.crops import samples_by_photo
from pdmcore.training.session import Session
from pdmcore.training.splits import LIKE_THESE, NEW_SUBJECT
from pdmcore.training.states import as_pairs, longer_side

Figures: TypeAlias = dict[str, float | str | None]

_MOST_PHOTOS = 150  # each is decoded again; the share found is then known to 3% or so


def measure(session: Session, models: Sequence[Model]) -> Report:
    """Each fold model's finds, and its fits from boxes, on some of its own photos."""
    data, folds = session.data, session.folds
    photos = samples_by_photo(data)
    # The order is the same whichever are tested, so that two fitters meet the same photos.
    shuffled = [photos[at] for at in session.generator("held out").permutation(len(photos))]
    chosen = [own for own in shuffled if folds.tested[own].all()][:_MOST_PHOTOS]
    whole_shapes = as_pairs(session.examples.shapes)
    boxes = list(start_boxes(whole_shapes, seed=session.options.seed))

    def trials_of(samples: list[int]) -> list[Trial]:
        model = models[folds.of_sample[samples[0]]]
        return run_trials(model, None, Task.of(data, np.array(samples), boxes))

    trials = session.workers.map(trials_of, chosen, "measuring")
    scorer = Scorer(data, whole_shapes, np.concatenate(chosen), relative_to=None, fails_above=None)
    return scorer.report([trial for own in trials for trial in own])


def relative_distances(session: Session, fits: Fits) -> Array:
    """(fits, points): the distances from the labels, as shares of each object's size."""
    return np.asarray(fits.distances / longer_side(session.examples.shapes[fits.samples])[:, None])


def figures(session: Session, report: Report, tolerance: Tolerance) -> Figures:
    """What `model.training` holds of one report. Lengths are in pixels."""
    errors = np.nanmean(relative_distances(session, report), axis=1)
    own: Figures = {
        "held_out": session.folds.held_out,
        "error": report.mean,
        "median": report.median,
        "failures": float(np.mean(errors > tolerance.mean)),
        "variance_share": report.variance_share,
        "object_size": float(np.median(longer_side(session.examples.shapes))),
    }
    if report.scaled is not None:
        own |= {"error_scaled": report.scaled.mean, "scale_unit": report.scale_unit}
    if (finds := report.finds) is not None:
        own |= {"found": finds.share_found, "found_error": plain(finds.mean)}
        if finds.scaled is not None:
            own["found_error_scaled"] = plain(finds.scaled.mean)
    return own


def record(by_question: Mapping[str, Figures]) -> dict[str, object]:
    """The entries for `model.training`. Those that begin with "held_out" are the stricter."""
    strictest = by_question.get(NEW_SUBJECT) or by_question[LIKE_THESE]
    unprefixed = ("held_out", "object_size", "scale_unit")
    entries: dict[str, object] = {
        name if name in unprefixed else f"held_out_{name}": value
        for name, value in strictest.items()
    }
    return entries | {question: by_question.get(question) for question in (LIKE_THESE, NEW_SUBJECT)}
