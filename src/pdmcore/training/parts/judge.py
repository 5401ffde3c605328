"""Calibrating confidence, uncertainty and visibility on fits whose truth is known.

A fit is right if its mean error is near the usual, and no visible point is far off. The constants
were chosen on splits of the trials' training images.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.special import expit

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Judge
from pdmcore.model.parts.features import Descriptors
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.training.folds import MODELS
from pdmcore.training.parts.experts import train_experts
from pdmcore.training.parts.point_network import ASTRAY, ERROR, HIDDEN, PointNetwork
from pdmcore.training.parts.search import TrainedSearch
from pdmcore.training.parts.session import Session
from pdmcore.training.parts.simulation import SceneKind, Trials, simulate_fits
from pdmcore.training.regress.classifiers import fit_logistic
from pdmcore.training.states import ShapeBasis

DEFAULT_POINT_TOLERANCE = 0.15
"""How far off a visible point of a right fit may be, as a share of the object's longer side."""

_MEAN_TOLERANCE = 2.3  # the mean error of a right fit is within this many times the usual
_MEAN_TOLERANCE_RANGE = (0.025, 0.08)  # as a share of the object's size
# The experts see the object as the last step does, so that they can share its cells, unless that is
# outside this range of samples across it.
_WIDTH_RANGE = (44, 200)
_FAR_NEIGHBOUR_REACH = 0.15  # as a share of the object's size
_LEAST_FAR_CANDIDATES = 7  # the nearest points from which far neighbours are chosen in any case
# Small occluders hide few points, so their scenes count for this many in the network.
_SPOTTED_WEIGHT = 10
_UNUSUAL_MATCH_QUANTILE = 0.01  # of a point's matches in plain fits
_DISPLACED_GAIN = 0.8  # from the share of plain fits that fail to the weight of a displaced scene
_DISPLACED_WEIGHT_RANGE = (0.05, 1)
# The trials are single fits by fold models to warped and relit examples. Right and wrong part more
# cleanly for the final model on real pictures, unless photos are scarce; and a whole fit keeps the
# luckiest of its starts. Both figures were read off rendered hands and a clip of a hand.
_SHARPNESS = 1.35
_BEST_OF_N_LOG_ODDS = 0.15
# That holds where plain fits are right as a rule. Between these shares of them, it fades in.
_RELIABLE_RANGE = (0.5, 0.8)
# Those trials' small errors are about this many times the final model's. That matters the more, the
# stricter the tolerance: a point as far off as the default has gone astray, and would for either.
_FOLD_MODEL_EXCESS = 1.15
_MOST_ERROR = 0.5  # of the object's size, at which an error is capped for uncertainty
# The network sees only a point's surroundings. Its errors are multiplied by the first of these in a
# fit of no confidence, and by the second in a certain one.
_ERROR_GAINS = (2.0, 0.85)
_BLIND_ERROR = 0.25  # of the object's size: about the error of a start that found nothing
_HIDDEN_ERROR = 8  # times the largest median error: nothing vouches for a hidden point


@dataclass(frozen=True, kw_only=True)
class TrainedJudges:
    """Each model's judge, and the errors within which a fit counts as right."""

    models: Sequence[Judge]
    tolerance: float  # of the mean error, in model units
    point_tolerance: float = DEFAULT_POINT_TOLERANCE  # as a share of the object's size


def train_judge(session: Session, search: TrainedSearch) -> TrainedJudges:
    """Trains a judge of a search's fits."""
    basis, rng = session.basis, session.generator("judge")
    scale = float(np.clip(search.finest_scale, *np.divide(_WIDTH_RANGE, basis.extent)))
    descriptors = Descriptors(scale=scale, points=np.arange(basis.n_points))
    experts = train_experts(session, descriptors, occlusion=True, rng=rng)
    neighbours = _neighbours(basis)
    blanks = [
        PointwiseJudge.always_sure(experts.part(model), neighbours) for model in range(MODELS)
    ]
    return calibrate(session, blanks, simulate_fits(session, search, blanks, rng))


def calibrate(session: Session, blanks: Sequence[PointwiseJudge], trials: Trials) -> TrainedJudges:
    """Completes judges that have only their experts, from the fits in which those were heard."""
    extent = session.basis.extent
    point_tolerance = float(session.options.tolerance or DEFAULT_POINT_TOLERANCE)
    plain_errors = trials.errors[trials.kinds == SceneKind.PLAIN]
    mean_tolerance = _mean_tolerance(plain_errors, point_tolerance)
    allowance = np.interp(point_tolerance, (0, DEFAULT_POINT_TOLERANCE), (_FOLD_MODEL_EXCESS, 1))
    astray = trials.visible & (trials.errors > allowance * point_tolerance)
    right = (np.nanmean(trials.errors, axis=1) < mean_tolerance) & ~astray.any(axis=1)
    fit_weights = _fit_weights(trials, right, astray)

    network = PointNetwork.train(
        trials.cues,
        errors=np.minimum(trials.errors, _MOST_ERROR) * trials.sizes[:, None],
        hidden=~trials.visible,
        astray=astray,
        fit_weights=fit_weights * np.where(trials.kinds == SceneKind.SPOTTED, _SPOTTED_WEIGHT, 1),
        rng=session.generator("point network"),
    )
    pooled = _pool(network(trials.cues).astype(float))
    usual_errors = np.nanmedian(plain_errors[:, ~np.isnan(plain_errors).all(axis=0)], axis=0)
    weights = fit_logistic(pooled, right, row_weights=fit_weights)
    reliability = np.interp(right[trials.kinds == SceneKind.PLAIN].mean(), _RELIABLE_RANGE, (0, 1))
    learned = {
        **asdict(network),
        "confidence_weights": _sharpened(weights, (1 - session.scarcity) * reliability),
        "error_gains": np.array(_ERROR_GAINS),
        "hidden_error": min(_HIDDEN_ERROR * usual_errors.max(), DEFAULT_POINT_TOLERANCE) * extent,
        "blind_error": _BLIND_ERROR * extent,
    }
    return TrainedJudges(
        models=[replace(blank, **learned) for blank in blanks],
        tolerance=mean_tolerance * extent,
        point_tolerance=point_tolerance,
    )


def _sharpened(weights: Array, share: float) -> Array:
    """The confidence's weights, with this share of the correction for whole fits."""
    sharpened = weights * (1 + share * (_SHARPNESS - 1))
    sharpened[_core.POOLED_CUES.index("constant")] -= share * _BEST_OF_N_LOG_ODDS
    return sharpened


def _mean_tolerance(plain_errors: Array, point_tolerance: float) -> float:
    """As a share of the object's size. A caller who allows points more allows their mean more."""
    usual = np.median(np.nanmean(plain_errors, axis=1))
    tolerance = float(np.clip(_MEAN_TOLERANCE * usual, *_MEAN_TOLERANCE_RANGE))
    return min(tolerance * max(1, point_tolerance / DEFAULT_POINT_TOLERANCE), point_tolerance)


def _fit_weights(trials: Trials, right: Array, astray: Array) -> Array:
    """How much each fit counts.

    A displaced part is made up. Where the experts notice it, it teaches what a stray part looks
    like. Where they do not, it would only lower every confidence, so it counts for as much as the
    failures among plain fits suggest.
    """
    is_plain = trials.kinds == SceneKind.PLAIN
    matches = trials.cues[:, _core.POINT_CUES.index("match")]
    unusual = matches < np.quantile(matches[is_plain], _UNUSUAL_MATCH_QUANTILE, axis=0)
    noticed = (astray & unusual).any(axis=1)
    unnoticed_weight = np.clip(
        _DISPLACED_GAIN * np.mean(~right[is_plain]), *_DISPLACED_WEIGHT_RANGE
    )
    return np.where((trials.kinds == SceneKind.DISPLACED) & ~noticed, unnoticed_weight, 1)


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
