"""A draft's local experts on gradient descriptors.

The constants were chosen on rendered hands, imm_faces and wings.
"""

from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.features import Descriptors
from pdmcore.model.parts.steps import PatchMatchers
from pdmcore.training.draft.sources import Source
from pdmcore.training.folds import MODELS
from pdmcore.training.parts.experts import TrainedExperts
from pdmcore.training.regress.local import REACH, LocalRegression, OffsetRegressors

_ROWS = 1200  # of descriptors, at each level, however many labels there are
_LEAST_ROWS = 10  # from each label
_NEAR_SHARE = 0.7  # of the rows; the others show what a landmark does not look like
_FAR_RANGE = (4.0, 10.0)  # samples
_UNSEEN_ERROR = 1.0  # samples: what a new picture adds to the error of experts that know only one
# From a discriminant, which gives about 1 on the landmark and −1 elsewhere, to log odds.
_MATCH_GAIN = 2.0
_MATCH_BIAS = 1.0


def train_patches(
    sources: Sequence[Source], descriptors: Descriptors, rng: np.random.Generator
) -> list[PatchMatchers]:
    """The matchers of each fold model, and then those of all the sources."""
    each = max(_LEAST_ROWS, _ROWS // len(sources))
    count = each * len(sources)
    is_near = rng.random(count) < _NEAR_SHARE
    distances = np.where(is_near, rng.uniform(0, REACH, count), rng.uniform(*_FAR_RANGE, count))
    offsets = distances * np.exp(2j * np.pi * rng.random(count)) / descriptors.scale
    shares = zip(sources, np.split(offsets, len(sources)), strict=True)
    values = np.concatenate([source.descriptors(descriptors, own, rng) for source, own in shares])
    visible = np.repeat([one.cutout.visible[descriptors.points] for one in sources], each, axis=0).T

    regression = LocalRegression(values, np.concatenate([one.folds(each) for one in sources]))
    regressors = OffsetRegressors.train(
        regression, np.broadcast_to(offsets, visible.shape), usable=visible, scale=descriptors.scale
    )
    match = _match_odds(regression, yes=visible & (distances < REACH / 2), no=visible & ~is_near)
    trained = TrainedExperts(
        descriptors=descriptors,
        regressors=regressors,
        # So few labels cannot tell an occluded landmark from one that is not matched.
        log_odds=np.concatenate([match, -match], axis=-1),
    )
    unseen = np.eye(2) * (_UNSEEN_ERROR / descriptors.scale) ** 2 / len(sources)
    precisions = np.linalg.inv(np.linalg.inv(regressors.precisions) + unseen)
    precisions[~visible.any(axis=1)] = 0
    upper = precisions[:, *np.triu_indices(2)]
    return [
        PatchMatchers(**vars(trained.part(model, unbiased=True)), precisions=upper)
        for model in range(MODELS)
    ]


def _match_odds(regression: LocalRegression, *, yes: Array, no: Array) -> Array:
    """Each model's weights for the log odds of `yes` against `no`, both (points, rows).

    Their scale is fixed, since too few pictures are held out to calibrate it.
    """
    weights, _ = regression.fit(np.where(yes, 1.0, -1.0)[..., None], yes | no)
    weights *= _MATCH_GAIN
    weights[:, :, -1] += _MATCH_BIAS
    return weights
