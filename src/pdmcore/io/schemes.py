"""Contours and mirror orders: from a graph, from names, and for the 68-point face."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from pdmcore.arrays import Array
from pdmcore.contour import Contour
from pdmcore.io.records import Scheme

_FACE_CURVES = ((0, 17), (17, 22), (22, 27), (27, 31), (31, 36))
_FACE_LOOPS = ((36, 42), (42, 48), (48, 60), (60, 68))
_FACE_MIRROR = (
    *range(16, -1, -1),
    *range(26, 16, -1),
    *range(27, 31),
    *range(35, 30, -1),
    *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),
    *(*range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65),
)
# The points on the image's left. In this scheme the line from each to its twin crosses the face.
_FACE_LEFT = [*range(8), *range(17, 22), 31, 32, *range(36, 42), 48, 49, 50, 58, 59, 60, 61, 67]
# The share of such lines that must run within 45° of the jaw's. All do in LFPW; other schemes of
# 68 points, such as MUCT's, have little more than half.
_FACE_CROSSING = 0.9


def known_scheme(shapes: Array) -> Scheme:
    """The iBUG face scheme if the shapes, (n, points, dims), follow it; else an empty one."""
    if shapes.shape[1:] != (68, 2):
        return Scheme()
    faces = shapes[:200, :, 0] + 1j * shapes[:200, :, 1]
    with np.errstate(all="ignore"):
        lines = (faces[:, _FACE_MIRROR] - faces)[:, _FACE_LEFT]
        turns = abs(np.angle(lines / lines[:, :1]))
    if (turns < np.pi / 4).sum() <= _FACE_CROSSING * np.isfinite(turns).sum():
        return Scheme()
    contours = [Contour(range(*ends), ends in _FACE_LOOPS) for ends in _FACE_CURVES + _FACE_LOOPS]
    return Scheme(contours, _FACE_MIRROR)


def edges_of(contours: Iterable[Contour]) -> list[tuple[int, int]]:
    """The pairs of neighbouring points."""
    return [
        edge
        for contour in contours
        for edge in pairwise(contour.points + contour.points[: contour.closed])
    ]


def contours_of(edges: Iterable[Sequence[int]]) -> list[Contour] | None:
    """Cuts a graph into chains and loops, which end where three edges or more meet."""
    neighbours: dict[int, set[int]] = {}
    for a, b in edges:
        if a != b:
            neighbours.setdefault(a, set()).add(b)
            neighbours.setdefault(b, set()).add(a)
    ends = {point for point, others in neighbours.items() if len(others) != 2}
    contours = []
    for start in sorted(neighbours, key=lambda point: (point not in ends, point)):
        for second in sorted(neighbours[start]):
            chain, following = [start], second
            while following in neighbours[chain[-1]]:
                neighbours[chain[-1]].remove(following)
                neighbours[following].remove(chain[-1])
                chain.append(following)
                if following not in ends:
                    following = min(neighbours[following], default=-1)
            if len(chain) > 1:
                closed = chain[0] == chain[-1]
                contours.append(Contour(chain[:-1] if closed else chain, closed))
    return sorted(contours, key=lambda contour: contour.points) or None


def mirror_of(names: Sequence[str]) -> tuple[int, ...] | None:
    """The order that exchanges left_eye with right_eye and so on, if every side has its twin."""
    other = {"left": "right", "right": "left", "l": "r", "r": "l"}
    side = re.compile(r"(?<![a-z])(?:left|right|[lr](?=[_ .-])|(?<=[_ .-])[lr]$)|(?:left|right)$")
    index = {name.lower(): at for at, name in enumerate(names)}
    twins = [side.sub(lambda match: other[match[0]], name) for name in index]
    if len(index) < len(names) or twins == list(index) or set(twins) != set(index):
        return None
    return tuple(index[twin] for twin in twins)
