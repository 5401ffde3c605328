"""Training the network that places the joints."""

from functools import partial
from pathlib import Path

import numpy as np

from pdmcore.model.parts.network import Layer
from pdmcore.training.network.architecture import plan_layers, random_weights
from pdmcore.training.network.examples import Batch
from pdmcore.training.network.learning import loss
from pdmcore.training.network.quantising import Quantiser
from recipes.hand.descent import Course, descend
from recipes.hand.material import Pile
from recipes.hand.rig import N_JOINTS

# A look is 21 million multiply-adds. At that cost, a wider network on a smaller crop learns from
# twice as many examples in an hour as the library's "accurate" one.
PLANS = plan_layers((32, 64, 128), N_JOINTS)

_COURSE = Course(rate=0.004, steady_steps=16_000, steps=36_000)
_RENDERED, _PHOTOGRAPHED = 44, 20  # examples in a step
_QUANTISING_STEPS = 8  # whose examples give each channel's mean and range


def landmark_layers(pile: Pile, work: Path) -> tuple[Layer, ...]:
    """The trained layers, in 8 bits."""
    rng = np.random.default_rng(4)
    layers = descend(
        random_weights(PLANS, rng),
        lambda layers, batch: loss(layers, PLANS, batch),
        partial(draw, pile),
        _COURSE,
        work / "landmarks.pickle",
    )
    crops = np.concatenate([draw(pile, rng).crops for _ in range(_QUANTISING_STEPS)])
    return Quantiser(PLANS, crops).quantised(layers)


def draw(pile: Pile, rng: np.random.Generator) -> Batch:
    """One step's examples."""
    halves = pile.rendered.batch(_RENDERED, rng), pile.photographed.batch(_PHOTOGRAPHED, rng)
    return Batch(*map(np.concatenate, zip(*halves, strict=True)))
