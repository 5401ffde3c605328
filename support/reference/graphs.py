"""Random graphs, and what JAX makes of them: python -m support.reference.graphs FILE COUNT

Tests run this as a program, because a process that has imported JAX cannot safely fork.
"""

import pickle
import sys
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np

import pdmcore
from pdmcore import _core
from pdmcore.model.parts.network import Convolution
from pdmcore.training.architecture import (
    Architecture,
    GraphBuilder,
    Layer,
    head,
    layers_of,
    map_sizes,
)
from pdmcore.training.inheriting import heirs
from pdmcore.training.network import forward
from pdmcore.training.network.quantising import Quantiser

SIDE = 48
HEADS = ("first", "second")


def random_graph(rng):
    """Any stride and window that the core takes, stacked residual blocks, and enlarging sums."""
    graph, width, side = GraphBuilder(), 8 * int(rng.integers(1, 4)), SIDE
    for _ in range(2):
        stride = int(rng.choice([one for one in (1, 2, 3, 4) if side % (2 * one) == 0]))
        side //= stride
        graph.convolve(width, window=stride + int(rng.integers(3)), stride=stride)
        for _ in range(rng.integers(1, 3)):
            before = graph.latest
            graph.convolve(8 * int(rng.integers(1, 4)), window=int(rng.integers(1, 4)))
            graph.convolve(width, window=int(rng.integers(1, 4)))
            graph.add_to(before)
    sizes = map_sizes(graph.operations)
    graph.add_to(str(rng.choice([name for name, (_, own) in sizes.items() if own == width])))
    sources = graph.latest, str(rng.choice(list(sizes)))
    heads = (
        Layer(
            input=source,
            output=name,
            channels=int(rng.integers(1, 20)),
            window=int(rng.integers(1, 4)),
            is_head=True,
        )
        for name, source in zip(HEADS, sources, strict=True)
    )
    return (*graph.operations, *heads)


def whole_number_case(graph, crops, rng):
    """Operations whose sums are whole numbers, with the heads that they must give to the bit.

    With nothing to round or to clip, JAX's floats and the core's bytes compute the same.
    """
    sizes, weights, stored = map_sizes(graph), {}, {}
    for layer in layers_of(graph):
        is_first = layer.input == "image"
        shape = (layer.channels, layer.window, layer.window, sizes[layer.input][1])
        # Each filter takes one input from another, so values grow too slowly to reach 127.
        filters = np.zeros(shape, np.int8)
        for one in filters.reshape(layer.channels, -1):
            one[rng.choice(len(one), 2, replace=False)] = 1, -1
        offsets = rng.integers(0, 2, layer.channels)
        gains = np.full(layer.channels, _core.CROP_DEVIATION if is_first else 1)
        weights[layer.output] = forward.Filter.of(filters.transpose(1, 2, 3, 0), gains, offsets)
        spare = -layer.channels % 8
        stored[layer.output] = Convolution(
            input=layer.input,
            output=layer.output,
            is_head=int(layer.is_head),
            window=layer.window,
            stride=layer.stride,
            weights=np.pad(filters, [(0, spare), (0, 0), (0, 0), (0, int(is_first))]),
            scales=np.ones(layer.channels + spare),
            offsets=np.pad(offsets, (0, spare)).astype(float),
        )
    maps = jax.jit(lambda: forward.run(graph, weights, crops, lambda _, sums: sums))()
    assert max(maps[one.output].max() for one in graph if one.output not in HEADS) <= 127
    return {
        "operations": [stored.get(one.output, one) for one in graph],
        "crops": crops,
        "heads": {name: np.rint(maps[name]) for name in HEADS},
    }


def trained_case(rng):
    """A U-Net with stacked blocks as training stores it, and as training then resumes it."""
    trunk = Architecture(widths=(16, 24), blocks=(2, 3), side=SIDE).trunk()
    graph = (*trunk, head("points", trunk[-1].output, 10))
    pictures = [pdmcore.synthetic.hand(seed, size=(SIDE, SIDE)).image for seed in range(6)]
    crops = _core.network_crops(np.array(pictures), planes=3)
    quantiser, weights = Quantiser(graph), forward.random_weights(graph, rng)
    operations = quantiser.quantised(weights, crops)
    resumed = quantiser.resumed(forward.random_weights(graph, rng), operations, crops)
    points = jax.jit(lambda own: forward.run(graph, own, crops)["points"])
    return {
        "operations": operations,
        "crops": crops,
        "floats": np.asarray(points(weights)),
        "resumed": np.asarray(points(resumed)),
        "grown": grown_points(trunk, operations, crops, rng),
    }


def grown_points(small, operations, crops, rng):
    """The first heat maps of a wider and deeper network, which starts from those operations."""
    trunk = Architecture(widths=(24, 40), blocks=(2, 4), side=SIDE).trunk()
    graph = (*trunk, head("points", trunk[-1].output, 10))
    names = heirs(small, trunk) | {"points": "points"}
    stored = [replace(one, output=names[one.output]) for one in operations]
    weights = Quantiser(graph).resumed(forward.random_weights(graph, rng), stored, crops)
    return np.asarray(jax.jit(lambda: forward.run(graph, weights, crops)["points"])())


if __name__ == "__main__":
    random = np.random.default_rng(0)
    faint = (_core.CROP_MEAN + random.integers(-2, 3, (2, SIDE, SIDE, 4))).astype(np.uint8)
    count = int(sys.argv[2])
    cases = {
        "random": [whole_number_case(random_graph(random), faint, random) for _ in range(count)],
        "trained": trained_case(random),
    }
    Path(sys.argv[1]).write_bytes(pickle.dumps(cases))
