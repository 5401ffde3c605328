"""Running a fitter on some labelled pictures: from their boxes, and with none."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from pdmcore import _core
from pdmcore._base.arrays import Array, Box
from pdmcore.data.dataset import Dataset
from pdmcore.data.signatures import Signature
from pdmcore.errors import InputError
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.shape.gaps import HasPoints
from pdmcore.shape.model import ShapeModel

# `find`'s own default. A picture that has more objects is searched again for all of them.
USUAL_MOST_OBJECTS = 16


@runtime_checkable
class FitsFromBox(Protocol):
    """Another library's model, wrapped to look like a `Model`."""

    def fit(self, image: Array, *, box: Box) -> HasPoints | ArrayLike | None:
        """The points of the object in the box, or None."""


@runtime_checkable
class HasShapeModel(Protocol):
    """A fitter whose error can be split into the shape model's and the search's."""

    @property
    def shape_model(self) -> ShapeModel:
        """The shape model that the fitter drives."""


Fitter = Model | FitsFromBox | Callable[[Array, Box], HasPoints | ArrayLike | None]


@dataclass(frozen=True, eq=False)
class Task:
    """Some samples, their indices in the whole set, and each one's boxes (m, 4)."""

    data: Dataset
    indices: Array
    boxes: list[Array]

    @classmethod
    def of(cls, data: Dataset, indices: Array, boxes: list[Array]) -> "Task":
        """Those samples of a whole set, given the boxes of all its samples."""
        return cls(data.subset(indices), indices, [boxes[index] for index in indices])


@dataclass(frozen=True, eq=False)
class Trial:
    """What a fitter made of one sample.

    Attributes:
        boxes, points, lost: (m, 4), (m, points, 2) and (m,), for each fit from a box.
        model_error: of the nearest valid shape, in pixels; NaN without a shape model.
        finds: (k, points, 2), all that `find` gave on the picture; None without a detector.
    """

    sample: int
    signature: Signature
    boxes: Array
    points: Array
    lost: Array
    model_error: float
    finds: Array | None


def shape_model_of(fitter: Fitter, n_points: int, given: ShapeModel | None) -> ShapeModel | None:
    """The shape model that was given, or else the fitter's own. Both must suit the labels."""
    own = fitter.shape_model if isinstance(fitter, HasShapeModel) else None
    for model in (own, given):
        if model is not None and len(model.mean) != n_points:
            raise InputError(f"the model has {len(model.mean)} points, the labels {n_points}")
    return own if given is None else given


def run_trials(fitter: Fitter, shape_model: ShapeModel | None, task: Task) -> list[Trial]:
    """One trial for each of the task's samples."""
    labels = task.data.shapes
    model_errors = np.full(len(labels), np.nan)
    if shape_model is not None:
        distances = np.linalg.norm(shape_model.project(labels) - labels, axis=2)
        model_errors = np.nanmean(distances, axis=1)
    finds_by_picture: dict[tuple[int, bytes] | int, Array] = {}
    trials = []
    for at, sample in enumerate(task.indices.tolist()):
        image = task.data.image(at)
        signature = Signature.of(image, labels[at])
        picture = signature.identity or sample
        if isinstance(fitter, Model) and fitter.has_detector and picture not in finds_by_picture:
            finds_by_picture[picture] = _find(fitter, image)
        results = [_fit(fitter, image, box) for box in task.boxes[at]]
        trials.append(
            Trial(
                sample=sample,
                signature=signature,
                boxes=task.boxes[at],
                points=np.array([_points_of(result, task.data, at) for result in results]),
                lost=np.array([_is_lost(result) for result in results]),
                model_error=model_errors[at],
                finds=finds_by_picture.get(picture),
            )
        )
    return trials


def _find(model: Model, image: Array) -> Array:
    fits = model.find(image, max_objects=USUAL_MOST_OBJECTS)
    if fits.truncated:
        fits = model.find(image, max_objects=_core.MAX_OBJECTS)
    return np.array([fit.points for fit in fits], float).reshape(len(fits), model.n_points, 2)


def _fit(fitter: Fitter, image: Array, start: Array) -> HasPoints | ArrayLike | None:
    box = tuple(start.tolist())
    return fitter.fit(image, box=box) if isinstance(fitter, FitsFromBox) else fitter(image, box)


def _is_lost(result: HasPoints | ArrayLike | None) -> bool:
    return result is None or (isinstance(result, Fit) and result.status == "lost")


def _points_of(result: HasPoints | ArrayLike | None, data: Dataset, index: int) -> Array:
    wanted = data.shapes.shape[1:]
    if result is None:
        return np.full(wanted, np.nan)
    points = np.array(result.points if isinstance(result, HasPoints) else result, dtype=float)
    if points.shape != wanted:
        raise InputError(
            f"the fitter gave {points.shape} for {data.describe(index)}, whose labels are {wanted}"
        )
    return points
