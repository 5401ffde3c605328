"""The network's layers, and running them in floating point.

It is a small U-Net: down from a quarter of the crop's resolution to a sixteenth, then up again,
adding the earlier maps. The last layer gives each point a heat map, and a map of whether the point
is in view.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array

CELL = 4
"""The side of a heat map's cell, in samples of the crop."""

INPUT_CHANNELS = 3
_VARIANCE_FLOOR = 1e-5  # of batch normalisation
_HEAD_DEVIATION = 0.05  # of the last layer's first weights, so that heat maps start nearly flat


@dataclass(frozen=True, kw_only=True)
class LayerPlan:
    """A convolution. Its output may be enlarged and added to that of the layer that it `joins`."""

    channels: int
    window: int = 3
    stride: int = 1
    joins: int | None = None


class Weights(NamedTuple):
    """One layer: its convolution, times `gain`, plus `bias`."""

    kernel: jax.Array  # (window, window, inputs, channels)
    gain: jax.Array
    bias: jax.Array


Normaliser: TypeAlias = Callable[[int, jax.Array], jax.Array]
"""Is given a hidden layer's index and the result of its convolution."""


def plan_layers(widths: tuple[int, int, int], n_points: int) -> list[LayerPlan]:
    """`widths` are the channels at a quarter, an eighth and a sixteenth of the resolution."""
    fine, middle, coarse = widths
    return [
        LayerPlan(channels=fine, window=6, stride=CELL),
        LayerPlan(channels=fine),
        LayerPlan(channels=middle, stride=2),
        LayerPlan(channels=middle),
        LayerPlan(channels=coarse, stride=2),
        LayerPlan(channels=coarse),
        LayerPlan(channels=coarse, joins=4),
        LayerPlan(channels=middle, window=1, joins=3),
        LayerPlan(channels=middle),
        LayerPlan(channels=fine, window=1, joins=1),
        LayerPlan(channels=fine),
        LayerPlan(channels=2 * n_points, window=1),
    ]


N_LAYERS = len(plan_layers((1, 1, 1), 1))


def widths_of(channels: Sequence[int]) -> tuple[int, int, int]:
    """The `widths` of a network whose layers have these channels."""
    return channels[0], channels[2], channels[4]


def random_weights(plans: Sequence[LayerPlan], rng: np.random.Generator) -> list[Weights]:
    """Weights to start from."""
    layers = []
    inputs = INPUT_CHANNELS
    for plan in plans:
        fan_in = plan.window**2 * inputs
        deviation = _HEAD_DEVIATION if plan is plans[-1] else fan_in**-0.5
        kernel = rng.normal(0, deviation, (plan.window, plan.window, inputs, plan.channels))
        layers.append(as_weights(kernel, np.ones(plan.channels), np.zeros(plan.channels)))
        inputs = plan.channels
    return layers


def as_weights(kernel: Array, gain: Array, bias: Array) -> Weights:
    """A layer's weights, from NumPy's arrays."""
    return Weights(
        *(jnp.asarray(np.asarray(values, np.float32)) for values in (kernel, gain, bias))
    )


def as_input(crops: Array | jax.Array) -> jax.Array:
    """The core's crops (n, side, side, 4) of bytes, in standard deviations from their mean."""
    levels = jnp.asarray(crops[..., :INPUT_CHANNELS], jnp.float32)
    return (levels - _core.CROP_MEAN) / _core.CROP_DEVIATION


def hidden_maps(
    plans: Sequence[LayerPlan], layers: Sequence[Weights], crops: jax.Array, normalise: Normaliser
) -> list[jax.Array]:
    """What each layer but the last leaves for the next."""
    maps: list[jax.Array] = []
    latest = as_input(crops)
    for index, (plan, layer) in enumerate(zip(plans[:-1], layers, strict=False)):
        padding = (plan.window - plan.stride + 1) // 2
        convolved = jax.lax.conv_general_dilated(
            latest,
            layer.kernel,
            window_strides=(plan.stride, plan.stride),
            padding=[(padding, padding)] * 2,
            dimension_numbers=("NHWC", "HWIO", "NHWC"),
        )
        latest = jax.nn.relu(normalise(index, convolved) * layer.gain + layer.bias)
        if plan.joins is not None:
            latest = _add_enlarged(latest, maps[plan.joins])
        maps.append(latest)
    return maps


def _add_enlarged(small: jax.Array, large: jax.Array) -> jax.Array:
    count, side, _, channels = small.shape
    factor = large.shape[1] // side
    blocks = large.reshape(count, side, factor, side, factor, channels)
    return (blocks + small[:, :, None, :, None]).reshape(large.shape)


def batch_moments(convolved: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each channel's mean and standard deviation over a batch."""
    axes = (0, 1, 2)
    return convolved.mean(axes), jnp.sqrt(convolved.var(axes) + _VARIANCE_FLOOR)


def batch_normalise(_: int, convolved: jax.Array) -> jax.Array:
    """The normaliser of training (Ioffe and Szegedy, 2015)."""
    mean, deviation = batch_moments(convolved)
    return (convolved - mean) * (1 / deviation)


def head_output(head: Weights, features: jax.Array) -> jax.Array:
    """The last layer, on features (..., channels)."""
    return features @ head.kernel[0, 0] * head.gain + head.bias
