"""Pictures for checking automatic labels."""

from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.labels import Stage
from pdmcore.autolabel.photo import View
from pdmcore.data.dataset import Dataset
from pdmcore.drawing import PALETTE, canvas, contact_sheet, draw_shape, printable

_CELL = 320  # pixels
_MARGIN = 1.35  # a cell shows this many times the longer side of its shape


def draw_stages(stages: Sequence[Stage]) -> Array:
    """One BGR picture of the `stages` that a labeller has recorded, each with its title."""
    return contact_sheet([_panel(stage) for stage in stages], columns=4, cell=_CELL)


def draw_samples(data: Dataset) -> Array:
    """One BGR picture of all the samples, each cut out, with its landmarks and its name."""
    cells = []
    for index, points in enumerate(data.shapes):
        step = _MARGIN * np.ptp(points, axis=0).max() / _CELL
        corner = (points.min(axis=0) + points.max(axis=0) - step * _CELL) / 2
        matrix = np.column_stack([step * np.eye(2), corner])
        view = View.of(canvas(data.image(index)), matrix, (_CELL, _CELL))
        draw_shape(view.pixels, view.from_photo(points), data.contours)
        cells.append(_titled(view.pixels, data.names[index]))
    return contact_sheet(cells, cell=_CELL)


def _panel(stage: Stage) -> Array:
    picture = stage.picture
    if picture.dtype != np.uint8:
        picture = (255 * (picture - picture.min()) / (np.ptp(picture) or 1)).astype(np.uint8)
    step = max(picture.shape[:2]) / _CELL
    width, height = (max(1, round(side / step)) for side in picture.shape[1::-1])
    matrix = np.column_stack([step * np.eye(2), np.full(2, (step - 1) / 2)])
    view = View.of(canvas(picture), matrix, (width, height))
    for curve in stage.curves:
        line = np.rint(16 * view.from_photo(curve)).astype(np.int32)
        cv2.polylines(view.pixels, [line], False, PALETTE[0], 1, cv2.LINE_AA, 4)
    if stage.dots is not None:
        draw_shape(view.pixels, view.from_photo(stage.dots), colour=PALETTE[1])
    return _titled(view.pixels, stage.title)


def _titled(picture: Array, title: str) -> Array:
    picture[:20] //= 3
    cv2.putText(
        picture,
        printable(title),
        (5, 14),
        cv2.FONT_HERSHEY_SIMPLEX,
        0.45,
        (255,) * 3,
        1,
        cv2.LINE_AA,
    )
    return picture
