"""Gradient descent on a network's weights. `learner.py` runs it, in a process of its own.

Hidden filters learn by Muon (Jordan and others, 2024), which orthogonalises each layer's step. On
rendered hands it leaves a sixth less error than Adam, by which the other weights learn.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import numpy as np
import optax

from pdmcore._base.arrays import Array
from pdmcore.model.parts.network import Operation
from pdmcore.training.architecture import layers_of
from pdmcore.training.examples.batches import LandmarkBatch, TileBatch
from pdmcore.training.network.forward import Filter, Weights, random_weights
from pdmcore.training.network.losses import loss
from pdmcore.training.network.plan import ROUND, SHARD, Plan
from pdmcore.training.network.quantising import Quantiser

_LEAST_WARM_UP_STEPS = 50
_WARM_UP_SHARE = 0.015  # of the steps, so that a long training does not begin by undoing its start
_LAST_RATE_SHARE = 0.02  # the learning rate at the last step, over its peak
_WEIGHT_DECAY = 0.05
_SECOND_MOMENT_DECAY = 0.99  # Adam's β₂
_ORTHOGONALISING_ROUNDS = 4
_STEP_SIZE = 0.2  # the root mean square of Muon's steps, which is about that of Adam's
# A running mean of the weights over about 1 / this many steps is nearly as good as weights whose
# rate has decayed. It lets a network be measured half-way through its training.
_AVERAGING_RATE = 0.01


class _State(NamedTuple):
    weights: Weights
    averaged: Weights
    optimiser: Any


class Descent:
    """The weights, and the optimiser's state.

    A step's batch is cut into shards, whose gradients `threads` threads compute. The shards are
    summed in order, so the result does not depend on the number of threads.
    """

    _state: _State

    def __init__(self, plan: Plan, threads: int) -> None:
        self._plan = plan
        self._threads = ThreadPoolExecutor(threads)
        self._optimiser = _optimiser(plan)
        self._quantiser = Quantiser(plan.graph)
        self._gradient = jax.jit(jax.grad(loss), static_argnums=1)
        self._update = jax.jit(self._updated)
        self._begin(random_weights(plan.graph, np.random.default_rng(plan.seed)))
        # The update compiles on one thread meanwhile, for as long as the gradient does on another.
        shards = [self._state.weights] * (plan.batch // SHARD)
        self._threads.submit(self._update, self._state, jax.device_put(shards))

    def start_from(self, stored: Sequence[Operation], crops: Array) -> None:
        """Takes the weights of the layers that another network shares with this one."""
        self._begin(self._quantiser.resumed(self._state.weights, stored, crops))

    def learn(self, examples: LandmarkBatch | TileBatch) -> None:
        """Takes the steps of one round."""

        def gradient(first: int) -> Weights:
            shard = jax.tree.map(lambda field: field[first : first + SHARD], examples)
            gradients: Weights = self._gradient(self._state.weights, self._plan.graph, shard)
            return gradients

        for first in range(0, ROUND, self._plan.batch):
            shards = self._threads.map(gradient, range(first, first + self._plan.batch, SHARD))
            self._state = self._update(self._state, list(shards))

    def set_aside(self) -> None:
        """Keeps the network as it stands, for `finish`."""
        self._set_aside = self._state.averaged

    def finish(self, early_crops: Array, late_crops: Array) -> list[tuple[Operation, ...]]:
        """The network that was set aside and the last one, each quantised for such crops."""
        return [
            self._quantiser.quantised(jax.device_get(self._set_aside), early_crops),
            self._quantiser.quantised(jax.device_get(self._state.weights), late_crops),
        ]

    def arrays(self) -> list[Array]:
        """All that `restore` needs."""
        return [np.asarray(one) for one in jax.tree.leaves((self._state, self._set_aside))]

    def restore(self, arrays: list[Array]) -> None:
        """Goes back to the moment of a call of `arrays`, under the same plan."""
        structure = jax.tree.structure((self._state, self._set_aside))
        self._state, self._set_aside = jax.tree.unflatten(structure, arrays)

    def _begin(self, weights: Weights) -> None:
        self._state = _State(weights, weights, jax.jit(self._optimiser.init)(weights))
        self._set_aside = weights

    def _updated(self, state: _State, shards: list[Weights]) -> _State:
        gradients = jax.tree.map(lambda *parts: sum(parts) / len(parts), *shards)
        updates, optimiser = self._optimiser.update(gradients, state.optimiser, state.weights)
        weights = optax.apply_updates(state.weights, updates)
        averaged = optax.incremental_update(weights, state.averaged, _AVERAGING_RATE)
        return _State(weights, averaged, optimiser)


def _optimiser(plan: Plan) -> Any:
    """Its rate rises, holds until the network is set aside, and then falls evenly."""
    steps_a_round = ROUND // plan.batch
    steady_steps = plan.held_out_rounds * steps_a_round
    steps = plan.rounds * steps_a_round
    warm_up_steps = max(_LEAST_WARM_UP_STEPS, round(_WARM_UP_SHARE * steps))
    rising = optax.linear_schedule(0, plan.rate, warm_up_steps)
    falling = optax.linear_schedule(plan.rate, _LAST_RATE_SHARE * plan.rate, steps - steady_steps)
    # Muon is told how to read each hidden filter as a matrix. None leaves an array to Adam.
    as_matrix = optax.contrib.MuonDimensionNumbers(reduction_axis=(0, 1, 2), output_axis=3)
    left: Any = None
    matrices = {
        layer.output: Filter(left if layer.is_head else as_matrix, left, left)
        for layer in layers_of(plan.graph)
    }
    return optax.contrib.muon(
        optax.join_schedules([rising, falling], [steady_steps]),
        ns_steps=_ORTHOGONALISING_ROUNDS,
        weight_decay=_WEIGHT_DECAY,
        adam_b2=_SECOND_MOMENT_DECAY,
        consistent_rms=_STEP_SIZE,
        muon_weight_dimension_numbers=lambda _: matrices,
    )
