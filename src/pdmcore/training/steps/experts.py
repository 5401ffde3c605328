"""Local experts: for each landmark, linear functions of its own descriptor.

They say which way the landmark lies, whether this is its part of the object at all, and whether it
is occluded. The judge consults them, and steps take their offsets as measurements.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._core import DESCRIPTOR_SIZE
from pdmcore.model.parts.features import Descriptors, Experts
from pdmcore.model.parts.steps import PatchMatchers
from pdmcore.training.examples.augmentation import Augmentation, augment
from pdmcore.training.examples.backgrounds import scattered_states
from pdmcore.training.examples.content import Occlude
from pdmcore.training.examples.starts import jittered
from pdmcore.training.examples.variants import ZOOM_RANGE
from pdmcore.training.folds import FOLDS
from pdmcore.training.session import Session
from pdmcore.training.solvers.local import (
    DESCRIPTOR_MEAN,
    REACH,
    LocalRegression,
    OffsetRegressors,
)
from pdmcore.training.solvers.quantising import quantise

_WIDTH_RANGE = (44, 200)  # samples across the object, for the experts of a judge
_SCENES = 480
_NEAR_STATES = 6  # sampled near the truth in each scene
_FAR_STATES = 3  # sampled far from the truth in each scene
_NEAR_RANGE = (0.3, 0.9)  # the error of a near state, as a share of REACH
_FAR_RANGE = (1.5, 3)  # the error of a far state, as a multiple of _ELSEWHERE
_MOST_ERROR = 0.4  # as a share of the object's size
_MARGIN = 16  # samples drawn round the object
_BACKGROUNDS = 120
_BACKGROUND_STATES = 12
_ELSEWHERE = 5.0  # samples from its landmark, beyond which a descriptor shows another part

_OCCLUDE = Occlude(radius_range=(0.03, 0.1), least=0, most=7)
_OCCLUDED_DEPTH = 0.3  # how far under an occluder a point must be, as a share of its radius
_OCCLUDED_LOG_ODDS = -1.2  # that a point is occluded, before it is looked at
_OCCLUSION_REFITS = 2
_SEPARATED_WEIGHT = 0.02  # what a row beyond the margin still counts for in a refit
_LEAST_VARIANCE = 0.02  # of held-out scores, which bounds the log odds


@dataclass(frozen=True, kw_only=True)
class TrainedExperts:
    """Every model's experts."""

    descriptors: Descriptors
    regressors: OffsetRegressors
    log_odds: Array  # (models, points, descriptor + 1, 2) weights: of a match, and of occlusion

    def part(self, model: int, *, unbiased: bool = False) -> Experts:
        """One model's, for the file. Its offsets are the likeliest, or else `unbiased`."""
        offsets = self.regressors.weights[model].transpose(0, 2, 1)
        if unbiased:
            offsets = self.regressors.unbias @ offsets
        weights = np.hstack([offsets, self.log_odds[model].transpose(0, 2, 1)])
        byte_weights, gains = quantise(weights[..., :-1])
        return Experts(
            scale=self.descriptors.scale,
            points=self.descriptors.points,
            weights=byte_weights,
            gains=gains,
            biases=weights[..., -1] - DESCRIPTOR_MEAN * gains * byte_weights.sum(axis=-1),
        )

    def matchers(self, model: int, weight: float = 1) -> PatchMatchers:
        """One model's as measurements, with their precisions multiplied by `weight`."""
        precisions = weight * self.regressors.precisions[:, *np.triu_indices(2)]
        return PatchMatchers(**vars(self.part(model, unbiased=True)), precisions=precisions)


@dataclass(frozen=True, kw_only=True)
class _Samples:
    """Descriptors sampled at many states, and what was true there."""

    values: Array  # (rows, all descriptors' values)
    folds: Array  # (rows,)
    has_object: Array  # (rows,)
    offsets: Array  # (points, rows) to the true places, in model units; 0 with no object
    depths: Array  # (points, rows) under an occluder; 0 in the open


def experts_at(session: Session, scale: float) -> TrainedExperts:
    """An expert for every landmark, such as a judge needs, at about this scale."""
    basis = session.basis
    scale = float(np.clip(scale, *np.divide(_WIDTH_RANGE, basis.extent)))
    descriptors = Descriptors(scale=scale, points=np.arange(basis.n_points))
    return train_experts(session, descriptors, occlusion=True, rng=session.generator("experts"))


def train_experts(
    session: Session, descriptors: Descriptors, *, occlusion: bool, rng: np.random.Generator
) -> TrainedExperts:
    """Learns an expert for each descriptor. Without `occlusion`, none learns to tell that."""
    samples = _gather(session, descriptors, occlusion, rng)
    regression = LocalRegression(samples.values, samples.folds, session.workers)
    distances = np.where(samples.has_object, abs(samples.offsets) * descriptors.scale, np.inf)
    in_view = samples.has_object & (samples.depths == 0)
    matching = in_view & (distances < REACH)

    match_odds = _discriminate(regression, yes=matching, no=distances > _ELSEWHERE)
    if occlusion:
        occluded = (samples.depths > _OCCLUDED_DEPTH) & (distances < _ELSEWHERE)
        # Points that are astray count against, so that a part which has moved is not called hidden.
        occluded_odds = _discriminate(
            regression, yes=occluded, no=in_view, refits=_OCCLUSION_REFITS
        )
    else:
        occluded_odds = np.zeros_like(match_odds)
    occluded_odds[:, :, -1] += _OCCLUDED_LOG_ODDS
    return TrainedExperts(
        descriptors=descriptors,
        regressors=OffsetRegressors.train(
            regression, samples.offsets, usable=in_view, scale=descriptors.scale
        ),
        log_odds=np.concatenate([match_odds, occluded_odds], axis=-1),
    )


def _gather(
    session: Session, descriptors: Descriptors, occlusion: bool, rng: np.random.Generator
) -> _Samples:
    examples, basis = session.examples, session.detailed
    scale, points = descriptors.scale, descriptors.points
    sampler = basis.sampler(features=descriptors)
    n_scenes, n_backgrounds = (
        session.for_dataset_size(_SCENES),
        session.for_dataset_size(_BACKGROUNDS),
    )
    chosen = examples.pick(n_scenes, rng)
    each = _NEAR_STATES + _FAR_STATES
    near = rng.uniform(*_NEAR_RANGE, (n_scenes, _NEAR_STATES)) * REACH
    far = rng.uniform(*_FAR_RANGE, (n_scenes, _FAR_STATES)) * _ELSEWHERE
    errors = np.minimum(np.hstack([near, far]) / scale, _MOST_ERROR * basis.extent)
    truth = np.repeat(examples.points[chosen], each, axis=0)
    states = jittered(basis, basis.states(truth), errors.ravel(), rng)

    n_empty = n_backgrounds * _BACKGROUND_STATES
    # These are filled in place, as they run to a gigabyte for the largest shapes.
    values = np.empty((len(states) + n_empty, len(points) * DESCRIPTOR_SIZE), np.uint8)
    depths = np.zeros((len(values), len(points)), np.float32)

    augmentations: list[Augmentation] = [_OCCLUDE] if occlusion else []
    augmentations += session.lighting

    def on_object(scene: int, rng: np.random.Generator) -> None:
        index, rows = chosen[scene], slice(scene * each, (scene + 1) * each)
        zoomed, margin = scale * rng.uniform(*ZOOM_RANGE), _MARGIN / (scale * basis.extent)
        rendering = examples.draw(index, scale=zoomed, margin=margin)
        augment(rendering, augmentations, rng)
        values[rows] = sampler.features(rendering.image, rendering.place(states[rows]))
        # A point that its photo does not show is as hidden as one under an occluder's centre.
        _, visible = examples.masks(index)
        depths[rows] = np.where(visible, rendering.cover, 1)[points]

    def on_background(scene: int, rng: np.random.Generator) -> None:
        image = examples.backgrounds.draw(rng)
        scattered = scattered_states(basis, image, _BACKGROUND_STATES, rng)
        first = len(states) + scene * _BACKGROUND_STATES
        values[first : first + _BACKGROUND_STATES] = sampler.features(image, scattered)

    session.workers.map_random(on_object, n_scenes, rng)
    session.workers.map_random(on_background, n_backgrounds, rng)
    nothing = np.zeros((n_empty, len(points)))
    return _Samples(
        values=values,
        folds=np.append(np.repeat(session.example_folds[chosen], each), np.arange(n_empty) % FOLDS),
        has_object=np.repeat([True, False], [len(states), n_empty]),
        offsets=np.vstack([basis.offsets(states, truth)[:, points], nothing]).T,
        depths=depths.T,
    )


def _discriminate(regression: LocalRegression, *, yes: Array, no: Array, refits: int = 0) -> Array:
    """Weights that give the log odds of `yes` against `no`, which are both (points, rows).

    They are Fisher's discriminant, scaled by how well the two classes part when held out. In each
    refit the rows that are already well parted drop out, as under a hinge loss.
    """
    labels = np.where(yes, 1.0, -1.0)
    yes_shares, no_shares = _equal_shares(yes), _equal_shares(no)
    balanced = yes_shares + no_shares
    weights, predictions = regression.fit(labels[..., None], balanced)
    scores = predictions[..., 0]
    for _ in range(refits):
        emphasis = _SEPARATED_WEIGHT + np.where(labels * scores < 1, 1, 0)
        weights, predictions = regression.fit(labels[..., None], balanced * emphasis)
        scores = predictions[..., 0].clip(-1, 1)

    yes_mean, yes_variance = _moments(scores, yes_shares)
    no_mean, no_variance = _moments(scores, no_shares)
    variance = (yes_variance + no_variance) / 2 + _LEAST_VARIANCE
    gain = np.where(yes.any(axis=1), np.maximum(yes_mean - no_mean, 0) / variance, 0)
    weights[:, :, -1, 0] -= (yes_mean + no_mean) / 2
    return np.asarray(weights * gain[:, None, None].astype(np.float32))


def _equal_shares(members: Array) -> Array:
    """Weights (points, rows) that add up to 1 over each point's members."""
    return np.where(members, 1 / np.maximum(members.sum(axis=1, keepdims=True), 1), 0)


def _moments(scores: Array, shares: Array) -> tuple[Array, Array]:
    """Each point's weighted mean and variance."""
    mean = (scores * shares).sum(axis=1)
    return mean, ((scores - mean[:, None]) ** 2 * shares).sum(axis=1)
