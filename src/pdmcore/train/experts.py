"""Local experts: for each landmark, linear functions of its own descriptor.

They say which way the landmark lies, whether this is its part of the object at all, and whether
something covers it. The judge consults them, and so does an ASM that uses patches.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.backgrounds import background, scattered
from pdmcore.train.descriptors import DESCRIPTOR_SIZE, descriptors
from pdmcore.train.examples import FOLDS
from pdmcore.train.relighting import relight
from pdmcore.train.ridge import quantise, without_each
from pdmcore.train.session import Session
from pdmcore.train.space import as_complex, as_pairs
from pdmcore.train.starts import jittered

_SCENES = 480
_NEAR, _FAR = 6, 3  # states sampled in each scene: near the truth, and far from it
# In samples: an expert learns moves up to the first distance, and is off its part beyond the second.
REACH, _OFF = 3.0, 5.0
_COVER_RADII = (0.04, 0.16)
PENALTY = 0.05  # relative to the descriptors' mean variance


@dataclass(frozen=True)
class Experts:
    """Their weights (versions, points, descriptor + 1, 4), and how well they predict moves.

    `prior` and `residual` are covariances (points, 2, 2): of the moves, and of held-out errors.
    """

    part: Tensors
    weights: Array
    prior: Array
    residual: Array

    def tensors(self, version: int, move_transform: Array | None = None) -> Tensors:
        """One version, for the model file. `move_transform` (points, 2, 2) acts on the moves."""
        weights = self.weights[version].transpose(0, 2, 1).copy()
        if move_transform is not None:
            weights[:, :2] = move_transform @ weights[:, :2]
        byte_weights, gains = quantise(weights[..., :-1])
        # Rounding is made good at the mean descriptor, which the constant input was centred on.
        biases = weights[..., -1] - _MIDDLE * gains * byte_weights.sum(axis=-1)
        return self.part | {"weights": byte_weights, "gains": gains, "biases": biases}


_MIDDLE = 24  # about the mean of a descriptor's values


def train_experts(session: Session, scale: float, points: Array, *, covers: bool) -> Experts:
    """Learns experts for these landmarks, at `scale` samples to a model unit."""
    part = descriptors(scale, points)
    raw, moves, hidden, folds = _gather(session, part, covers)
    inputs = np.ones((len(points), len(raw), DESCRIPTOR_SIZE + 1), np.float32)
    inputs[..., :-1] = raw.reshape(len(raw), len(points), -1).transpose(1, 0, 2)
    inputs[..., :-1] -= _MIDDLE
    distances, moves, hidden = abs(moves.T) * scale, as_pairs(moves.T), hidden.T
    near = distances < REACH

    mover, predicted = _regress(inputs, np.where(near[..., None], moves, 0), near & ~hidden, folds)
    share = (near & ~hidden)[..., None] / np.sqrt(np.maximum((near & ~hidden).sum(axis=1), 1))[:, None, None]
    wanted = np.where(near[..., None], moves, 0)
    prior, residual = (
        (values * share).transpose(0, 2, 1) @ (values * share) + np.eye(2) * (0.02 / scale) ** 2
        for values in (wanted, wanted - predicted)
    )
    matcher = _discriminate(inputs, near & ~hidden, distances > _OFF, folds)
    coverer = _discriminate(inputs, hidden, near & ~hidden, folds)
    return Experts(part, np.concatenate([mover, matcher, coverer], axis=-1), prior, residual)


def _gather(session: Session, part: Tensors, covers: bool) -> tuple[Array, Array, Array, Array]:
    """Rows of descriptors; of the moves to the truth; of which points are covered; and folds."""
    examples, space, rng = session.examples, session.detailed, session.rng
    scale, points = part["scale"], part["points"]
    sampler = space.sampler(features=[part])
    chosen = np.resize(rng.permutation(len(examples)), _SCENES)
    errors = np.hstack([rng.uniform(0.3, 0.9, (_SCENES, _NEAR)) * REACH, rng.uniform(1.5, 3, (_SCENES, _FAR)) * _OFF])
    errors = np.minimum(errors / scale, 0.4 * space.extent)
    truth = np.repeat(examples.points[chosen], _NEAR + _FAR, axis=0)
    states = jittered(space, space.states(truth), errors.ravel(), rng)
    moves = ((truth - space.points(states)) / as_complex(states[:, None, :2]))[:, points]

    raw, hidden = [], []
    for index, own in zip(chosen, np.split(states, _SCENES), strict=True):
        count = rng.integers(0, 5) if covers else 0
        patches = [examples.random_cover(index, _COVER_RADII, rng) for _ in range(count)]
        view = examples.draw(index, scale * rng.uniform(1.2, 2), 16 / (scale * space.extent), rng=rng, covers=patches)
        raw.append(sampler.features(view.image, view.place(own)))
        under = np.zeros(len(points), bool)
        for patch in patches:
            under |= patch.hides(examples.points[index, points])
        hidden.append(np.outer(np.arange(len(own)) < _NEAR, under))
    for _ in range(_SCENES // 4):
        image = relight(background(examples.thumbnails, rng), 100, rng)
        raw.append(sampler.features(image, scattered(space, image, 2 * _NEAR, rng)))
    rows = np.concatenate(raw)
    extra = [(0, len(rows) - len(moves)), (0, 0)]
    folds = np.append(np.repeat(examples.fold[chosen], _NEAR + _FAR), np.arange(extra[0][1]) % FOLDS)
    return rows, np.pad(moves, extra, constant_values=1e3), np.pad(np.concatenate(hidden), extra), folds


def _regress(inputs: Array, targets: Array, weights: Array, folds: Array) -> tuple[Array, Array]:
    """Each version's weights for each point, and the held-out predictions."""
    grams, moments = [], []
    for fold in range(FOLDS):
        own = inputs[:, folds == fold]
        weighted = (own * weights[:, folds == fold, None].astype(np.float32)).transpose(0, 2, 1)
        grams.append(weighted @ own)
        moments.append(weighted @ targets[:, folds == fold].astype(np.float32))
    gram = without_each(np.array(grams, float))
    unit = np.trace(gram, axis1=-2, axis2=-1)[..., None, None] / DESCRIPTOR_SIZE
    ridge = np.diag([PENALTY] * DESCRIPTOR_SIZE + [0]) * unit + 1e-6 * np.eye(DESCRIPTOR_SIZE + 1)
    solved = np.linalg.solve(gram + ridge, without_each(np.array(moments, float))).astype(np.float32)
    predicted = np.zeros(targets.shape, np.float32)
    for fold in range(FOLDS):
        predicted[:, folds == fold] = inputs[:, folds == fold] @ solved[fold]
    return solved, predicted


def _discriminate(inputs: Array, yes: Array, no: Array, folds: Array) -> Array:
    """Weights that give log odds, scaled by how well the two kinds part when held out."""
    yes_share, no_share = (kind / np.maximum(kind.sum(axis=1, keepdims=True), 1) for kind in (yes, no))
    weights, scores = _regress(inputs, (2.0 * yes - 1)[..., None], yes_share + no_share, folds)
    means = [(scores[..., 0] * share).sum(axis=1, keepdims=True) for share in (yes_share, no_share)]
    spread = sum(((scores[..., 0] - mean) ** 2 * share).sum(axis=1) for mean, share in zip(means, (yes_share, no_share), strict=True))
    gain = np.maximum(means[0] - means[1], 0)[:, 0] / (spread / 2 + 0.02) * yes.any(axis=1)
    weights[:, :, -1] -= (means[0] + means[1]) / 2
    return np.asarray(weights * gain[:, None, None].astype(np.float32))
