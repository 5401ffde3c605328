"""The boxes that fits start from."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_boxes
from pdmcore._base.checks import check_count
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError, InputTypeError
from pdmcore.shape.folds import generator
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.samples import as_points

StartBoxes = Mapping[str, ArrayLike] | Sequence[ArrayLike] | Array
"""For each sample one box or several, in order or by the name of the sample or of its image."""


def start_boxes(
    points: ArrayLike, *, starts: int = 3, shift: float = 0.08, scale: float = 0.1, seed: int = 0
) -> Array:
    """Start boxes such as a detector might give. By default `evaluate` starts from these.

    Each is a shape's bounding box, moved and resized uniformly at random. The box takes in where a
    missing point would be, as far as the other shapes show that.

    Args:
        points: one shape or several, (..., points, 2).
        starts: the number of boxes for each shape.
        shift: the most that a box is moved, as a share of its width and of its height.
        scale: the most that a box is enlarged or reduced, as a share of its size.
        seed: for the random numbers.

    Returns:
        An array (..., starts, 4) of left, top, right and bottom.
    """
    check_count("starts", starts, 1)
    shapes = as_points(points)
    whole = completed(shapes.reshape(-1, *shapes.shape[-2:])).reshape(shapes.shape)
    box = bounding_boxes(whole)[..., None, :]
    size = box[..., 2:] - box[..., :2]
    draws = generator(seed).uniform(-1, 1, (*box.shape[:-2], starts, 3))
    centre = (box[..., :2] + box[..., 2:]) / 2 + shift * draws[..., :2] * size
    # The box round a level line needs a height too.
    half = (
        np.maximum(size, 1e-3 * size.max(axis=-1, keepdims=True)) / 2 * (1 + scale * draws[..., 2:])
    )
    return np.concatenate([centre - half, centre + half], axis=-1)


def completed(shapes: Array, model: ShapeModel | None = None) -> Array:
    """(n, points, 2) with missing points estimated by `model`, or else from the other shapes.

    Without a model, a point stays missing if no shape has it, or its shape has no size.
    """
    if not np.isnan(shapes).any():
        return shapes
    if model is not None:
        return model.complete(shapes)
    boxes = bounding_boxes(shapes)
    has_size = (boxes[:, 2:] > boxes[:, :2]).any(axis=1)
    ever_placed = ~np.isnan(shapes[has_size, :, 0]).all(axis=0)
    usable = np.ix_(has_size, ever_placed)
    whole = shapes.copy()
    if np.isnan(shapes[usable]).any():
        whole[usable] = ShapeModel.train(shapes[usable], variance=1.0).complete(shapes[usable])
    return whole


def checked_boxes(data: Dataset, boxes: StartBoxes) -> list[Array]:
    """Each sample's boxes as (m, 4), where m may be 0."""
    if isinstance(boxes, Mapping):
        boxes = _in_order(data, boxes)
    if not isinstance(boxes, Sequence | np.ndarray):
        raise InputTypeError(f"boxes must be a list or a mapping, not {type(boxes).__name__}")
    if len(boxes) != len(data):
        raise InputError(f"there are {len(boxes)} entries of boxes for {len(data)} samples")
    checked = [_checked(some, data.describe(index)) for index, some in enumerate(boxes)]
    if not any(len(some) for some in checked):
        raise InputError("there are no boxes to start from")
    return checked


def _in_order(data: Dataset, boxes: Mapping[str, ArrayLike]) -> list[ArrayLike]:
    keys = [
        name if name in boxes else image or name
        for name, image in zip(data.names, data.image_names, strict=True)
    ]
    uses = Counter(keys)
    for key in boxes:
        if uses[key] == 0:
            raise InputError(f"there are boxes for {key!r}, but no sample of that name")
        if uses[key] > 1:
            raise InputError(f"several samples are called {key!r}: give the boxes as a list")
    return [boxes.get(key, ()) for key in keys]


def _checked(boxes: ArrayLike, name: str) -> Array:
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
