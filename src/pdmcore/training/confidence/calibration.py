"""The one calibration of confidence and uncertainty, on whole fits to held-out photos.

The judge has learned from single searches on warped examples. A user's fit is to a real photo, and
keeps the best of several starts. So its log odds get a slope and an intercept that suit such fits.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.training.confidence.judge import Tolerance
from pdmcore.training.confidence.scenes import SceneKind, Scenes
from pdmcore.training.folds import FOLDS
from pdmcore.training.search import TrainedSearch, fit_from
from pdmcore.training.session import Session
from pdmcore.training.solvers.classifiers import fit_logistic
from pdmcore.training.states import as_complex

_SCENES = {
    SceneKind.PLAIN: 200,
    SceneKind.OCCLUDED: 160,
    SceneKind.ASTRAY: 60,
    SceneKind.DISPLACED: 40,
}
_FITS_PER_PHOTO = 10  # the most that one photo's fits count for, since they err together
_SURE = 1e-4  # a chance is kept this far from 0 and 1, so that no one fit decides the slope
_LEAST_SLOPE = 0.3  # a slope above 0 keeps the fits in the judge's order
_MOST_ERROR = 0.5  # of the object's size, at which an error is capped
_PRIOR_FITS = 5  # imaginary fits with a gain of 1, which steady the measured error gains


def calibrated(
    session: Session, search: TrainedSearch, judges: Sequence[PointwiseJudge], tolerance: Tolerance
) -> list[PointwiseJudge]:
    """The judges, with the confidence and the errors that their whole fits prove to have."""
    confidences, expected, errors, visible = _whole_fits(session, search, judges)
    n_photos = np.count_nonzero(session.folds.tested)
    weights = np.full(len(errors), min(1, _FITS_PER_PHOTO * n_photos / len(errors)))
    log_odds = logit(confidences.clip(_SURE, 1 - _SURE))
    steeper, intercept = fit_logistic(
        np.column_stack([log_odds, np.ones(len(log_odds))]),
        tolerance.is_met(errors, visible),
        row_weights=weights,
        offsets=log_odds,
    )
    confidence_weights = max(1 + steeper, _LEAST_SLOPE) * judges[0].confidence_weights
    confidence_weights[_core.POOLED_CUES.index("constant")] += intercept

    # The judge sees only a point's surroundings, so its errors are too small in a doubtful fit.
    ratios = np.nanmean(np.minimum(errors, _MOST_ERROR) / expected, axis=1)
    shares = np.array([1 - confidences, confidences]) * weights
    gains = (shares @ ratios + _PRIOR_FITS) / (shares.sum(axis=1) + _PRIOR_FITS)
    return [
        replace(one, confidence_weights=confidence_weights, error_gains=gains) for one in judges
    ]


def _whole_fits(
    session: Session, search: TrainedSearch, judges: Sequence[PointwiseJudge]
) -> tuple[Array, ...]:
    """Each fit's confidence; and its points' expected errors, real errors and visibility."""
    rng = session.generator("calibration")
    counts = {
        kind: session.for_effort(session.fit_count_factor * count)
        for kind, count in _SCENES.items()
    }
    photos = rng.permutation(np.flatnonzero(session.folds.tested))
    chosen = np.resize(photos, sum(counts.values()))
    scenes = Scenes(session, search, counts, chosen, each=1, rng=rng)
    models = [
        search.build(session, fold, replace(judges[fold], hidden_error=0.0))
        for fold in range(FOLDS)
    ]

    def run(number: int, rng: np.random.Generator) -> tuple[float, Array, Array, Array]:
        scene = scenes.draw(number, rng)
        fit = fit_from(models[scenes.folds[number]], scene.rendering.image, scene.starts[0])
        errors = scene.errors(as_complex(fit.points))
        return fit.confidence, fit.uncertainty / scene.size, errors, scene.visible

    results = session.workers.map_random(run, len(scenes), rng)
    return tuple(np.array(column) for column in zip(*results, strict=True))
