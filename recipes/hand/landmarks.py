"""Training the network that places the joints."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pdmcore.model.parts.network import Layer
from pdmcore.training.network.architecture import plan_layers, random_weights
from pdmcore.training.network.examples import Batch
from pdmcore.training.network.learning import loss
from pdmcore.training.network.quantising import Quantiser
from pdmcore.training.network.sources import Source
from recipes.hand.descent import Course, descend
from recipes.hand.examples import decoy_batch
from recipes.hand.material import Pile
from recipes.hand.rig import N_JOINTS

# A look is 21 million multiply-adds. At that cost, a wider network on a smaller crop learns from
# twice as many examples in an hour as the library's "accurate" one.
_PLANS = plan_layers((32, 64, 128), N_JOINTS)

COURSE = Course(rate=0.004, steady_steps=16_000, steps=36_000)
_EXAMPLES = 64  # in a step
_PHOTOGRAPHED = 20  # of those
_DECOYS = 4  # likewise, once there are any
_QUANTISING_STEPS = 8  # whose examples give each channel's mean and range


def landmark_layers(
    pile: Pile, decoys: Sequence[Source], work: Path, *, until: int
) -> tuple[Layer, ...]:
    """The layers in 8 bits, once the course has reached the step `until`."""

    def draw(rng: np.random.Generator) -> Batch:
        n_decoys = _DECOYS if decoys else 0
        parts = [
            pile.rendered.batch(_EXAMPLES - _PHOTOGRAPHED - n_decoys, rng),
            pile.photographed.batch(_PHOTOGRAPHED, rng),
        ]
        if decoys:
            parts.append(decoy_batch(decoys, pile.rendered.backgrounds, n_decoys, rng))
        return Batch(*map(np.concatenate, zip(*parts, strict=True)))

    rng = np.random.default_rng(4)
    layers = descend(
        random_weights(_PLANS, rng),
        lambda layers, batch: loss(layers, _PLANS, batch),
        draw,
        COURSE,
        work / "landmarks.pickle",
        until=until,
    )
    crops = np.concatenate([draw(rng).crops for _ in range(_QUANTISING_STEPS)])
    return Quantiser(_PLANS, crops).quantised(layers)
