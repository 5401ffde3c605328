"""Shapes drawn over images, with OpenCV.

`canvas` makes a copy of an image, and `draw_shape` draws on that copy.
"""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.opencv import cv2
from pdmcore.data.contour import Contour
from pdmcore.images import as_pixels

__all__ = ["PALETTE", "canvas", "contact_sheet", "draw_shape"]

PALETTE = (
    (90, 255, 60),
    (255, 200, 40),
    (40, 200, 255),
    (255, 100, 255),
    (255, 255, 255),
    (120, 120, 255),
)
"""BGR colours that stand out on photos, one for each object."""

_SHIFT = 4  # OpenCV draws at sub-pixel positions given with this many fractional bits
_DARK = (20, 20, 20)

# Sizes in pixels, chosen by eye.
_SIZE_PER_LINE_WIDTH = 350  # lines thicken by a pixel for each such length of the shape
_SIZE_PER_DOT_RADIUS = 130
_LEAST_DOT_RADIUS = 1.2
_DOT_RIM = 0.8  # a dark rim keeps a dot visible on its own colour
_RING_GROWTH = 3.0  # a hidden point's ring is wider than a dot, so that its middle stays open
_FARTHEST = 1e6  # a coordinate beyond this would overflow once shifted


def canvas(image: ImageLike) -> Array:
    """A copy of an image to draw on: BGR, uint8, (H, W, 3)."""
    pixels = as_pixels(image)
    return np.dstack([pixels] * 3) if pixels.ndim == 2 else np.array(pixels[..., :3], order="C")


def draw_shape(
    image: Array,
    points: ArrayLike,
    contours: Iterable[Contour] = (),
    *,
    colour: tuple[int, int, int] = PALETTE[0],
    label: str | None = None,
    visible: ArrayLike | None = None,
) -> None:
    """Draws a shape's points and contours in place. Lines and dots grow with the shape's size.

    Args:
        image: a BGR uint8 picture, as `canvas` gives.
        points: (points, 2) in pixels. NaN points are left out.
        contours: the curves to draw through the points, such as `model.contours`.
        colour: as (blue, green, red).
        label: text to write above the shape.
        visible: (points,) booleans or chances, such as `fit.visibility`. A point that is False or
            under a half is drawn as a hollow ring.
    """
    shape = np.asarray(points, float)
    known = np.isfinite(shape).all(axis=1)
    if not known.any():
        return
    fine = np.rint(np.clip(np.nan_to_num(shape), -_FARTHEST, _FARTHEST) * 2**_SHIFT).astype(
        np.int32
    )
    size = min(float(np.ptp(shape[known], axis=0).max()), max(image.shape))
    weight = max(1, round(size / _SIZE_PER_LINE_WIDTH))
    for contour in contours:
        curve = fine[[point for point in contour.points if known[point]]]
        cv2.polylines(image, [curve], contour.closed, colour, weight, cv2.LINE_AA, _SHIFT)
    radius = max(_LEAST_DOT_RADIUS, size / _SIZE_PER_DOT_RADIUS)
    shown = known if visible is None else known & (np.asarray(visible) >= 0.5)
    _draw_circles(image, fine[shown], radius + _DOT_RIM, _DARK, cv2.FILLED)
    _draw_circles(image, fine[shown], radius, colour, cv2.FILLED)
    hidden = fine[known & ~shown]
    _draw_circles(image, hidden, radius + _RING_GROWTH, _DARK, weight + 1)
    _draw_circles(image, hidden, radius + _RING_GROWTH, colour, weight)
    if label:
        left, top = (fine[known].min(axis=0) >> _SHIFT).tolist()
        _draw_label(image, label, (left, top), colour, weight)


def printable(text: str) -> str:
    """Text that OpenCV can draw. It crashes on a file name that is not valid Unicode."""
    return text.encode(errors="replace").decode()


def _draw_circles(
    image: Array, centres: Array, radius: float, colour: tuple[int, int, int], thickness: int
) -> None:
    for x, y in centres.tolist():
        cv2.circle(image, (x, y), round(radius * 2**_SHIFT), colour, thickness, cv2.LINE_AA, _SHIFT)


def _draw_label(
    image: Array, label: str, corner: tuple[int, int], colour: tuple[int, int, int], weight: int
) -> None:
    """Writes above `corner` on a dark strip, moved as needed to stay in the picture."""
    label = printable(label)
    font = cv2.FONT_HERSHEY_SIMPLEX
    scale = 0.45 * weight
    (width, height), descent = cv2.getTextSize(label, font, scale, weight)
    left, top = corner
    x = max(2, min(left, image.shape[1] - width - 2))
    y = min(max(top - 8, height + 3), image.shape[0] - descent)
    cv2.rectangle(image, (x - 2, y - height - 2), (x + width + 2, y + descent), _DARK, -1)
    cv2.putText(image, label, (x, y), font, scale, colour, weight, cv2.LINE_AA)


def contact_sheet(
    pictures: Sequence[ImageLike], *, columns: int | None = None, cell: int = 240
) -> Array:
    """One BGR picture of all the `pictures` in a grid.

    Args:
        columns: by default, enough for a square grid.
        cell: the longer side to which each picture is scaled, in pixels.
    """
    small = []
    for picture in map(canvas, pictures):
        factor = cell / max(picture.shape[:2])
        size = [max(1, round(side * factor)) for side in picture.shape[1::-1]]
        small.append(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    columns = columns or max(1, math.ceil(math.sqrt(len(small))))
    height, width = (max((one.shape[axis] for one in small), default=cell) + 2 for axis in (0, 1))
    rows = max(1, math.ceil(len(small) / columns))
    sheet = np.full((rows * height, columns * width, 3), 32, np.uint8)
    for index, picture in enumerate(small):
        top = index // columns * height + (height - picture.shape[0]) // 2
        left = index % columns * width + (width - picture.shape[1]) // 2
        sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return sheet
