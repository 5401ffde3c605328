"""From the weights that training holds to the 8-bit operations of a model file, and back."""

from collections.abc import Sequence

import jax
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.network import Convolution, Operation, Sum
from pdmcore.training.architecture import IMAGE, IMAGE_CHANNELS, LANES, Graph, Layer, layers_of
from pdmcore.training.network.forward import Filter, Maps, Weights, batch_moments, run

_MOST_WEIGHT = 127
_UNCLIPPED_SHARE = 0.9999  # of a map's values, which its bytes must be able to hold
_NEW_GAIN = 0.3  # of a channel that a start lacks. A low one barely disturbs the start.
# The root mean square at which weight decay holds a trained network's weights. A start is restored
# at that size, since the first steps would undo smaller ones.
_TRAINED_WEIGHT = 0.15
_LEAST_RANGE = 1e-6  # of a map or a filter, so that a dead one has a scale


class Quantiser:
    """Converts the weights of one graph, from what they make of a batch of crops."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._observe = jax.jit(self._run)

    def quantised(self, weights: Weights, crops: Array) -> tuple[Operation, ...]:
        """The operations to store. Batch normalisation is folded into each gain and bias."""
        maps, moments = jax.device_get(self._observe(weights, crops, True))
        levels = self._levels_per_unit(maps)
        stored: list[Operation] = []
        for operation in self._graph:
            if isinstance(operation, Sum):
                stored.append(operation)
                continue
            kernel, gain, bias = (np.asarray(one, float) for one in weights[operation.output])
            mean, deviation = moments.get(operation.output, (0, 1))
            folded = Filter(kernel, gain / deviation, bias - mean * gain / deviation)
            stored.append(_stored(operation, folded, levels))
        return tuple(stored)

    def resumed(self, weights: Weights, stored: Sequence[Operation], crops: Array) -> Weights:
        """The weights, changed so that the `stored` layers compute what they did there.

        Those layers ignore the channels that are new, and new layers add little at first.
        """
        restored = dict(weights)
        for layer in layers_of(self._graph):
            if not layer.is_head:
                own = weights[layer.output]
                restored[layer.output] = own._replace(gain=_NEW_GAIN * own.gain)
        for one in stored:
            if isinstance(one, Convolution):
                own = restored[one.output]
                restored[one.output] = _widened(_restored(one, len(own.gain)), own)
        _, moments = jax.device_get(self._observe(restored, crops, False))
        for name, (mean, deviation) in moments.items():
            kernel, gain, bias = restored[name]
            restored[name] = Filter.of(kernel, gain * deviation, bias + gain * mean)
        return restored

    def _run(
        self, weights: Weights, crops: Array, normalised: jax.Array
    ) -> tuple[Maps, dict[str, tuple[jax.Array, jax.Array]]]:
        moments = {}

        def record(name: str, convolved: jax.Array) -> jax.Array:
            mean, deviation = moments[name] = batch_moments(convolved)
            return jax.numpy.where(normalised, (convolved - mean) / deviation, convolved)

        return run(self._graph, weights, crops, record), moments

    def _levels_per_unit(self, maps: dict[str, Array]) -> dict[str, float]:
        """For each hidden map, what its values are multiplied by to make its bytes."""
        hidden = [one.output for one in self._graph if isinstance(one, Sum) or not one.is_head]
        ranges = {name: float(np.quantile(maps[name], _UNCLIPPED_SHARE)) for name in hidden}
        # Maps that are added together must have the same levels: those that their last sum needs.
        added = DisjointSet(hidden)
        for operation in self._graph:
            if isinstance(operation, Sum):
                added.merge(operation.output, operation.input)
                added.merge(operation.output, operation.addend)
        levels = {IMAGE: float(_core.CROP_DEVIATION)}
        for name in hidden:
            widest = max(_LEAST_RANGE, *(ranges[other] for other in added.subset(name)))
            levels[name] = _core.MAX_FEATURE / widest
        return levels


def _stored(layer: Layer, folded: Filter, levels: dict[str, float]) -> Convolution:
    output_levels = 1.0 if layer.is_head else levels[layer.output]
    input_zero = _core.CROP_MEAN if layer.input == IMAGE else 0
    filters = folded.kernel.transpose(3, 0, 1, 2)
    steps = np.maximum(abs(filters).max(axis=(1, 2, 3)), _LEAST_RANGE) / _MOST_WEIGHT
    weights = np.rint(filters / steps[:, None, None, None]).astype(np.int8)
    scales = steps * folded.gain * output_levels / levels[layer.input]
    offsets = folded.bias * output_levels - scales * input_zero * weights.sum(axis=(1, 2, 3))
    spare_outputs = -layer.channels % LANES
    spare_inputs = -weights.shape[3] % _core.CROP_CHANNELS
    return Convolution(
        input=layer.input,
        output=layer.output,
        is_head=int(layer.is_head),
        window=layer.window,
        stride=layer.stride,
        weights=np.pad(weights, [(0, spare_outputs), (0, 0), (0, 0), (0, spare_inputs)]),
        scales=np.pad(scales, (0, spare_outputs)),
        offsets=np.pad(offsets, (0, spare_outputs)),
    )


def _restored(stored: Convolution, channels: int) -> Filter:
    """Folded weights, in which every hidden map has as many levels to a unit as a crop has."""
    levels = _core.CROP_DEVIATION
    output_levels = 1 if stored.is_head else levels
    filters = stored.weights[:channels].astype(float)
    gain = stored.scales[:channels] * levels
    bias = stored.offsets[:channels].astype(float)
    if stored.input == IMAGE:
        bias += gain * filters.sum(axis=(1, 2, 3)) * _core.CROP_MEAN / levels
        filters = filters[..., :IMAGE_CHANNELS]
    factors = np.sqrt(np.maximum((filters**2).mean(axis=(1, 2, 3)), 1)) / _TRAINED_WEIGHT
    kernel = filters.transpose(1, 2, 3, 0) / factors
    return Filter.of(kernel, gain * factors / output_levels, bias / output_levels)


def _widened(learned: Filter, new: Filter) -> Filter:
    """The new filter, whose first channels are the learned one's."""
    kernel, gain, bias = (np.array(values) for values in new)
    inputs, channels = learned.kernel.shape[2:]
    kernel[..., :channels] = 0
    kernel[..., :inputs, :channels] = learned.kernel
    gain[:channels], bias[:channels] = learned.gain, learned.bias
    return Filter(kernel, gain, bias)
