"""The optimiser of a network's weights.

Hidden filters learn by Muon (Jordan and others, 2024), which orthogonalises each layer's step. On
rendered hands it leaves a sixth less error than Adam, by which the other weights learn.
"""

from typing import Any

import optax

from pdmcore.training.network.architecture import Weights

_WEIGHT_DECAY = 0.05
_SECOND_MOMENT_DECAY = 0.99  # Adam's
_ORTHOGONALISING_ROUNDS = 4
_STEP_SIZE = 0.2  # the root mean square of Muon's steps, which is about that of Adam's


def optimiser(
    *, rate: float, warm_up_steps: int, steady_steps: int, steps: int, last_share: float
) -> Any:
    """Its rate rises, holds until `steady_steps`, and falls to its `last_share` at `steps`."""
    rising = optax.linear_schedule(0, rate, warm_up_steps)
    falling = optax.linear_schedule(rate, last_share * rate, steps - steady_steps)
    return optax.contrib.muon(
        optax.join_schedules([rising, falling], [steady_steps]),
        ns_steps=_ORTHOGONALISING_ROUNDS,
        weight_decay=_WEIGHT_DECAY,
        adam_b2=_SECOND_MOMENT_DECAY,
        consistent_rms=_STEP_SIZE,
        muon_weight_dimension_numbers=_hidden_filters,
    )


def _hidden_filters(layers: list[Weights]) -> list[Weights]:
    """Tells Muon how to read each hidden filter as a matrix. None leaves an array to Adam."""
    as_matrix = optax.contrib.MuonDimensionNumbers(reduction_axis=(0, 1, 2), output_axis=3)
    left: Any = None
    return [Weights(as_matrix, left, left)] * (len(layers) - 1) + [Weights(left, left, left)]
