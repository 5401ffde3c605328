"""The 68 points of the iBUG scheme, as places on the teacher's mesh.

The places follow the scheme's definition, and ICT-FaceKit's own 68 vertices. No labelled set had a
part in them.
"""

import numpy as np
from scipy.spatial import Delaunay

from recipes.arrays import Array

JAW = slice(0, 17)
BROWS = (slice(17, 22), slice(22, 27))
EYES = (slice(36, 42), slice(42, 48))
OUTER_LIPS = slice(48, 60)
INNER_LIPS = slice(60, 68)
CHIN = 8

# Vertices of the mesh. Each pair has the picture's left side first.
JAW_LINES = (
    (127, 234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152),
    (356, 454, 323, 361, 288, 397, 365, 379, 378, 400, 377, 152),
)
FOREHEAD = (389, 251, 284, 332, 297, 338, 10, 109, 67, 103, 54, 21, 162)
OUTLINE = (*JAW_LINES[0], *JAW_LINES[1][-2::-1], *FOREHEAD)
UPPER_LIDS = (
    (33, 246, 161, 160, 159, 158, 157, 173, 133),
    (263, 466, 388, 387, 386, 385, 384, 398, 362),
)
LOWER_LIDS = (
    (33, 7, 163, 144, 145, 153, 154, 155, 133),
    (263, 249, 390, 373, 374, 380, 381, 382, 362),
)
BROW_OUTLINES = (
    (70, 63, 105, 66, 107, 55, 65, 52, 53, 46),
    (300, 293, 334, 296, 336, 285, 295, 282, 283, 276),
)
UPPER_LIP = (61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291)
LOWER_LIP = (61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291)
UPPER_INNER_LIP = (78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308)
LOWER_INNER_LIP = (78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308)

# A brow's line lies this share of the way from its upper edge to its lower, from its outer end in.
_BROW_DEPTHS = np.array([0.35, 0.2, 0.2, 0.25, 0.5])
_BROW_PLACES = (0, 1.22, 2.3, 3.3, 4)  # of its five points along that line, counted in vertices
# Points 27 to 67. Each lies this share of the way from one vertex to another.
_FEATURES = (
    # The nose, in even steps from between the eyes to its tip, and then its base.
    *((168, 6, 0.5), (197, 197, 0), (195, 5, 0.7), (4, 4, 0)),
    *((98, 97, 0.45), (97, 164, 0.2), (2, 164, 0.35), (326, 164, 0.2), (327, 326, 0.45)),
    # The eyes: their corners, and the thirds of each lid.
    *((vertex, vertex, 0) for vertex in (33, 160, 158, 133, 153, 144)),
    *((vertex, vertex, 0) for vertex in (362, 385, 387, 263, 373, 380)),
    # The outer lips.
    *((61, 61, 0), (39, 40, 0.3), (37, 37, 0), (0, 0, 0), (267, 267, 0), (269, 270, 0.3)),
    *((291, 291, 0), (405, 321, 0.3), (314, 405, 0.15), (17, 17, 0)),
    *((84, 181, 0.15), (181, 91, 0.3)),
    # The inner lips, in line with the outer.
    *((78, 78, 0), (82, 81, 0.4), (13, 13, 0), (312, 311, 0.4)),
    *((308, 308, 0), (317, 402, 0.4), (14, 14, 0), (87, 178, 0.4)),
)
# Where the outline may lie when the head turns, in shares of the way from the jaw to the middle.
_SLIDES = np.linspace(0.002, 0.5, 14)


def fixed_points(mesh: Array) -> Array:
    """The 68 points (68, 3), with those of the jaw on the jaw whether it is in view or not."""
    return _with_jaw(mesh, [mesh[list(line)] for line in JAW_LINES])


class Labeller:
    """Places the 68 points as a person would: those of the jaw on the outline that is in view.

    `mean` is a mesh that faces the camera, with its middle at x = 0.
    """

    def __init__(self, mean: Array) -> None:
        places = np.repeat(mean[np.array(JAW_LINES), None, :2], len(_SLIDES), axis=2)
        places[..., 0] *= 1 - _SLIDES
        triangulation = Delaunay(mean[:, :2])
        triangles = triangulation.find_simplex(places, tol=0.05)
        to_shares = triangulation.transform[triangles]
        shares = np.einsum("...ij,...j", to_shares[..., :2, :], places - to_shares[..., 2, :])
        self._corners = triangulation.simplices[triangles]
        self._shares = np.concatenate([shares, 1 - shares.sum(axis=-1, keepdims=True)], axis=-1)

    def __call__(self, mesh: Array) -> Array:
        """The points (68, 2) of a mesh in a picture."""
        flat = mesh[:, :2]
        candidates = np.einsum("...k,...kj", self._shares, flat[self._corners])
        rightwards = flat[JAW_LINES[1][0]] - flat[JAW_LINES[0][0]]
        lines = []
        for own, outwards in zip(candidates, (-rightwards, rightwards), strict=True):
            lines.append(own[np.arange(len(own)), np.argmax(own @ outwards, axis=1)])
        return _with_jaw(flat, lines)


def eye_aspect_ratio(points: Array) -> float:
    """The eyes' height over their width (Soukupová and Čech, 2016)."""
    eyes = np.array([points[eye] for eye in EYES])
    heights = np.linalg.norm(eyes[:, [1, 2]] - eyes[:, [5, 4]], axis=-1).mean(axis=1)
    return float(np.mean(heights / np.linalg.norm(eyes[:, 0] - eyes[:, 3], axis=-1)))


def _with_jaw(mesh: Array, lines: list[Array]) -> Array:
    left, right = (_evenly(line, CHIN + 1) for line in lines)
    first, second, shares = np.transpose(_FEATURES)
    start, end = mesh[first.astype(int)], mesh[second.astype(int)]
    left_brow, right_brow = (_brow(mesh[list(outline)]) for outline in BROW_OUTLINES)
    features = start + shares[:, None] * (end - start)
    return np.vstack([left, right[-2::-1], left_brow, right_brow[::-1], features])


def _brow(outline: Array) -> Array:
    upper, lower = outline[:5], outline[:4:-1]
    line = upper + _BROW_DEPTHS[:, None] * (lower - upper)
    return np.column_stack([np.interp(_BROW_PLACES, range(5), column) for column in line.T])


def _evenly(line: Array, count: int) -> Array:
    """Points at equal steps along a line, as the camera sees it."""
    lengths = np.append(0, np.linalg.norm(np.diff(line[:, :2], axis=0), axis=1).cumsum())
    steps = np.linspace(0, lengths[-1], count)
    return np.column_stack([np.interp(steps, lengths, column) for column in line.T])
