"""Hard negatives: the places where an earlier model sees its object, and there is none."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

import pdmcore
from recipes.arrays import Array
from recipes.teacher import Kind, Teacher
from recipes.workspace import Picture

_MOST_IN_A_PICTURE = 3
_CONTEXT = 1.9  # a piece's side over its fit's, so that training's own pieces of it hold the fit
_SIDE = 160  # pixels


def mistakes(model: pdmcore.Model, paths: Iterable[Path]) -> Iterator[Picture]:
    """A square round each of the model's fits, in pictures that are known to lack its object."""
    for path in paths:
        yield from _mistakes_in(np.asarray(cv2.imread(str(path))), model)


def checked_mistakes(model: pdmcore.Model, kind: Kind, paths: Iterable[Path]) -> Iterator[Picture]:
    """The same in any pictures. Those in which the teacher sees the object are left out."""
    with Teacher(kind) as teacher:
        for path in paths:
            image = np.asarray(cv2.imread(str(path)))
            if (found := _mistakes_in(image, model)) and len(teacher.label(image)) == 0:
                yield from found


def _mistakes_in(image: Array, model: pdmcore.Model) -> list[Picture]:
    guesses = model.find(image, max_objects=_MOST_IN_A_PICTURE, min_confidence=0)
    return [(_square_round(fit.points, image), []) for fit in guesses if fit.status != "lost"]


def _square_round(points: Array, image: Array) -> Array:
    low, high = points.min(axis=0), points.max(axis=0)
    side = round(_CONTEXT * max(high - low))
    square = cv2.getRectSubPix(image, (side, side), ((low + high) / 2).tolist())
    return np.asarray(cv2.resize(square, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA))
