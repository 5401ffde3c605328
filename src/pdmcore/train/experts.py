"""Local experts: for each landmark, linear functions of its own descriptor.

They say which way the landmark lies, whether this is its part of the object at all, and whether
something covers it. The judge consults them, and so does an ASM that uses patches.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.backgrounds import background, scattered
from pdmcore.train.descriptors import descriptors
from pdmcore.train.examples import FOLDS, ZOOMS
from pdmcore.train.local import MIDDLE, REACH, Blocks, Movers
from pdmcore.train.relighting import relight
from pdmcore.train.ridge import quantise
from pdmcore.train.session import Session
from pdmcore.train.space import as_complex
from pdmcore.train.starts import jittered

_SCENES = 480
_NEAR, _FAR = 6, 3  # states sampled in each scene: near the truth, and far from it
_OFF = 5.0  # samples from its landmark, beyond which a descriptor shows another part
_COVER_RADII = (0.03, 0.1)
_DEEP = 0.3  # a point counts as covered this far in from the cover's edge, as a share of its radius
_COVERED_ODDS = -1.2  # the log odds that a point is covered, before it is looked at


@dataclass(frozen=True)
class Experts:
    """The movers, and the weights (versions, points, descriptor + 1, 2) of the two log odds."""

    part: Tensors
    movers: Movers
    odds: Array

    def tensors(self, version: int, *, unbiased: bool = False) -> Tensors:
        """One version, for the model file. Its moves are the likeliest, or else `unbiased`."""
        moves = self.movers.weights[version].transpose(0, 2, 1)
        weights = np.hstack(
            [
                self.movers.unbias @ moves if unbiased else moves,
                self.odds[version].transpose(0, 2, 1),
            ]
        )
        byte_weights, gains = quantise(weights[..., :-1])
        biases = weights[..., -1] - MIDDLE * gains * byte_weights.sum(axis=-1)
        return self.part | {"weights": byte_weights, "gains": gains, "biases": biases}


def train_experts(session: Session, scale: float, points: Array, *, covers: bool) -> Experts:
    """Learns experts for these landmarks, at `scale` samples to a model unit."""
    part = descriptors(scale, points)
    raw, moves, depths, folds = _gather(session, part, covers)
    blocks, distances, hidden = Blocks(raw, folds), abs(moves.T) * scale, depths.T > 0
    seen = (distances < REACH) & ~hidden
    odds = [_discriminate(blocks, seen, distances > _OFF)]
    odds.append(
        _discriminate(blocks, (depths.T > _DEEP) & (distances < _OFF), seen, refits=2)
        if covers
        else 0 * odds[0]
    )
    odds[1][:, :, -1] += _COVERED_ODDS
    return Experts(
        part, Movers.train(blocks, moves.T, ~hidden, scale), np.concatenate(odds, axis=-1)
    )


def _gather(session: Session, part: Tensors, covers: bool) -> tuple[Array, Array, Array, Array]:
    """Rows of descriptors, of moves to the truth, of how deeply points are covered, and folds."""
    examples, space, rng = session.examples, session.detailed, session.rng
    scale, points = part["scale"], part["points"]
    sampler = space.sampler(features=part)
    chosen = examples.pick(_SCENES)
    errors = np.hstack(
        [
            rng.uniform(0.3, 0.9, (_SCENES, _NEAR)) * REACH,
            rng.uniform(1.5, 3, (_SCENES, _FAR)) * _OFF,
        ]
    )
    errors = np.minimum(errors / scale, 0.4 * space.extent)
    truth = np.repeat(examples.points[chosen], _NEAR + _FAR, axis=0)
    states = jittered(space, space.states(truth), errors.ravel(), rng)
    moves = ((truth - space.points(states)) / as_complex(states[:, None, :2]))[:, points]

    raw, depths = [], []
    for index, own in zip(chosen, np.split(states, _SCENES), strict=True):
        count = rng.integers(0, 8) if covers else 0
        patches = [examples.random_cover(index, _COVER_RADII, rng) for _ in range(count)]
        view = examples.draw(
            index, scale * rng.uniform(*ZOOMS), 16 / (scale * space.extent), rng=rng, covers=patches
        )
        raw.append(sampler.features(view.image, view.place(own)))
        inside = [patch.depth(examples.points[index, points]) for patch in patches]
        depths.append(np.tile(np.max([np.zeros(len(points)), *inside], axis=0), (len(own), 1)))
    for _ in range(_SCENES // 4):
        image = relight(background(examples.thumbnails, rng), 100, rng)
        raw.append(sampler.features(image, scattered(space, image, 2 * _NEAR, rng)))
    rows = np.concatenate(raw)
    extra = [(0, len(rows) - len(moves)), (0, 0)]
    folds = np.append(
        np.repeat(examples.fold[chosen], _NEAR + _FAR), np.arange(extra[0][1]) % FOLDS
    )
    return (
        rows,
        np.pad(moves, extra, constant_values=1e3),
        np.pad(np.concatenate(depths), extra),
        folds,
    )


def _discriminate(blocks: Blocks, yes: Array, no: Array, refits: int = 0) -> Array:
    """Weights that give log odds, scaled by how well the two kinds part when held out.

    In each refit the rows that are already well parted drop out, as under a hinge loss.
    """
    yes_share, no_share = (
        kind / np.maximum(kind.sum(axis=1, keepdims=True), 1) for kind in (yes, no)
    )
    weights, scores = blocks.regress((2.0 * yes - 1)[..., None], yes_share + no_share)
    for _ in range(refits):
        close = (2.0 * yes - 1) * scores[..., 0] < 1
        weights, scores = blocks.regress(
            (2.0 * yes - 1)[..., None], (yes_share + no_share) * (0.02 + close)
        )
        scores = scores.clip(-1, 1)
    means = [(scores[..., 0] * share).sum(axis=1, keepdims=True) for share in (yes_share, no_share)]
    spread = sum(
        ((scores[..., 0] - mean) ** 2 * share).sum(axis=1)
        for mean, share in zip(means, (yes_share, no_share), strict=True)
    )
    gain = np.maximum(means[0] - means[1], 0)[:, 0] / (spread / 2 + 0.02) * yes.any(axis=1)
    weights[:, :, -1] -= (means[0] + means[1]) / 2
    return np.asarray(weights * gain[:, None, None].astype(np.float32))
