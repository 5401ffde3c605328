"""What the page's scatter of specimens is drawn from."""

import base64
from contextlib import suppress
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore.data.dataset import Dataset
from pdmcore.errors import Error
from pdmcore.reports import shape_plots
from pdmcore.shape.model import ShapeModel

_MODES = 4  # that can be chosen for an axis
_MOST_SPECIMENS = 2000  # evenly spread over a larger set
_MOST_PICTURES = 500  # With more specimens than this, each shows its shape alone.
_SIDE = 240  # pixels, of a specimen's drawing
_MARGIN = 0.15  # round it, as a share of its size


def specimens(data: Dataset) -> dict[str, Any] | None:
    """Each sample's scores, group and drawing. None if the shapes vary in fewer than two ways."""
    model = ShapeModel.train(data, variance=1.0, held_out=False)
    if model.n_modes < 2:
        return None
    shown = np.unique(np.linspace(0, len(data) - 1, _MOST_SPECIMENS).round().astype(int))
    scores = model.decompose(data.shapes[shown])[0][:, :_MODES]
    groups = [""] * len(data) if data.groups is None else list(map(str, data.groups))
    with_pictures = len(shown) <= _MOST_PICTURES and data.shapes.shape[2] == 2
    return {
        "side": _SIDE,
        "shares": np.diff(model.compactness)[:_MODES].round(3).tolist(),
        "paths": shape_plots.paths(data.contours, *model.mean.shape),
        "total": len(data),
        "specimens": [
            {"name": data.names[at], "group": groups[at], "scores": own.round(5).tolist()}
            | _drawing(data, at, with_pictures)
            for at, own in zip(shown.tolist(), scores, strict=True)
        ],
    }


def _drawing(data: Dataset, index: int, with_picture: bool) -> dict[str, Any]:
    """Its points in a square, with None for a missing one, and that square of its picture."""
    points = shape_plots.flatten(data.shapes[[index]], y_up=data.y_up)[0]
    low, high = np.reshape(bounding_box(points), (2, 2))
    zoom = _SIDE / ((1 + 2 * _MARGIN) * (high - low).max() or 1)
    shift = _SIDE / 2 - zoom * (low + high) / 2
    placed = (points * zoom + shift).round(1).tolist()
    drawing: dict[str, Any] = {"points": [None if np.isnan(x) else (x, y) for x, y in placed]}
    if with_picture and data.has_image(index):
        with suppress(Error):  # The study itself needs no pictures.
            drawing["picture"] = _data_url(data.image(index), zoom, shift)
    return drawing


def _data_url(image: Array, zoom: float, shift: Array) -> str:
    from pdmcore._base.opencv import cv2

    reduction = min(zoom, 1)
    small = cv2.resize(image, None, fx=reduction, fy=reduction, interpolation=cv2.INTER_AREA)
    gain = zoom / reduction
    matrix = np.column_stack([gain * np.eye(2), shift + (gain - zoom - 1) / 2])
    square = cv2.warpAffine(small, matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)
    jpeg = cv2.imencode(".jpg", square)[1].tobytes()
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()
