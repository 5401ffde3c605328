"""Things before a face: glasses, hair, hands and the like.

Each function paints on a picture of floats in place, and returns the cover of what it hides.
The ranges only aim at variety; none is finely tuned.
"""

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.face import landmarks as marks
from recipes.face.painting import areas, grey_of, mottle, paint, shade, strokes, tone_at
from recipes.face.template import Placement

_CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 25))
_LENS_STANDOFF = 2.3  # centimetres before the eye
_DARK_GLASSES_SHARE = 0.35
_STRANDS = 90
_HAND_SIDE_RANGE = (1.6, 2.6)  # over the face's size; the hand spans half of its render's side
_HAND_DEGREES = 45  # a deviation


def glasses(image: Array, mesh: Array, placement: Placement, rng: np.random.Generator) -> Array:
    """Spectacles or sunglasses. They are shaped in the head's frame, so they turn with it."""
    points = marks.fixed_points(placement.undo(mesh))
    half_width, half_height = rng.uniform(2.3, 2.9), rng.uniform(1.2, 2.3)
    squareness, drop = rng.uniform(0.45, 1), rng.uniform(0.1, 0.7)
    x, y = (np.sign(part) * abs(part) ** squareness for part in (_CIRCLE.real, _CIRCLE.imag))
    lenses, hinges, arms = [], [], []
    for eye, outwards, temple in zip(marks.EYES, (-1, 1), points[[0, 16]], strict=True):
        centre = points[eye].mean(axis=0) + np.array([0.2 * outwards, drop, -_LENS_STANDOFF])
        lens = centre + np.column_stack([outwards * half_width * x, half_height * y, 0.5 * x])
        lenses.append(placement.apply(lens))
        hinges.append(lens[13])
        # The far arm is behind the head.
        if outwards * placement.turn.apply([1, 0, 0])[2] < 0.1:
            arms.append(placement.apply(np.array([lens[-2], temple + np.array([0, -1.5, 2])])))
    glass = areas(image, lenses)
    is_dark = rng.random() < _DARK_GLASSES_SHARE
    opacity = rng.uniform(0.6, 1) if is_dark else rng.uniform(0, 0.25)
    gleam = rng.uniform(0, 45) * np.maximum(mottle(image, rng.uniform(5, 20), rng), 0)
    paint(image, opacity * glass, rng.uniform(0, 40 if is_dark else 200) + gleam)
    frame = [*lenses, *arms, placement.apply(np.array(hinges))]
    tone = rng.uniform(0, 60) if rng.random() < 0.75 else rng.uniform(60, 230)
    paint(image, rng.uniform(0.6, 1) * strokes(image, frame, int(rng.integers(1, 4)), 0.5), tone)
    return np.asarray(opacity**2 * glass)


def hair(image: Array, mesh: Array, rng: np.random.Generator) -> Array:
    """A fringe over the forehead, or locks down one or both sides of the face."""
    outline = mesh[list(marks.OUTLINE), :2]
    crown, chin = mesh[10, :2], mesh[152, :2]
    down = chin - crown
    right = mesh[454, :2] - mesh[234, :2]
    steps = np.linspace(0, 1, 8)[:, None, None]
    if rng.random() < 0.5:
        across = rng.uniform(-0.5, 0.5, (_STRANDS, 1))
        lengths = rng.uniform(0.3, 0.48) + rng.normal(0, 0.2) * across
        lengths += rng.normal(0, 0.025, across.shape)
        sweep = across * (0.6 + 0.5 * steps) + rng.normal(0, 0.12) * steps**2
        strands = crown + sweep * right + (lengths * steps - 0.2 + 0.3 * across**2) * down
    else:
        sides = rng.choice([[-1], [1], [-1, 1]][rng.integers(3)], (_STRANDS, 1))
        reach = sides * (rng.uniform(0.33, 0.5) + rng.uniform(0, 0.3, sides.shape))
        centre = outline.mean(axis=0) - 0.68 * down
        sweep = reach * np.sin(np.minimum(0.15 + 3.2 * steps, 1.57 + 0.4 * steps))
        strands = centre + sweep * right + rng.uniform(0.9, 1.4, sides.shape) * steps**1.5 * down
    lines = list(strands.transpose(1, 0, 2))
    tone = rng.uniform(5, 60) if rng.random() < 0.65 else rng.uniform(60, 200)
    cover = strokes(image, lines, int(rng.integers(1, 4)), 0.7)
    paint(image, cover, tone * (1 + 0.2 * mottle(image, 25, rng)))
    shade(image, strokes(image, lines[::5], 1, 0.6), rng.uniform(1.1, 1.7))
    return cover


def hand(image: Array, points: Array, drawn: Array, rng: np.random.Generator) -> Array:
    """A BGRA render of a hand, in the face's own tone. It reaches in from below or from a side."""
    size = float(np.ptp(points, axis=0).max())
    zoom = size * rng.uniform(*_HAND_SIDE_RANGE) / len(drawn)
    middle = len(drawn) / 2
    move = cv2.getRotationMatrix2D((middle, middle), rng.normal(0, _HAND_DEGREES), zoom)
    move[:, 2] += rng.choice(points) + size * rng.normal((0, 0.3), 0.15) - middle
    moved = cv2.warpAffine(drawn[:, :: rng.choice([-1, 1])], move, image.shape[::-1])
    grey, cover = grey_of(moved[..., :3]), moved[..., 3] / np.float32(255)
    tone = tone_at(image, points[27:36]) * rng.uniform(0.7, 1.3)
    shade(image, cv2.blur(cover, (15, 15)), rng.uniform(0.5, 1))
    image += tone * (1 + cover.sum()) / (1 + grey.sum()) * grey - cover * image
    return np.asarray(cover)


def thing(image: Array, points: Array, texture: Array, rng: np.random.Generator) -> Array:
    """An oval, a box or a bar over some point, which is plain or cut from `texture`."""
    size = float(np.ptp(points, axis=0).max())
    half_sides = size * rng.uniform(0.07, 0.38, 2)
    outline = _CIRCLE if rng.random() < 0.6 else np.array([1 + 1j, 1 - 1j, -1 - 1j, -1 + 1j]) * 0.8
    outline = half_sides[0] * outline.real + 1j * half_sides[1] * outline.imag
    outline = outline * np.exp(1j * rng.uniform(0, np.pi))
    centre = rng.choice(points) + rng.normal(0, 0.06 * size, 2)
    cover = areas(image, [centre + np.column_stack([outline.real, outline.imag])], 0.7)
    plain = rng.uniform(0, 255) * (1 + 0.08 * mottle(image, 30, rng))
    paint(image, cover, texture if rng.random() < 0.65 else plain)
    return cover


def mask(image: Array, points: Array, rng: np.random.Generator) -> Array:
    """A mask or a scarf, from the nose or just under it to below the chin."""
    top = int(rng.integers(1, 4))
    nose = points[(28, 29, 33)[top - 1]]
    jaw = points[top : marks.JAW.stop - top]
    outline = np.vstack([jaw + rng.uniform(0, 0.3) * (jaw - nose), nose])
    cover = areas(image, [outline], 0.7)
    paint(image, cover, rng.uniform(10, 240) * (1 + 0.08 * mottle(image, rng.uniform(4, 30), rng)))
    return cover


def hat(image: Array, mesh: Array, texture: Array, rng: np.random.Generator) -> Array:
    """A cap that comes down to the brows or near them, and shades what is under it."""
    down, right = mesh[152, :2] - mesh[10, :2], mesh[454, :2] - mesh[234, :2]
    centre = mesh[10, :2] + rng.uniform(-0.25, -0.08) * down
    outline = centre + np.outer(rng.uniform(0.6, 0.9) * _CIRCLE.real, right)
    outline += np.outer(0.3 * _CIRCLE.imag, down)
    shadow = areas(image, [outline + rng.uniform(0.03, 0.3) * down], rng.uniform(1, 4))
    shade(image, shadow, rng.uniform(0.3, 0.8))
    cover = areas(image, [outline], 0.7)
    paint(image, cover, rng.uniform(0, 180) + rng.uniform(0, 0.4) * texture)
    return cover
