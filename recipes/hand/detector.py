"""Training the network that finds hands, at any angle and in any pose."""

from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax

from pdmcore.model.parts.network import NetworkDetector
from pdmcore.training.network.architecture import (
    LayerPlan,
    Weights,
    batch_normalise,
    head_output,
    hidden_maps,
    random_weights,
)
from pdmcore.training.network.quantising import Quantiser
from recipes import checkpoints
from recipes.hand.descent import Course, descend
from recipes.hand.tiles import OBJECT_CELLS, SIZE_STEP, TileMaker, Tiles

_PLANS = [
    LayerPlan(channels=16, window=6, stride=4),
    LayerPlan(channels=32, stride=2),
    LayerPlan(channels=32),
    LayerPlan(channels=48, stride=2),
    LayerPlan(channels=48),
    LayerPlan(channels=32, window=1, joins=2),
    LayerPlan(channels=32),
    LayerPlan(channels=7, window=1),
]
_FIRST_COURSE = Course(rate=0.006, steady_steps=3000, steps=12_000)
_FINAL_COURSE = Course(rate=0.002, steady_steps=500, steps=4000)
_FIRST_CHECKPOINT = "detector.pickle"
_TILES = 48  # in a step
_QUANTISING_TILES = 256
_FIRST_LOG_ODDS = -4  # about one cell in fifty has a hand
# Of the errors in the shift, the log size and the direction. The last decides whether a fit takes.
_POSE_WEIGHTS = np.array([0.5, 0.5, 2, 1.5, 1.5])
_HANDEDNESS_WEIGHT = 0.4
_POSE_SMOOTHING = 0.01

_TILE_SIDE = 128  # samples, in the core
_BORDER = 2  # cells, which is half a hand
_LEAST_SHARE = 0.12  # a hand before a webcam, at arm's length or a little more
_WORTH_A_FIT = -1.0  # log odds


def first_detector(maker: TileMaker, work: Path) -> NetworkDetector:
    """A detector that is good enough to find decoys with."""
    layers = _with_score_raised(random_weights(_PLANS, np.random.default_rng(5)), _FIRST_LOG_ODDS)
    draw = partial(maker.draw, _TILES)
    return _stored(descend(layers, _loss, draw, _FIRST_COURSE, work / _FIRST_CHECKPOINT), maker)


def final_detector(maker: TileMaker, work: Path) -> NetworkDetector:
    """The first detector, trained further by a maker that has decoys."""
    _, layers, _ = checkpoints.load(work / _FIRST_CHECKPOINT)
    draw = partial(maker.draw, _TILES)
    layers = descend(layers, _loss, draw, _FINAL_COURSE, work / "final_detector.pickle")
    return _stored(layers, maker)


def _stored(layers: list[Weights], maker: TileMaker) -> NetworkDetector:
    crops = maker.draw(_QUANTISING_TILES, np.random.default_rng(8)).crops
    layers = _with_score_raised(layers, -_WORTH_A_FIT)
    return NetworkDetector(
        side=_TILE_SIDE,
        planes=3,
        border=_BORDER,
        object_cells=float(OBJECT_CELLS),
        size_step=SIZE_STEP,
        least_share=_LEAST_SHARE,
        layers=Quantiser(_PLANS, crops).quantised(layers),
    )


def _with_score_raised(layers: list[Weights], log_odds: float) -> list[Weights]:
    head = layers[-1]
    return [*layers[:-1], head._replace(bias=jnp.asarray(head.bias).at[0].add(log_odds))]


def _loss(layers: list[Weights], tiles: Tiles) -> jax.Array:
    """Cross-entropy of each cell's score, and the error of the pose in cells that have a hand."""
    features = hidden_maps(_PLANS, layers, jnp.asarray(tiles.crops), batch_normalise)[-1]
    outputs = head_output(layers[-1], features)
    scores, poses, handedness = outputs[..., 0], outputs[..., 1:6], outputs[..., 6]
    errors = jnp.sqrt((poses - tiles.poses[..., :5]) ** 2 + _POSE_SMOOTHING)
    wrong_handed = optax.sigmoid_binary_cross_entropy(handedness, tiles.poses[..., 5])
    on_hands = jax.nn.softplus(-scores) + errors @ _POSE_WEIGHTS + _HANDEDNESS_WEIGHT * wrong_handed
    total = (on_hands * tiles.is_hand).sum() + (jax.nn.softplus(scores) * tiles.is_empty).sum()
    mean: jax.Array = total / jnp.maximum(tiles.is_hand.sum(), 1)
    return mean
