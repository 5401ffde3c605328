"""The boxes that fits start from."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdmcore.arrays import Array
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.shape.splits import generator


def bounding_box(points: ArrayLike) -> Array:
    """(..., 4): left, top, right and bottom of (..., points, 2), without the missing points."""
    return np.concatenate([np.fmin.reduce(points, axis=-2), np.fmax.reduce(points, axis=-2)], -1)


def start_boxes(
    points: ArrayLike, *, starts: int = 3, shift: float = 0.08, scale: float = 0.1, seed: int = 0
) -> Array:
    """(..., starts, 4): boxes such as a detector might give for (..., points, 2).

    Each is the bounding box, moved by up to `shift` of its width and of its height and resized by
    up to `scale`, uniformly at random.
    """
    if starts < 1:
        raise InputError(f"starts must be 1 or more, not {starts}")
    box = bounding_box(points)[..., None, :]
    centre, size = (box[..., :2] + box[..., 2:]) / 2, box[..., 2:] - box[..., :2]
    draws = generator(seed).uniform(-1, 1, (*box.shape[:-2], starts, 3))
    centre, half = centre + shift * draws[..., :2] * size, size / 2 * (1 + scale * draws[..., 2:])
    return np.concatenate([centre - half, centre + half], axis=-1)


def boxes_by_sample(data: Dataset, boxes: Any, starts: int, seed: int) -> list[Array]:
    """Each sample's boxes as (m, 4), from any form that `evaluate` takes; m may be 0."""
    if boxes is None:
        return list(start_boxes(data.shapes, starts=starts, seed=seed))
    if isinstance(boxes, Mapping):
        keys = [
            name if name in boxes else image
            for name, image in zip(data.names, data.image_names, strict=True)
        ]
        used = [key for key in keys if key in boxes]
        if unknown := sorted(set(boxes) - set(used), key=str):
            raise InputError(f"there are boxes for {unknown[0]!r}, but no sample of that name")
        if len(used) > len(boxes):
            shared = next(key for key in used if used.count(key) > 1)
            raise InputError(f"several samples are called {shared!r}: give the boxes as a list")
        boxes = [boxes.get(key, ()) for key in keys]
    if len(boxes) != len(data):
        raise InputError(f"there are {len(boxes)} entries of boxes for {len(data)} samples")
    checked = [_checked(some, data.describe(index)) for index, some in enumerate(boxes)]
    if not any(len(some) for some in checked):
        raise InputError("there are no boxes to start from")
    return checked


def _checked(boxes: Any, name: str) -> Array:
    problem = f"the boxes of {name} must each be four numbers: left, top, right, bottom"
    try:
        array = np.array(boxes, dtype=float, ndmin=2)
    except (TypeError, ValueError) as error:
        raise InputError(problem) from error
    if array.size and (array.shape[1:] != (4,) or not np.isfinite(array).all()):
        raise InputError(problem)
    array = array.reshape(-1, 4)
    if (array[:, 2:] <= array[:, :2]).any():
        raise InputError(f"a box of {name} is empty or inverted: give left, top, right, bottom")
    return array
