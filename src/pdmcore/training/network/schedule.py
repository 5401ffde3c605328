"""The course of a network's training, which yields one network to measure and one to keep.

It first learns from all but one fold, and that network is set aside. Then it goes on with all the
data. So a held-out figure costs no second training, but it describes a weaker network.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.model.parts.network import Layer
from pdmcore.training.network.architecture import LayerPlan, random_weights
from pdmcore.training.network.examples import Batch, ExampleMaker
from pdmcore.training.network.learning import Learner
from pdmcore.training.network.makers import Makers
from pdmcore.training.network.quantising import Quantiser

_BATCH = 16  # examples a step
_STEPS_DRAWN_AT_ONCE = 4  # which spreads NumPy's cost for each call over more examples
_HELD_OUT_SHARE = 0.4  # of the steps, which come before the held-out fold joins in
_FINISHING_SHARE = 0.35
_QUANTISING_EXAMPLES = 192  # enough to know each channel's mean and range


@dataclass(frozen=True, kw_only=True)
class TrainedLayers:
    """The network that has not seen the held-out fold, and the one that has seen everything."""

    held_out: tuple[Layer, ...]
    final: tuple[Layer, ...]


def train_layers(
    plans: Sequence[LayerPlan],
    *,
    makers: Makers,
    n_examples: int,
    start: Sequence[Layer] | None,
    rng: np.random.Generator,
    monitor: Monitor,
) -> TrainedLayers:
    """`start` holds the layers of another network of the same widths.

    Its last layer is left behind, since that alone knows which points there are.
    """
    quantiser = Quantiser(plans, makers.seen.batch(_QUANTISING_EXAMPLES, rng).crops)
    layers = random_weights(plans, rng)
    if start is not None:
        layers = [*quantiser.resumed(start[:-1]), layers[-1]]

    rounds = max(2, n_examples // (_BATCH * _STEPS_DRAWN_AT_ONCE))
    first_rounds = round(_HELD_OUT_SHARE * rounds)
    learner = Learner(
        plans,
        layers,
        steps=rounds * _STEPS_DRAWN_AT_ONCE,
        steady_steps=first_rounds * _STEPS_DRAWN_AT_ONCE,
    )
    last_rounds = round(_FINISHING_SHARE * rounds)
    course = [makers.seen] * first_rounds
    course += [makers.everything] * (rounds - first_rounds - last_rounds)
    course += [makers.finishing] * last_rounds
    drawn = _drawn_ahead(course, rng)
    for number, examples in zip(monitor.each("training", range(rounds)), drawn, strict=True):
        if number == first_rounds:
            held_out = quantiser.quantised(learner.averaged)
        for first in range(0, len(examples.crops), _BATCH):
            learner.learn(Batch(*(field[first : first + _BATCH] for field in examples)))
    quantiser.crops = makers.finishing.batch(_QUANTISING_EXAMPLES, rng).crops
    return TrainedLayers(held_out=held_out, final=quantiser.quantised(learner.layers))


def _drawn_ahead(makers: Sequence[ExampleMaker], rng: np.random.Generator) -> Iterator[Batch]:
    """Examples from each maker in turn. Another thread draws the next while these are learned."""
    count = _BATCH * _STEPS_DRAWN_AT_ONCE
    with ThreadPoolExecutor(1) as thread:
        pending = thread.submit(makers[0].batch, count, rng)
        for maker in makers[1:]:
            examples = pending.result()
            pending = thread.submit(maker.batch, count, rng)
            yield examples
        yield pending.result()
