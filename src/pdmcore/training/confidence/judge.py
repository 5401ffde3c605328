"""Learning confidence, uncertainty and visibility from fits whose truth is known.

A fit is right if its mean error is near the usual, and no visible point is far off.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.special import expit

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.training.confidence.point_network import ASTRAY, ERROR, HIDDEN, PointNetwork
from pdmcore.training.confidence.scenes import SceneKind
from pdmcore.training.confidence.trials import JudgedFits
from pdmcore.training.folds import MODELS
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.solvers.classifiers import fit_logistic
from pdmcore.training.states import ShapeBasis
from pdmcore.training.steps.experts import TrainedExperts

# How far off a visible point of a right fit may be, as a share of the object's longer side.
_DEFAULT_POINT_TOLERANCE = 0.15
_MEAN_TOLERANCE = 2.3  # the mean error of a right fit is within this many times the usual
_MEAN_TOLERANCE_RANGE = (0.025, 0.08)  # as a share of the object's size
_FAR_NEIGHBOUR_REACH = 0.15  # as a share of the object's size
_LEAST_FAR_CANDIDATES = 7  # the nearest points from which far neighbours are chosen in any case
# Small occluders hide few points, so their scenes count for this many in the network.
_SPOTTED_WEIGHT = 10
_UNUSUAL_MATCH_QUANTILE = 0.01  # of a point's matches in plain fits
_DISPLACED_GAIN = 0.8  # from the share of plain fits that fail to the weight of a displaced scene
_DISPLACED_WEIGHT_RANGE = (0.05, 1)
_MOST_ERROR = 0.5  # of the object's size, at which an error is capped for uncertainty
_BLIND_ERROR = 0.25  # of the object's size: about the error of a start that found nothing
_HIDDEN_ERROR = 8  # times the largest median error: nothing vouches for a hidden point


@dataclass(frozen=True, kw_only=True)
class Tolerance:
    """The errors within which a fit is right, as shares of the object's longer side."""

    mean: float
    point: float  # of each one that is in view

    def astray(self, errors: Array, visible: Array) -> Array:
        """Marks the points (fits, points) that are too far off."""
        return np.asarray(visible & (errors > self.point))

    def is_met(self, errors: Array, visible: Array) -> Array:
        """Marks the fits that are right."""
        is_near = np.nanmean(errors, axis=1) < self.mean
        return np.asarray(is_near & ~self.astray(errors, visible).any(axis=1))


def blank_judges(
    session: Session, search: TrainedSearch, experts: TrainedExperts
) -> list[PointwiseJudge]:
    """Each model's judge, with only its experts: it gathers cues, and accepts every fit."""
    neighbours = _neighbours(session.basis)
    return [
        PointwiseJudge.always_sure(experts.part(model), neighbours, search.step_cues)
        for model in range(MODELS)
    ]


def train_judges(
    session: Session, blanks: Sequence[PointwiseJudge], fits: JudgedFits, tolerance: Tolerance
) -> list[PointwiseJudge]:
    """Completes the blank judges, from the fits in which they gathered cues."""
    extent = session.basis.extent
    plain_errors = _plain_errors(fits)
    astray = tolerance.astray(fits.errors, fits.visible)
    right = tolerance.is_met(fits.errors, fits.visible)
    fit_weights = _fit_weights(fits, right, astray)

    network = PointNetwork.train(
        fits.cues,
        errors=np.minimum(fits.errors, _MOST_ERROR) * fits.sizes[:, None],
        hidden=~fits.visible,
        astray=astray,
        fit_weights=fit_weights * np.where(fits.kinds == SceneKind.SPOTTED, _SPOTTED_WEIGHT, 1),
        rng=session.generator("point network"),
    )
    pooled = _pool(network(fits.cues).astype(float))
    usual_errors = np.nanmedian(plain_errors[:, ~np.isnan(plain_errors).all(axis=0)], axis=0)
    learned = {
        **asdict(network),
        "confidence_weights": fit_logistic(pooled, right, row_weights=fit_weights),
        "hidden_error": min(_HIDDEN_ERROR * usual_errors.max(), _DEFAULT_POINT_TOLERANCE) * extent,
        "blind_error": _BLIND_ERROR * extent,
    }
    return [replace(blank, **learned) for blank in blanks]


def tolerance_for(session: Session, fits: JudgedFits) -> Tolerance:
    """A caller gives the limits of a point and of the mean, or of a point alone."""
    given = session.options.tolerance or _DEFAULT_POINT_TOLERANCE
    if isinstance(given, tuple):
        return Tolerance(point=float(given[0]), mean=float(given[1]))
    point = given
    usual = np.median(np.nanmean(_plain_errors(fits), axis=1))
    mean = float(np.clip(_MEAN_TOLERANCE * usual, *_MEAN_TOLERANCE_RANGE))
    # A caller who allows points more allows their mean more.
    mean = min(mean * max(1, point / _DEFAULT_POINT_TOLERANCE), point)
    return Tolerance(mean=float(mean), point=float(point))


def _plain_errors(fits: JudgedFits) -> Array:
    return np.asarray(fits.errors[(fits.kinds == SceneKind.PLAIN) & fits.tested])


def _fit_weights(fits: JudgedFits, right: Array, astray: Array) -> Array:
    """How much each fit counts.

    A displaced part is made up. Where the experts notice it, it teaches what a stray part looks
    like. Where they do not, it would only lower every confidence, so it counts for as much as the
    failures among plain fits suggest.
    """
    is_plain = fits.kinds == SceneKind.PLAIN
    matches = fits.cues[:, _core.POINT_CUES.index("match")]
    unusual = matches < np.quantile(matches[is_plain], _UNUSUAL_MATCH_QUANTILE, axis=0)
    noticed = (astray & unusual).any(axis=1)
    unnoticed_weight = np.clip(
        _DISPLACED_GAIN * np.mean(~right[is_plain]), *_DISPLACED_WEIGHT_RANGE
    )
    return np.where((fits.kinds == SceneKind.DISPLACED) & ~noticed, unnoticed_weight, 1)


def _pool(outputs: Array) -> Array:
    """(fits, pooled cues) from the network's outputs (fits, outputs, points), as in the core."""
    errors = np.exp(outputs[:, ERROR])
    pooled = {
        "log_mean_error": np.log(errors.mean(axis=1)),
        "log_rms_error": np.log(np.square(errors).mean(axis=1)) / 2,
        "log_mean_astray": np.log(expit(outputs[:, ASTRAY]).mean(axis=1)),
        "log_astray_odds": np.log(np.exp(outputs[:, ASTRAY]).mean(axis=1)),
        "mean_hidden": expit(outputs[:, HIDDEN]).mean(axis=1),
        "constant": np.ones(len(outputs)),
    }
    return np.column_stack([pooled[name] for name in _core.POOLED_CUES])


def _neighbours(basis: ShapeBasis) -> Array:
    """(points, 2, neighbours): each point's nearest, then some spread out as far as they may be."""
    distances = abs(basis.mean[:, None] - basis.mean) / basis.extent
    rings = []
    for point, own in enumerate(distances):
        by_distance = np.argsort(own, kind="stable")
        in_reach = np.count_nonzero(own < _FAR_NEIGHBOUR_REACH)
        candidates = by_distance[: max(in_reach, _LEAST_FAR_CANDIDATES)]
        spread = [point]
        for _ in range(_core.JUDGE_NEIGHBOURS):
            gaps = distances[spread][:, candidates].min(axis=0)
            spread.append(candidates[np.argmax(gaps)])
        rings.append([np.resize(by_distance[1:], _core.JUDGE_NEIGHBOURS), spread[1:]])
    return np.array(rings)
