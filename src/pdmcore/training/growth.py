"""Which layers of a larger network take the weights of a smaller one.

A network can grow by more channels in a layer, and by more residual blocks at a level.
"""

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


def _roles(graph: Graph) -> list[tuple[str, tuple[int, ...]]]:
    """Each map's name, with the size of its cells and the window and stride that make it."""
    sizes = map_sizes(graph)
    roles = []
    for one in graph:
        reading = (one.window, one.stride) if isinstance(one, Layer) else ()
        roles.append((one.output, (sizes[one.output][0], *reading)))
    return roles
