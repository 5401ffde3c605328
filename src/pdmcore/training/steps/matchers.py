"""What each landmark of an ASM looks for: a profile along its contour's normal, or a patch.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour
from pdmcore.model.parts.features import Descriptors, Profiles
from pdmcore.model.parts.steps import PatchMatchers, ProfileMatchers
from pdmcore.training.examples.starts import jittered
from pdmcore.training.folds import MODELS, rows_by_fold, training_sums
from pdmcore.training.session import Session
from pdmcore.training.steps.experts import train_experts

_SCENES = 320
_STATES_PER_SCENE = 2
_JITTER = 0.3  # samples
_MARGIN = 6  # samples drawn beyond a profile's end
_FLOOR = 1.0  # grey levels of slope, below which a profile is not normalised up
_SHRINKAGE = 0.2  # added to a profile's covariance, relative to its mean variance
_LEAST_VARIANCE = 1e-6  # so that blank images still give a covariance that can be inverted
_LEAST_COST = 1e-3  # so that the costs of blank images can be normalised
_PRECISION_ACROSS = 0.5  # of a match across its contour, per squared sample
_PRECISION_ALONG = 0.05  # of a match along its contour, per squared sample
_STRIDE_COST = 0.02  # of a long move, relative to the median true match's cost
_UNSEEN_ERROR = 1.0  # samples: what a new photo adds to the error of patches that know only one

_TRIAL_SCENES = 160
_MOST_TRIAL_ERROR = 0.7  # samples across its contour: the mean error of a reliable profile
# The shifts at which a profile is tried, in samples: a sunflower's spiral, which fills a disc.
_SPIRAL = np.arange(24)
_TRIAL_SHIFTS = (
    3 * np.sqrt(_SPIRAL / len(_SPIRAL)) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _SPIRAL)
)


def contour_chains(contours: Sequence[Contour]) -> Array:
    """Rows of a point's neighbour, the point and its other neighbour; at an open end, itself."""
    chains: dict[int, tuple[int, ...]] = {}
    for contour in contours:
        points = contour.points
        if contour.closed and len(points) > 2:
            padded = (points[-1], *points, points[0])
        else:
            padded = (points[0], *points, points[-1])
        chains |= {point: padded[at : at + 3] for at, point in enumerate(points)}
    return np.array(list(chains.values()), np.int64).reshape(-1, 3)


def train_patches(
    session: Session, descriptors: Descriptors, rng: np.random.Generator
) -> list[PatchMatchers]:
    """Each model's patch matchers."""
    trained = train_experts(session, descriptors, occlusion=False, rng=rng)
    unseen = np.eye(2) * (_UNSEEN_ERROR / descriptors.scale) ** 2 / len(session.data)
    precisions = np.linalg.inv(np.linalg.inv(trained.regressors.precisions) + unseen)
    trained = replace(trained, regressors=replace(trained.regressors, precisions=precisions))
    return [trained.matchers(model) for model in range(MODELS)]


def train_profiles(
    session: Session,
    *,
    scale: float,
    chains: Array,
    half_length: int,
    pruned: bool,
    rng: np.random.Generator,
) -> Sequence[ProfileMatchers | None]:
    """Each model's profile matchers. A profile has `half_length` samples to each side.

    If they are `pruned`, only the reliable ones are kept, which may be none.
    """
    profiles = Profiles(
        scale=scale,
        chains=chains,
        planes=3 if session.examples.colour else 1,
        length=2 * half_length + 1,
        floor=_FLOOR,
    )
    by_fold = _sample_near_labels(session, profiles, rng)
    means, covariances = _gaussians(by_fold)
    whitening = np.linalg.inv(np.linalg.cholesky(covariances))
    # The median true match is to cost 1, when held out.
    costs = [_costs(values, means[fold], whitening[fold]) for fold, values in enumerate(by_fold)]
    whitening /= np.sqrt(np.median(np.hstack(costs), axis=1) + _LEAST_COST)[:, None, None]
    if pruned:
        kept = _reliable(session, profiles, means, whitening, rng)
        if not kept.any():
            return [None] * MODELS
        profiles = replace(profiles, chains=chains[kept])
        means, whitening = means[:, kept], whitening[:, kept]
    lower = np.tril_indices(means.shape[-1])
    return [
        ProfileMatchers(
            **vars(profiles),
            across=_PRECISION_ACROSS * scale**2,
            along=_PRECISION_ALONG * scale**2,
            stride_cost=_STRIDE_COST,
            means=means[model],
            whitening=whitening[model][:, *lower],
        )
        for model in range(MODELS)
    ]


def _reliable(
    session: Session, profiles: Profiles, means: Array, whitening: Array, rng: np.random.Generator
) -> Array:
    """Marks the profiles that find their contour in held-out photos. A jaw's often do not."""
    basis, chosen = session.detailed, session.examples.pick(session.for_effort(_TRIAL_SCENES), rng)
    points = session.examples.points[chosen]
    shifts = np.tile(_TRIAL_SHIFTS / profiles.scale, len(chosen))
    truth = np.repeat(basis.states(points), len(_TRIAL_SHIFTS), axis=0)
    states = basis.advance(truth, basis.pose_change(np.ones(len(shifts)), shifts))
    values = _sample(session, profiles, chosen, states, rng)
    folds = session.example_folds[chosen]
    costs = _costs(values.transpose(0, 2, 1, 3), means[folds], whitening[folds])
    tangents = points[:, profiles.chains[:, 2]] - points[:, profiles.chains[:, 0]]
    across = (_TRIAL_SHIFTS[costs.argmin(axis=-1)] * np.exp(-1j * np.angle(tangents))).imag
    return np.asarray(abs(across).mean(axis=0) < _MOST_TRIAL_ERROR)


def _sample_near_labels(
    session: Session, profiles: Profiles, rng: np.random.Generator
) -> list[Array]:
    """For each fold, (profiles, rows, values)."""
    examples, basis = session.examples, session.detailed
    chosen = examples.pick(session.for_effort(_SCENES), rng)
    truth = np.repeat(basis.states(examples.points[chosen]), _STATES_PER_SCENE, axis=0)
    states = jittered(basis, truth, _JITTER / profiles.scale, rng)
    measured = _sample(session, profiles, chosen, states, rng)
    values = measured.reshape(len(states), len(profiles.chains), -1).transpose(1, 0, 2)
    folds = np.repeat(session.example_folds[chosen], _STATES_PER_SCENE)
    return [values[:, rows].astype(float) for rows in rows_by_fold(folds)]


def _sample(
    session: Session, profiles: Profiles, chosen: Array, states: Array, rng: np.random.Generator
) -> Array:
    """(examples, states of each, profiles, values)."""
    measured = session.examples.measure(
        session.detailed.sampler(profiles=profiles).profiles,
        states.reshape(len(chosen), -1, states.shape[-1]),
        scale=profiles.scale,
        reach=(profiles.length // 2 + _MARGIN) / profiles.scale,
        rng=rng,
        chosen=chosen,
        occluded=False,
        colour=True,
    )
    return measured.reshape(*measured.shape[:2], len(profiles.chains), -1)


def _costs(values: Array, means: Array, whitening: Array) -> Array:
    """The squared Mahalanobis distances of values (..., profiles, rows, values)."""
    whitened = (values - means[..., None, :]) @ whitening.swapaxes(-1, -2)
    return np.asarray(np.square(whitened).sum(axis=-1))


def _gaussians(by_fold: list[Array]) -> tuple[Array, Array]:
    """The mean and the shrunk covariance of each model's profiles."""
    counts = training_sums(np.array([values.shape[1] for values in by_fold]))
    counts = np.maximum(counts, 1)[:, None, None]
    sums = training_sums(np.array([values.sum(axis=1) for values in by_fold]))
    products = training_sums(np.array([values.transpose(0, 2, 1) @ values for values in by_fold]))
    means = sums / counts
    covariances = products / counts[..., None] - means[..., None] * means[..., None, :]
    size = means.shape[-1]
    mean_variance = np.trace(covariances, axis1=-2, axis2=-1)[..., None, None] / size
    return means, covariances + (_SHRINKAGE * mean_variance + _LEAST_VARIANCE) * np.eye(size)
