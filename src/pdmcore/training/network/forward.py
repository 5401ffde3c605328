"""Running a graph in floating point, as training does."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.training.architecture import (
    IMAGE,
    IMAGE_CHANNELS,
    Graph,
    Layer,
    layers_of,
    map_sizes,
)

_VARIANCE_FLOOR = 1e-5  # of batch normalisation
_HEAD_DEVIATION = 0.05  # of a head's first weights, so that heat maps start nearly flat


class Filter(NamedTuple):
    """One layer's weights: its convolution, times `gain`, plus `bias`."""

    kernel: Array  # (window, window, inputs, channels)
    gain: Array
    bias: Array

    @classmethod
    def of(cls, kernel: Array, gain: Array, bias: Array) -> "Filter":
        """The same in single precision."""
        return cls(*(np.asarray(values, np.float32) for values in (kernel, gain, bias)))


Weights: TypeAlias = dict[str, Filter]
"""By the name of each layer's output."""

Maps: TypeAlias = dict[str, jax.Array]

Normaliser: TypeAlias = Callable[[str, jax.Array], jax.Array]
"""Is given a hidden layer's name and the result of its convolution."""


def random_weights(graph: Graph, rng: np.random.Generator) -> Weights:
    """Weights to start from."""
    sizes = map_sizes(graph)
    weights = {}
    for layer in layers_of(graph):
        _, inputs = sizes[layer.input]
        deviation = _HEAD_DEVIATION if layer.is_head else (layer.window**2 * inputs) ** -0.5
        kernel = rng.normal(0, deviation, (layer.window, layer.window, inputs, layer.channels))
        weights[layer.output] = Filter.of(kernel, np.ones(layer.channels), np.zeros(layer.channels))
    return weights


def batch_moments(convolved: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Each channel's mean and standard deviation over a batch."""
    axes = (0, 1, 2)
    return convolved.mean(axes), jnp.sqrt(convolved.var(axes) + _VARIANCE_FLOOR)


def batch_normalise(_: str, convolved: jax.Array) -> jax.Array:
    """The normaliser of training (Ioffe and Szegedy, 2015)."""
    mean, deviation = batch_moments(convolved)
    return (convolved - mean) * (1 / deviation)


def run(
    graph: Graph, weights: Weights, crops: Array, normalise: Normaliser = batch_normalise
) -> Maps:
    """Every map (n, side, side, channels), for the core's crops (n, side, side, 4) of bytes."""
    levels = jnp.asarray(crops[..., :IMAGE_CHANNELS], jnp.float32)
    maps = {IMAGE: (levels - _core.CROP_MEAN) / _core.CROP_DEVIATION}
    for operation in graph:
        name, source = operation.output, maps[operation.input]
        if not isinstance(operation, Layer):
            maps[name] = _add_enlarged(source, maps[operation.addend])
            continue
        kernel, gain, bias = weights[name]
        convolved = _convolve(source, kernel, operation)
        if operation.is_head:
            maps[name] = convolved * gain + bias
        else:
            maps[name] = jax.nn.relu(normalise(name, convolved) * gain + bias)
    return maps


def _convolve(source: jax.Array, kernel: Array, layer: Layer) -> jax.Array:
    if layer.window == 1:
        return jnp.matmul(source, kernel[0, 0])  # which compiles and runs faster
    stride, filters = layer.stride, jnp.asarray(kernel)
    before = (layer.window - stride + 1) // 2
    margins = (before, layer.window - stride - before)
    if layer.input == IMAGE:
        # So few channels are slow on a processor, and would take a quarter of the whole time.
        source = _space_to_depth(jnp.pad(source, [(0, 0), margins, margins, (0, 0)]), stride)
        filters = jnp.moveaxis(_space_to_depth(jnp.moveaxis(filters, -1, 0), stride), 0, -1)
        stride, margins = 1, (0, 0)
    return jax.lax.conv_general_dilated(
        source, filters, (stride, stride), [margins] * 2, dimension_numbers=("NHWC", "HWIO", "NHWC")
    )


def _space_to_depth(maps: jax.Array, block: int) -> jax.Array:
    """Makes each block of cells the channels of one cell. Zeros fill up the last blocks."""
    count, side, _, channels = maps.shape
    cells, filling = math.ceil(side / block), (0, -side % block)
    whole = jnp.pad(maps, [(0, 0), filling, filling, (0, 0)])
    blocks = whole.reshape(count, cells, block, cells, block, channels).swapaxes(2, 3)
    return blocks.reshape(count, cells, cells, -1)


def _add_enlarged(large: jax.Array, small: jax.Array) -> jax.Array:
    count, side, _, channels = small.shape
    factor = large.shape[1] // side
    blocks = large.reshape(count, side, factor, side, factor, channels)
    return (blocks + small[:, :, None, :, None]).reshape(large.shape)
