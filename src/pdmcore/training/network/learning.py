"""Gradient descent on a network's weights.

The constants were chosen on a clip of a hand.
"""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import optax

from pdmcore.training.network.architecture import (
    LayerPlan,
    Weights,
    batch_normalise,
    hidden_maps,
)
from pdmcore.training.network.examples import Batch
from pdmcore.training.network.optimiser import optimiser

_PEAK_RATE = 0.008
_WARM_UP_STEPS = 50
_LAST_RATE_SHARE = 0.02
# A running mean of the weights over about 1 / this many steps is nearly as good as weights whose
# rate has decayed. It lets a network be measured half-way through its training.
_AVERAGING_RATE = 0.02

_TARGET_DEVIATION = 0.6  # cells; the core takes twice its square as the variance of a sure point
_DISTANCE_WEIGHT = 0.5  # of the distance to the heat map's mean, in cells
_VISIBILITY_WEIGHT = 1.0
_EMPTY_WEIGHT = 0.3  # of the pull towards a flat heat map where there is no object
_SMOOTHING = 1e-3  # squared cells, so that the distance has a gradient at 0


class Learner:
    """Descends at a steady rate for `steady_steps`, which then decays until `steps`."""

    def __init__(
        self, plans: Sequence[LayerPlan], layers: list[Weights], *, steps: int, steady_steps: int
    ) -> None:
        self._optimiser = optimiser(
            rate=_PEAK_RATE,
            warm_up_steps=_WARM_UP_STEPS,
            steady_steps=steady_steps,
            steps=steps,
            last_share=_LAST_RATE_SHARE,
        )
        self._plans = plans
        self._state = jax.jit(self._optimiser.init)(layers)
        self._compiled_step = jax.jit(self._step)
        self.layers = layers
        self.averaged = layers

    def learn(self, batch: Batch) -> None:
        """Begins one step, as soon as the last is done, and does not wait for it."""
        self.layers[0].kernel.block_until_ready()
        self.layers, self.averaged, self._state = self._compiled_step(
            self.layers, self.averaged, self._state, batch
        )

    def _step(
        self, layers: list[Weights], averaged: list[Weights], state: Any, batch: Batch
    ) -> tuple[list[Weights], list[Weights], Any]:
        gradients = jax.grad(loss)(layers, self._plans, batch)
        updates, state = self._optimiser.update(gradients, state, layers)
        layers = optax.apply_updates(layers, updates)
        return layers, optax.incremental_update(layers, averaged, _AVERAGING_RATE), state


def loss(layers: Sequence[Weights], plans: Sequence[LayerPlan], batch: Batch) -> jax.Array:
    """Cross-entropy of each heat map and of each visibility, plus the distance from the label."""
    features = hidden_maps(plans, layers, jnp.asarray(batch.crops), batch_normalise)[-1]
    count, side, _, channels = features.shape
    features = features.reshape(count, side * side, channels)
    head = layers[-1]
    heat_kernel, visibility_kernel = jnp.split(head.kernel[0, 0] * head.gain, 2, axis=1)
    log_heat = jax.nn.log_softmax(jnp.einsum("ncf,fp->npc", features, heat_kernel))
    heat = jnp.exp(log_heat)

    # Visibility is read where the heat is, and must not pull the heat towards where it is easy.
    pooled = jax.lax.stop_gradient(heat) @ features
    log_odds = jnp.einsum("npf,fp->np", pooled, visibility_kernel) + jnp.split(head.bias, 2)[1]
    visibility_loss = optax.sigmoid_binary_cross_entropy(log_odds, batch.visible).mean()

    labels = jnp.asarray(batch.points) * side
    axis = jnp.arange(side) - (side - 1) / 2
    cells = jnp.stack(jnp.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    bumps = jax.nn.softmax(-((labels[..., None] - axis) ** 2) / (2 * _TARGET_DEVIATION**2))
    targets = (bumps[:, :, 1, :, None] * bumps[:, :, 0, None, :]).reshape(heat.shape)
    distances = jnp.sqrt(((heat @ cells - labels) ** 2).sum(axis=-1) + _SMOOTHING)
    point_losses = _DISTANCE_WEIGHT * distances - (targets * log_heat).sum(axis=-1)
    place_loss = (point_losses * batch.placed).sum() / jnp.maximum(batch.placed.sum(), 1)

    empty_loss = (-log_heat.mean(axis=(1, 2)) * batch.empty).mean()
    total: jax.Array = place_loss + _VISIBILITY_WEIGHT * visibility_loss
    return total + _EMPTY_WEIGHT * empty_loss
