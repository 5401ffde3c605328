"""Between contours and the graph of edges that some formats keep in their place."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from pdmcore.io.records import Chain


def edges_of(contours: Iterable[Chain]) -> list[tuple[int, int]]:
    """The pairs of neighbouring points."""
    edges: list[tuple[int, int]] = []
    for contour in contours:
        edges += pairwise(contour.points)
        if contour.closed:
            edges.append((contour.points[-1], contour.points[0]))
    return edges


def contours_of(edges: Iterable[Sequence[int]]) -> list[Chain] | None:
    """Cuts a graph into chains and loops, which end where three edges or more meet."""
    neighbours: dict[int, set[int]] = {}
    for first, second in edges:
        if first != second:
            neighbours.setdefault(first, set()).add(second)
            neighbours.setdefault(second, set()).add(first)
    ends = {point for point, others in neighbours.items() if len(others) != 2}
    contours = []
    # Once every chain has been walked from its end, what is left is plain loops.
    for start in [*sorted(ends), *sorted(set(neighbours) - ends)]:
        while neighbours[start]:
            contours.append(_take_chain(neighbours, start, ends))
    return sorted(contours) or None


def _take_chain(neighbours: dict[int, set[int]], start: int, ends: set[int]) -> Chain:
    """Walks from `start` to an end or back to itself, and removes those edges from the graph."""
    walk = [start]
    while len(walk) == 1 or (walk[-1] not in ends and walk[-1] != start):
        following = min(neighbours[walk[-1]])
        neighbours[walk[-1]].remove(following)
        neighbours[following].remove(walk[-1])
        walk.append(following)
    if walk[-1] == start:
        return Chain(tuple(walk[:-1]), closed=True)
    return Chain(tuple(walk))
