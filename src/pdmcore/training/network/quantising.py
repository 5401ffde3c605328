"""From the weights that training holds to the 8-bit layers of a model file, and back."""

from collections.abc import Sequence

import jax
import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.network import Layer
from pdmcore.training.network.architecture import (
    INPUT_CHANNELS,
    LayerPlan,
    Weights,
    as_weights,
    batch_moments,
    hidden_maps,
)

_MOST_WEIGHT = 127
_UNCLIPPED_SHARE = 0.9999  # of a map's values, which its bytes must be able to hold
_LEAST_RANGE = 1e-6  # of a map or a filter, so that a dead one has a scale
_LANES = 8  # the core computes channels in groups of this many


class Quantiser:
    """Converts the weights of one architecture, from what they make of a batch of `crops`."""

    def __init__(self, plans: Sequence[LayerPlan], crops: Array) -> None:
        self.plans = plans
        self.crops = crops
        self._observe = jax.jit(self._run, static_argnames="normalised")

    def folded(self, layers: Sequence[Weights]) -> list[Weights]:
        """The same network with its batch normalisation folded into each gain and bias."""
        _, moments = self._observe(layers, self.crops, normalised=True)
        folded = []
        for layer, (mean, deviation) in zip(layers[:-1], jax.device_get(moments), strict=True):
            kernel, gain, bias = map(np.asarray, layer)
            folded.append(as_weights(kernel, gain / deviation, bias - mean * gain / deviation))
        return [*folded, layers[-1]]

    def quantised(self, layers: Sequence[Weights]) -> tuple[Layer, ...]:
        """The layers to store, from those that training holds."""
        maps, _ = self._observe(layers, self.crops, normalised=True)
        # The last layer's output stays in floating point.
        levels = [*self._levels_per_unit(jax.device_get(maps)), 1.0]
        stored = []
        input_levels, input_zero = float(_core.CROP_DEVIATION), _core.CROP_MEAN
        for plan, layer, own_levels in zip(self.plans, self.folded(layers), levels, strict=True):
            stored.append(_stored(plan, layer, input_levels, input_zero, own_levels))
            input_levels, input_zero = own_levels, 0
        return tuple(stored)

    def resumed(self, stored: Sequence[Layer]) -> list[Weights]:
        """Hidden layers to train further, which at first compute what the `stored` ones do."""
        folded = [_restored(layer, is_first=layer is stored[0]) for layer in stored]
        _, moments = self._observe(folded, self.crops, normalised=False)
        layers = []
        for layer, (mean, deviation) in zip(folded, jax.device_get(moments), strict=True):
            kernel, gain, bias = map(np.asarray, layer)
            layers.append(as_weights(kernel, gain * deviation, bias + gain * mean))
        return layers

    def _run(
        self, layers: Sequence[Weights], crops: jax.Array, *, normalised: bool
    ) -> tuple[list[jax.Array], list[tuple[jax.Array, jax.Array]]]:
        moments = []

        def record(_: int, convolved: jax.Array) -> jax.Array:
            mean, deviation = batch_moments(convolved)
            moments.append((mean, deviation))
            return (convolved - mean) / deviation if normalised else convolved

        return hidden_maps(self.plans, layers, crops, record), moments

    def _levels_per_unit(self, maps: Sequence[Array]) -> list[float]:
        ranges = [max(float(np.quantile(one, _UNCLIPPED_SHARE)), _LEAST_RANGE) for one in maps]
        # Maps that are added together must have the same levels: those that their sum needs.
        for index, plan in enumerate(self.plans):
            if plan.joins is not None:
                ranges[plan.joins] = ranges[index]
        return [_core.MAX_FEATURE / one for one in ranges]


def _stored(
    plan: LayerPlan, layer: Weights, input_levels: float, input_zero: int, output_levels: float
) -> Layer:
    """A byte of the input is its value × `input_levels` + `input_zero`."""
    kernel, gain, bias = (np.asarray(values, float) for values in layer)
    filters = kernel.transpose(3, 0, 1, 2)
    steps = np.maximum(abs(filters).max(axis=(1, 2, 3)), _LEAST_RANGE) / _MOST_WEIGHT
    weights = np.rint(filters / steps[:, None, None, None]).astype(np.int8)
    scales = steps * gain * output_levels / input_levels
    offsets = bias * output_levels - scales * input_zero * weights.sum(axis=(1, 2, 3))
    spare_outputs = -plan.channels % _LANES
    spare_inputs = -weights.shape[3] % _core.CROP_CHANNELS
    return Layer(
        window=plan.window,
        stride=plan.stride,
        weights=np.pad(weights, [(0, spare_outputs), (0, 0), (0, 0), (0, spare_inputs)]),
        scales=np.pad(scales, (0, spare_outputs)),
        offsets=np.pad(offsets, (0, spare_outputs)),
        joins=plan.joins,
    )


def _restored(layer: Layer, *, is_first: bool) -> Weights:
    """Folded weights, in which every hidden map has as many levels to a unit as a crop has."""
    levels = _core.CROP_DEVIATION
    filters = layer.weights.astype(float)
    gain = layer.scales * levels
    bias = layer.offsets.astype(float)
    if is_first:
        bias += gain * filters.sum(axis=(1, 2, 3)) * _core.CROP_MEAN / levels
        filters = filters[..., :INPUT_CHANNELS]
    # Filters of unit length learn at the rate that new ones do.
    lengths = np.maximum(np.sqrt((filters**2).sum(axis=(1, 2, 3))), 1)
    return as_weights(
        filters.transpose(1, 2, 3, 0) / lengths, gain * lengths / levels, bias / levels
    )
