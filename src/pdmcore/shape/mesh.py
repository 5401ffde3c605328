"""Triangles over a shape, and the pixels in them. Points are complex numbers, x + iy."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.data.contour import Contour

_ROUNDING = 1e-9  # relative; a place this far outside a triangle is on its edge
_CORNER_COORDINATES = (0, 1, 1j)  # u + iv at a triangle's three corners
_FLIPS_PER_PAIR = 10  # of the edges in a contour's way; far more than Sloan's method needs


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
    outlines = (contour for contour in contours if _is_outline(points, contour.points))
    outline = next(outlines, None)
    for contour in contours:
        edges = Contour(contour.points, closed=True) if contour == outline else contour
        for first, second in pairwise(edges.path):
            _force_edge(points, triangles, first, second)
    result = np.array([sorted(corners) for corners in triangles], np.int32)
    if outline is not None:
        result = result[_inside(points[result].mean(axis=1), points[list(outline.points)])]
    return np.asarray(result[_areas(points, result) > _ROUNDING * np.var(points)])


def locate(points: Array, triangles: Array, places: Array) -> tuple[Array, Array, Array]:
    """For each place, its triangle (−1 if none) and the u, v in p0 + u (p1 − p0) + v (p2 − p0)."""
    owner = np.full(len(places), -1)
    u, v = np.zeros((2, len(places)))
    order = np.argsort(places.imag, kind="stable")
    heights = places.imag[order]
    for index, corners in enumerate(points[triangles]):
        first, second = corners[1:] - corners[0]
        determinant = _cross(first, second)
        if determinant == 0:
            continue
        top, bottom = np.searchsorted(heights, (corners.imag.min(), corners.imag.max()))
        rows = order[top:bottom]
        offsets = places[rows] - corners[0]
        along = _cross(offsets, second) / determinant
        across = _cross(first, offsets) / determinant
        within = (along >= -_ROUNDING) & (across >= -_ROUNDING) & (along + across <= 1 + _ROUNDING)
        owner[rows[within]] = index
        u[rows[within]] = along[within]
        v[rows[within]] = across[within]
    return owner, u, v


def nearest_edge(
    points: Array, triangles: Array, places: Array
) -> tuple[Array, Array, Array, Array]:
    """As `locate`, for the nearest point of the mesh's border; and the offsets from those."""
    owner = np.zeros(len(places), int)
    coordinates = np.zeros(len(places), complex)
    offsets = np.full(len(places), np.inf, complex)
    for index, corners in enumerate(triangles):
        for a, b in ((0, 1), (1, 2), (2, 0)):
            if not _is_border(triangles, corners[a], corners[b]):
                continue
            start = points[corners[a]]
            edge = points[corners[b]] - start
            share = np.clip(((places - start) / edge).real, 0, 1)
            gap = places - start - share * edge
            nearer = abs(gap) < abs(offsets)
            owner[nearer] = index
            offsets[nearer] = gap[nearer]
            at_start, at_end = _CORNER_COORDINATES[a], _CORNER_COORDINATES[b]
            coordinates[nearer] = at_start + share[nearer] * (at_end - at_start)
    return owner, coordinates.real, coordinates.imag, offsets


def area(points: Array, triangles: Array) -> float:
    """The area that the triangles cover."""
    return float(_areas(points, triangles).sum())


def _areas(points: Array, triangles: Array) -> Array:
    first, second, third = points[triangles].T
    return np.asarray(abs(_cross(second - first, third - first)) / 2)


def _is_border(triangles: Array, first: int, second: int) -> bool:
    """Whether only one triangle has this edge."""
    has_edge = (triangles == first).any(axis=1) & (triangles == second).any(axis=1)
    return bool(np.count_nonzero(has_edge) == 1)


def _cross(first: Array, second: Array) -> Array:
    return np.asarray((np.conj(first) * second).imag)


def _crosses(a: Array, b: Array, c: Array, d: Array) -> Array:
    """Whether the segments ab and cd cross, away from their ends."""
    return np.asarray(
        (_cross(b - a, c - a) * _cross(b - a, d - a) < 0)
        & (_cross(d - c, a - c) * _cross(d - c, b - c) < 0)
    )


def _inside(places: Array, polygon: Array) -> Array:
    """Marks the places round which the polygon winds."""
    spokes = polygon - places[:, None]
    winding = np.angle(np.roll(spokes, 1, axis=1) * spokes.conj()).sum(axis=1)
    return np.asarray(abs(winding) > np.pi)


def _is_outline(points: Array, indices: tuple[int, ...]) -> bool:
    """Whether these points form a simple polygon round all the others."""
    polygon = points[list(indices)]
    after = np.roll(polygon, 1)
    tangled = _crosses(polygon[:, None], after[:, None], polygon, after)
    apart = np.subtract.outer(np.arange(len(polygon)), np.arange(len(polygon))) % len(polygon)
    share_no_corner = (apart > 1) & (apart < len(polygon) - 1)
    simple = not tangled[share_no_corner].any()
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
    for _ in range(_FLIPS_PER_PAIR * len(queue) ** 2):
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
    if queue:
        warn(
            f"the contour from point {first} to point {second} passes through other points, "
            "so the texture's triangles cross it"
        )
