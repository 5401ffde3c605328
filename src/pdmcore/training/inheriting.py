"""How the layers of a start become those of a new network.

The new one may have more channels in a layer and more residual blocks at a level, and may see the
object another way round.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.network import Convolution
from pdmcore.training.architecture import Graph, Layer, map_sizes

_BLOCK = [True, True, False]  # whether each operation of a residual block is a layer


def heirs(small: Graph, large: Graph) -> dict[str, str] | None:
    """For each map of the small trunk, that of the large one which takes its place.

    None if the small trunk cannot grow into the large one.
    """
    small_sizes, large_sizes = map_sizes(small), map_sizes(large)
    waiting = _roles(small)
    names, added = {}, []
    for (name, role), operation in zip(_roles(large), large, strict=True):
        if waiting and waiting[0][1] == role:
            names[waiting.pop(0)[0]] = name
        else:
            added.append(isinstance(operation, Layer))
    adds_only_blocks = not waiting and added == _BLOCK * (len(added) // len(_BLOCK))
    is_as_wide = all(small_sizes[own][1] <= large_sizes[heir][1] for own, heir in names.items())
    return names if adds_only_blocks and is_as_wide else None


def turning(old_mean: Array, new_mean: Array) -> Callable[[Convolution], Convolution]:
    """What mirrors a layer's filters and gives them quarter turns, to suit the new mean shape.

    A network sees its object as its model's mean shape lies. Each training set has a mean of its
    own, which may be of the other hand, or point down. Both means are complex.
    """

    def match(way: tuple[bool, int]) -> float:
        mirrored, quarters = way
        moved = (-old_mean.conj() if mirrored else old_mean) * 1j**quarters
        return float((moved.conj() @ new_mean).real)

    mirrored, quarters = max(product((False, True), range(4)), key=match)

    def turned(layer: Convolution) -> Convolution:
        filters = layer.weights[:, :, ::-1] if mirrored else layer.weights
        return replace(layer, weights=np.rot90(filters, quarters, axes=(2, 1)))

    return turned


def _roles(graph: Graph) -> list[tuple[str, tuple[int, ...]]]:
    """Each map's name, with the size of its cells and the window and stride that make it."""
    sizes = map_sizes(graph)
    roles = []
    for one in graph:
        reading = (one.window, one.stride) if isinstance(one, Layer) else ()
        roles.append((one.output, (sizes[one.output][0], *reading)))
    return roles
