"""Training the network that places the joints."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import jax
import numpy as np

from pdmcore.model.parts.network import Layer
from pdmcore.training.network.architecture import Weights, plan_layers, random_weights
from pdmcore.training.examples.windows import Batch
from pdmcore.training.network.learning import loss
from pdmcore.training.network.quantising import Quantiser
from pdmcore.training.examples.sources import Source
from recipes import checkpoints
from recipes.hand.descent import Course, descend
from recipes.hand.examples import HandMaker, decoy_batch, gentler
from recipes.hand.material import Pile
from recipes.hand.rig import N_JOINTS

# A look is 21 million multiply-adds. At that cost, a wider network on a smaller crop learns from
# twice as many examples in an hour as the library's "accurate" one.
_PLANS = plan_layers((32, 64, 128), N_JOINTS)

_FIRST_COURSE = Course(rate=0.004, steady_steps=16_000, steps=36_000)
_FINAL_COURSE = Course(rate=0.0012, steady_steps=1500, steps=11_000)
_FIRST_CHECKPOINT = "landmarks.pickle"
_EXAMPLES = 64  # in a step
_PHOTOGRAPHED = 20  # of those
_DECOYS = 4  # likewise, once there are any
_QUANTISING_STEPS = 8  # whose examples give each channel's mean and range


def first_layers(
    pile: Pile, decoys: Sequence[Source], work: Path, *, until: int
) -> tuple[Layer, ...]:
    """The layers in 8 bits, once the first course has reached the step `until`."""
    draw = partial(_draw, pile.rendered, pile.photographed, decoys)
    layers = random_weights(_PLANS, np.random.default_rng(4))
    layers = descend(layers, _loss, draw, _FIRST_COURSE, work / _FIRST_CHECKPOINT, until=until)
    return _quantised(layers, draw)


def final_layers(pile: Pile, decoys: Sequence[Source], work: Path) -> tuple[Layer, ...]:
    """The layers after the first course, and a second on examples that are more like tracking's."""
    first_layers(pile, decoys, work, until=_FIRST_COURSE.steps)
    _, layers, _ = checkpoints.load(work / _FIRST_CHECKPOINT)
    draw = partial(_draw, gentler(pile.rendered), gentler(pile.photographed), decoys)
    layers = descend(layers, _loss, draw, _FINAL_COURSE, work / "final_landmarks.pickle")
    return _quantised(layers, draw)


def _draw(
    rendered: HandMaker, photographed: HandMaker, decoys: Sequence[Source], rng: np.random.Generator
) -> Batch:
    """One step's examples."""
    n_decoys = _DECOYS if decoys else 0
    parts = [
        rendered.batch(_EXAMPLES - _PHOTOGRAPHED - n_decoys, rng),
        photographed.batch(_PHOTOGRAPHED, rng),
    ]
    if decoys:
        parts.append(decoy_batch(decoys, rendered.backgrounds, n_decoys, rng))
    return Batch(*map(np.concatenate, zip(*parts, strict=True)))


def _loss(layers: list[Weights], batch: Batch) -> jax.Array:
    return loss(layers, _PLANS, batch)


def _quantised(
    layers: list[Weights], draw: Callable[[np.random.Generator], Batch]
) -> tuple[Layer, ...]:
    rng = np.random.default_rng(9)
    crops = np.concatenate([draw(rng).crops for _ in range(_QUANTISING_STEPS)])
    return Quantiser(_PLANS, crops).quantised(layers)
