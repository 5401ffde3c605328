"""Shapes drawn over images."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.contour import Contour
from pdmcore.images import as_pixels
from pdmcore.opencv import cv2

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


def canvas(image: Any) -> Array:
    """A copy of an image to draw on: BGR, uint8, (H, W, 3)."""
    pixels = as_pixels(image)
    return np.dstack([pixels] * 3) if pixels.ndim == 2 else np.array(pixels[..., :3], order="C")


def draw_shape(
    image: Array,
    points: Any,
    contours: Iterable[Contour] = (),
    *,
    colour: tuple[int, int, int] = PALETTE[0],
    label: str | None = None,
) -> None:
    """Draws (points, 2) and their contours in place on a canvas. NaN points are left out."""
    shape = np.asarray(points, float)
    known = np.isfinite(shape).all(axis=1)
    if not known.any():
        return
    fine = np.rint(np.clip(np.nan_to_num(shape), -1e6, 1e6) * 2**_SHIFT).astype(np.int32)
    size = min(float(np.ptp(shape[known], axis=0).max()), max(image.shape))
    weight = max(1, round(size / 350))
    for contour in contours:
        curve = fine[[point for point in contour.points if known[point]]]
        cv2.polylines(image, [curve], contour.closed, colour, weight, cv2.LINE_AA, _SHIFT)
    radius = max(1.2, size / 130)
    for grow, fill in ((0.8, _DARK), (0, colour)):
        for x, y in fine[known].tolist():
            cv2.circle(
                image, (x, y), round((radius + grow) * 2**_SHIFT), fill, -1, cv2.LINE_AA, _SHIFT
            )
    if label:
        left, top = (fine[known].min(axis=0) >> _SHIFT).tolist()
        scale = 0.45 * weight
        (width, height), drop = cv2.getTextSize(label, cv2.FONT_HERSHEY_SIMPLEX, scale, weight)
        x = max(2, min(left, image.shape[1] - width - 2))
        y = min(max(top - 8, height + 3), image.shape[0] - drop)
        cv2.rectangle(image, (x - 2, y - height - 2), (x + width + 2, y + drop), _DARK, -1)
        cv2.putText(
            image, label, (x, y), cv2.FONT_HERSHEY_SIMPLEX, scale, colour, weight, cv2.LINE_AA
        )


def contact_sheet(pictures: Sequence[Any], *, columns: int | None = None, cell: int = 240) -> Array:
    """The pictures in a grid, each reduced to a longer side of `cell` pixels."""
    small = []
    for picture in map(canvas, pictures):
        factor = cell / max(picture.shape[:2])
        size = [max(1, round(side * factor)) for side in picture.shape[1::-1]]
        small.append(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
    columns = columns or max(1, math.ceil(math.sqrt(len(small))))
    height, width = (max((one.shape[axis] for one in small), default=cell) + 2 for axis in (0, 1))
    sheet = np.full((max(1, -(-len(small) // columns)) * height, columns * width, 3), 32, np.uint8)
    for index, picture in enumerate(small):
        top = index // columns * height + (height - picture.shape[0]) // 2
        left = index % columns * width + (width - picture.shape[1]) // 2
        sheet[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return sheet
