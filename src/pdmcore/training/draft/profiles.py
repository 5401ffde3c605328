"""A draft's colour profiles, which see the edges that grey descriptors miss.

On some contours, such as a jaw, they mislead. So each is first tried on labels that it has not
seen. The constants were chosen on rendered hands and imm_faces.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.features import Profiles
from pdmcore.model.parts.steps import ProfileMatchers
from pdmcore.training.draft.sources import Source
from pdmcore.training.folds import MODELS

_LENGTH = 7  # samples
_FLOOR = 1.0  # grey levels of slope, below which a profile is not normalised up
_ROWS = 320  # at each level, however many labels there are
_LEAST_ROWS = 5  # from each label
_JITTER = 0.4  # samples
_SHRINKAGE = 0.5  # added to a profile's covariance, relative to its mean variance
_TINY = 1e-6  # so that blank pictures still give a covariance that can be inverted
_UNSEEN_COST = 3.0  # what a new picture adds to the cost of a match, for a model of one label
_STRIDE_COST = 0.02  # of a long move, relative to the median true match's cost
_PRECISION = 1.0  # of a match across its contour, per squared sample
_MOST_ERROR = 0.7  # samples: the mean held-out error of a profile that is kept
# The offsets at which a profile is tried, in samples: a sunflower's spiral, which fills a disc.
_STEPS = np.arange(24)
_TRIALS = 3 * np.sqrt(_STEPS / len(_STEPS)) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _STEPS)


def train_profiles(
    sources: Sequence[Source], chains: Array, scale: float, rng: np.random.Generator
) -> Sequence[ProfileMatchers | None]:
    """The matchers of each fold model, and then of all the sources. None if none is of use."""
    chains = chains[np.any([one.cutout.visible[chains[:, 1]] for one in sources], axis=0)]
    if len(chains) == 0:
        return [None] * MODELS
    part = Profiles(scale=scale, chains=chains, planes=3, length=_LENGTH, floor=_FLOOR)
    each = max(_LEAST_ROWS, _ROWS // len(sources))
    near, tried = [], []
    for source in sources:
        jitter = rng.normal(0, _JITTER, each) + 1j * rng.normal(0, _JITTER, each)
        read = source.profiles(part, np.append(jitter, _TRIALS) / scale, rng)
        near.append(read[:, :each])
        tried.append(read[:, each:])
    values = np.concatenate(near, axis=1).astype(float)
    visible = np.array([one.cutout.visible[chains[:, 1]] for one in sources]).T
    folds = np.concatenate([one.folds(each) for one in sources])
    usable = np.repeat(visible, each, axis=1)
    gaussians = [_gaussian(values, usable & (folds != model)) for model in range(MODELS)]

    errors = [
        _trial_errors(source, chains, _costs(own, *gaussians[source.fold or 0]))
        for source, own in zip(sources, tried, strict=True)
    ]
    kept = np.average(np.transpose(errors), axis=1, weights=visible) < _MOST_ERROR
    if not kept.any():
        return [None] * MODELS
    # The median true match in a new picture is to cost 1.
    usual = np.median(_costs(values, *gaussians[-1]), axis=1) * (1 + _UNSEEN_COST / len(sources))
    gains = 1 / np.sqrt(usual + _TINY)[:, None]
    return [
        ProfileMatchers(
            **vars(replace(part, chains=chains[kept])),
            across=_PRECISION * scale**2,
            along=0.0,
            stride_cost=_STRIDE_COST,
            means=means[kept],
            whitening=(whitening[:, *np.tril_indices(means.shape[1])] * gains)[kept],
        )
        for means, whitening in gaussians
    ]


def _gaussian(values: Array, usable: Array) -> tuple[Array, Array]:
    """Each profile's mean, and the inverse Cholesky factor of its shrunk covariance."""
    shares = (usable / np.maximum(usable.sum(axis=1, keepdims=True), 1))[..., None]
    means = (values * shares).sum(axis=1)
    centred = values - means[:, None]
    covariances = (centred * shares).transpose(0, 2, 1) @ centred
    variances = np.diagonal(covariances, axis1=1, axis2=2).mean(axis=1)
    covariances += (_SHRINKAGE * variances + _TINY)[:, None, None] * np.eye(means.shape[1])
    return means, np.linalg.inv(np.linalg.cholesky(covariances))


def _costs(values: Array, means: Array, whitening: Array) -> Array:
    whitened = (values - means[:, None]) @ whitening.transpose(0, 2, 1)
    return np.asarray(np.square(whitened).sum(axis=-1))


def _trial_errors(source: Source, chains: Array, costs: Array) -> Array:
    """How far across its contour each profile's best trial lies, in samples."""
    tangents = source.aligned[chains[:, 2]] - source.aligned[chains[:, 0]]
    best = _TRIALS[costs.argmin(axis=1)]
    return np.asarray(abs((best * np.exp(-1j * np.angle(tangents))).imag))
