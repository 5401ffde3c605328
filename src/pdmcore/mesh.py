"""Triangles over a shape, and the pixels in them. Points are complex numbers, x + iy."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pdmcore.arrays import Array
from pdmcore.contour import Contour


def triangulate(points: Array, contours: Sequence[Contour] = ()) -> Array:
    """(triangles, 3) point indices: Delaunay's, changed so that no triangle crosses a contour.

    If one contour goes round all the other points it is the object's outline, and the triangles
    outside it, such as those between fingers, are dropped.
    """
    from scipy.spatial import Delaunay

    # Joggling lets Qhull take collinear and coincident points.
    found = Delaunay(
        np.stack([points.real, points.imag], axis=1),
        qhull_options="QJ" if len(points) > 3 else "Qz",
    )
    triangles = [set(corners) for corners in found.simplices.tolist()]
    outline = next((c.points for c in contours if _is_outline(points, c.points)), None)
    for contour in contours:
        ring = contour.closed or contour.points == outline
        for first, second in pairwise(contour.points + contour.points[:ring]):
            _force_edge(points, triangles, first, second)
    result = np.array([sorted(corners) for corners in triangles], np.int32)
    if outline:
        result = result[_inside(points[result].mean(axis=1), points[list(outline)])]
    first, second, third = points[result].T
    areas = abs(_cross(second - first, third - first))
    return np.asarray(result[areas > 1e-9 * np.var(points)])


def locate(points: Array, triangles: Array, places: Array) -> tuple[Array, Array, Array]:
    """For each place, its triangle (−1 if none) and the u, v in p0 + u (p1 − p0) + v (p2 − p0)."""
    owner = np.full(len(places), -1)
    u, v = np.zeros((2, len(places)))
    order = np.argsort(places.imag, kind="stable")
    heights = places.imag[order]
    for index, corners in enumerate(points[triangles]):
        first, second = corners[1:] - corners[0]
        if (area := _cross(first, second)) == 0:
            continue
        rows = order[slice(*np.searchsorted(heights, (corners.imag.min(), corners.imag.max())))]
        offsets = places[rows] - corners[0]
        along, across = _cross(offsets, second) / area, _cross(first, offsets) / area
        within = (along >= -1e-9) & (across >= -1e-9) & (along + across <= 1 + 1e-9)
        owner[rows[within]], u[rows[within]], v[rows[within]] = index, along[within], across[within]
    return owner, u, v


def nearest_edge(
    points: Array, triangles: Array, places: Array
) -> tuple[Array, Array, Array, Array]:
    """As `locate`, for the nearest point of the mesh's border; and the offsets from those."""
    owner = np.zeros(len(places), int)
    coordinates = np.zeros(len(places), complex)
    offsets = np.full(len(places), np.inf, complex)
    uv = (0, 1, 1j)
    for index, corners in enumerate(triangles):
        for a, b in ((0, 1), (1, 2), (2, 0)):
            if (np.isin(triangles, corners[[a, b]]).sum(axis=1) == 2).sum() > 1:
                continue
            start, edge = points[corners[a]], points[corners[b]] - points[corners[a]]
            share = np.clip(((places - start) / edge).real, 0, 1)
            gap = places - start - share * edge
            nearer = abs(gap) < abs(offsets)
            owner[nearer], offsets[nearer] = index, gap[nearer]
            coordinates[nearer] = uv[a] + share[nearer] * (uv[b] - uv[a])
    return owner, coordinates.real, coordinates.imag, offsets


def area(points: Array, triangles: Array) -> float:
    """The area that the triangles cover."""
    first, second, third = points[triangles].T
    return float(abs(_cross(second - first, third - first)).sum() / 2)


def _cross(first: Array, second: Array) -> Array:
    return np.asarray((np.conj(first) * second).imag)


def _crosses(a: Array, b: Array, c: Array, d: Array) -> Array:
    """Whether the segments ab and cd cross, away from their ends."""
    return np.asarray(
        (_cross(b - a, c - a) * _cross(b - a, d - a) < 0)
        & (_cross(d - c, a - c) * _cross(d - c, b - c) < 0)
    )


def _inside(places: Array, polygon: Array) -> Array:
    spokes = polygon - places[:, None]
    return np.asarray(abs(np.angle(np.roll(spokes, 1, axis=1) * spokes.conj()).sum(axis=1)) > np.pi)


def _is_outline(points: Array, indices: tuple[int, ...]) -> bool:
    polygon = points[list(indices)]
    after = np.roll(polygon, 1)
    tangled = _crosses(polygon[:, None], after[:, None], polygon, after)
    apart = np.subtract.outer(np.arange(len(polygon)), np.arange(len(polygon))) % len(polygon)
    simple = not tangled[(apart > 1) & (apart < len(polygon) - 1)].any()
    return len(indices) > 2 and simple and bool(_inside(np.delete(points, indices), polygon).all())


def _force_edge(points: Array, triangles: list[set[int]], first: int, second: int) -> None:
    """Flips the edges that cross first–second until it is an edge itself (Sloan, 1993)."""
    if any({first, second} <= corners for corners in triangles):
        return

    def in_the_way(edge: frozenset[int]) -> bool:
        ends = points[[first, second, *edge]]
        return not edge & {first, second} and bool(_crosses(*ends))

    edges = {frozenset(corners - {corner}) for corners in triangles for corner in corners}
    queue = sorted(filter(in_the_way, edges), key=sorted)
    for _ in range(10 * len(queue) ** 2):  # contours that cross each other could go on for ever
        if not queue:
            return
        edge = queue.pop(0)
        pair = [corners for corners in triangles if edge <= corners]
        other = frozenset().union(*pair) - edge
        if len(other) == 2 and _crosses(*points[[*edge, *other]]):
            for corners, end in zip(pair, sorted(edge), strict=True):
                corners.clear()
                corners.update(other | {end})
            edge = other
        if in_the_way(edge):
            queue.append(edge)
