"""What the photographs lack, painted on: shut eyes, open mouths, beards, make-up and dark skin.

Each function changes a picture of floats in place. Lengths are in pixels of the standard frame.
The ranges only aim at variety; none is finely tuned.
"""

import numpy as np

from recipes.arrays import Array
from recipes.face import landmarks as marks
from recipes.face.painting import areas, mottle, paint, shade, strokes, tone_at

_CHEEKS = ([118, 119, 100, 101, 47], [347, 348, 329, 330, 277])  # vertices under each eye
_UNDER_BROWS = ([224, 223, 222, 28, 27], [444, 443, 442, 258, 257])
_BEARD_TOPS = (  # each from the picture's right to its left, over the upper lip
    [323, 411, 426, 327, 2, 98, 206, 187, 93],
    [365, 432, 426, 327, 2, 98, 206, 212, 136],
)
_MOUSTACHE = [57, 92, 165, 97, 2, 326, 391, 322, 287, 269, 0, 39]
_LIPS = [*marks.UPPER_LIP, *marks.LOWER_LIP[::-1]]
_MOUTH = [*marks.UPPER_INNER_LIP, *marks.LOWER_INNER_LIP[::-1]]
_EYES = [
    [*upper, *lower[::-1]] for upper, lower in zip(marks.UPPER_LIDS, marks.LOWER_LIDS, strict=True)
]
_ARCH = np.sin(np.linspace(0, np.pi, len(marks.UPPER_LIDS[0])))[:, None] ** 0.7
_DOWN = np.array([0, 1, 0])
_SHUT_GAP = 0.06  # of the open eye's height, which a shut eye keeps between its lids' points
_LASHES = 14  # on a lid


def lower_lids(
    image: Array, mesh: Array, amounts: tuple[float, float], rng: np.random.Generator
) -> None:
    """Lowers each upper lid, in the mesh too, by a share of the way to shut."""
    gloss, crease, darkness = rng.uniform(0.8, 1.15), rng.uniform(0.7, 1), rng.uniform(0.08, 0.45)
    cleared, rise, lash_length = rng.uniform(2.5, 5), rng.uniform(0, 0.3), rng.uniform(1, 4)
    for side, amount in enumerate(amounts):
        if amount == 0:
            continue
        upper_lid, lower_lid = list(marks.UPPER_LIDS[side]), list(marks.LOWER_LIDS[side])
        upper, lower = mesh[upper_lid], mesh[lower_lid]
        bottom = lower + rise * amount**2 * (upper - lower)
        edge = upper + amount * (1 - _SHUT_GAP) * (bottom - upper)
        mesh[upper_lid], mesh[lower_lid] = edge, bottom

        skin = (tone_at(image, mesh[_CHEEKS[side]]) + tone_at(image, mesh[_UNDER_BROWS[side]])) / 2
        if amount == 1:
            paint(image, areas(image, [np.vstack([edge, lower[::-1] + _DOWN])], 0.6), 0.85 * skin)
        # The new lid hides the old lashes too, and is in shadow towards its corners.
        top = upper - cleared * (0.3 + 0.7 * _ARCH) * _DOWN
        tones = skin * (0.82 + 0.03 * mottle(image, 3, rng))
        paint(image, areas(image, [np.vstack([top, edge[::-1]])], 0.8), tones)
        shade(image, strokes(image, [(top + edge)[3:-3] / 2], 3, 2), 1.25 * gloss)
        shade(image, strokes(image, [top + rng.uniform(0, 2) * _DOWN], 1, 0.9), crease)
        _lashes(image, edge, lash_length * amount**2, darkness * skin, rng)


def _lashes(
    image: Array, edge: Array, length: float, tone: float, rng: np.random.Generator
) -> None:
    """Seen from the front, they hang down from a lid that is shut."""
    fringe = np.vstack([edge - 0.4 * _DOWN, (edge + 0.5 * length * _ARCH * _DOWN)[::-1]])
    places = rng.uniform(0, len(edge) - 2, _LASHES)
    roots = np.column_stack([np.interp(places, range(len(edge)), edge[:, axis]) for axis in (0, 1)])
    outwards = (edge[0] - edge[-1])[:2] / np.linalg.norm(edge[0] - edge[-1])
    tips = roots + length * ((0, 1) + rng.uniform(0, 0.8, (_LASHES, 1)) * outwards)
    paint(image, 0.4 * strokes(image, np.stack([roots, tips], axis=1), 1, 0.5), tone)
    paint(image, rng.uniform(0.8, 1) * areas(image, [fringe], 0.6), tone)


def fill_mouth(image: Array, mesh: Array, rng: np.random.Generator) -> None:
    """Paints teeth, a tongue and darkness between lips that have been parted."""
    upper, lower = mesh[list(marks.UPPER_INNER_LIP)], mesh[list(marks.LOWER_INNER_LIP)]
    skin = tone_at(image, mesh[_CHEEKS[0] + _CHEEKS[1]])
    gap = lower[5] - upper[5]
    down = gap / np.linalg.norm(gap)
    inside = np.full_like(image, skin * rng.uniform(0.03, 0.3))
    tongue = np.vstack([lower[1:-1], lower[-3:1:-1] - rng.uniform(0.1, 0.7) * gap])
    paint(inside, areas(image, [tongue], 1.5), skin * rng.uniform(0.2, 0.8))
    enamel = min(240, skin * rng.uniform(0.7, 1.4)) * (1 + 0.1 * mottle(image, 2.5, rng))
    for lip, inwards, length in ((lower, -1, rng.uniform(-3, 4)), (upper, 1, rng.uniform(-1.5, 6))):
        if length > 0:
            biting_edge = lip[-2:0:-1] + inwards * length * _ARCH * down
            paint(inside, areas(image, [np.vstack([lip[1:-1], biting_edge])], 0.6), enamel)
    shade(inside, strokes(image, [upper, lower], 1, 0.8), 0.5)
    paint(image, areas(image, [mesh[_MOUTH]], 0.6), inside)


def darken_skin(image: Array, mesh: Array, rng: np.random.Generator) -> None:
    """The eyes, the teeth and the highlights keep their brightness, as they do in life."""
    bright = areas(image, [mesh[outline] for outline in (*_EYES, _MOUTH)], 0.7)
    skin = tone_at(image, mesh[_CHEEKS[0] + _CHEEKS[1]]) + 1
    darker = rng.uniform(0.35, 0.7) * image + rng.uniform(0, 0.9) * np.maximum(image - skin, 0)
    paint(image, 1 - rng.uniform(0.5, 0.9) * bright, darker)


def make_up(image: Array, mesh: Array, rng: np.random.Generator) -> None:
    """Darker brows, lined eyes, and lipstick, each to a random degree."""
    brows = [mesh[list(outline)] for outline in marks.BROW_OUTLINES]
    thinness = rng.uniform(0.1, 0.35)
    thinned = [brow + thinness * (brow[::-1] - brow) for brow in brows]
    shade(image, areas(image, thinned, 0.9), rng.uniform(0.45, 1))
    eyes = areas(image, [mesh[eye] for eye in _EYES], 0.5)
    lids = [mesh[list(lid)] - _DOWN for lid in marks.UPPER_LIDS]
    if rng.random() < 0.5:
        lids += [mesh[list(lid)] + _DOWN for lid in marks.LOWER_LIDS]
    shade(image, strokes(image, lids, 2, rng.uniform(0.5, 2)) * (1 - eyes), rng.uniform(0.15, 0.8))
    shade(image, eyes, rng.uniform(1, 1.3))
    lips = areas(image, [mesh[_LIPS]], 0.7) * (1 - areas(image, [mesh[_MOUTH]], 0.5))
    shade(image, lips, rng.uniform(0.5, 1.1))


def grow_beard(image: Array, mesh: Array, rng: np.random.Generator) -> None:
    """A moustache, a goatee or a full beard, from stubble to thick, and from black to white."""
    outlines = [mesh[_MOUSTACHE]]
    style = rng.integers(len(_BEARD_TOPS) + 1)
    if style < len(_BEARD_TOPS):
        top = _BEARD_TOPS[style]
        jaw = marks.OUTLINE[marks.OUTLINE.index(top[-1]) : marks.OUTLINE.index(top[0]) + 1]
        outlines.append(np.vstack([mesh[list(jaw)] + rng.uniform(0, 7) * _DOWN, mesh[top]]))
    cover = areas(image, outlines, rng.uniform(1, 3)) * (1 - areas(image, [mesh[_LIPS]], 1.2))
    gain = rng.uniform(0.1, 0.6) if rng.random() < 0.8 else rng.uniform(0.9, 1.3)
    hair = gain * tone_at(image, mesh[_CHEEKS[0]]) * (1 + 0.25 * mottle(image, 1.6, rng))
    paint(image, rng.uniform(0.4, 0.95) * cover, hair)
