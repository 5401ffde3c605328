"""Proposing a shape for a picture, and fitting it again as its points are pinned."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from pdmcore._base.arrays import Array, Box
from pdmcore._base.boxes import bounding_box
from pdmcore.errors import InputError
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model

_MOST_STARTS = 16  # labels from which a proposal is sought: the latest
_FINDS = 2  # the detector's best guesses that are taken, beyond the objects that are known
_MOST_FINDS = 64
_SAME_OBJECT = 0.2  # two shapes this near on average, as a share of their size, are on one object
_ADRIFT_BELOW = 0.5  # under this confidence, a fit is also tried from the pins alone
_MIDDLE = np.array([0.2, 0.2, 0.8, 0.8])  # a box, in shares of the picture's sides


class Proposer:
    """A model, and labels that show where and how its object has lain.

    Args:
        known: labelled shapes, each divided by its picture's longer side; the latest last.
    """

    def __init__(self, model: Model, known: Sequence[Array] = ()) -> None:
        self.model = model
        shapes = model.shape_model
        self._known = [shapes.complete(shape) for shape in known[-_MOST_STARTS:]]
        self._aligned = [shapes.decompose(shape)[1].invert(shape) for shape in self._known]

    def propose(self, image: Array, *, box: Box | None = None, beside: Sequence[Array] = ()) -> Fit:
        """The best guess at an object: in `box` if given, or else at one that is not `beside`."""
        fit = self.guess(image, beside) if box is None else self.model.fit(image, box)
        # Each known shape is tried in that pose too: the mean shape may be far from the object's.
        starts = (fit.pose.apply(aligned) for aligned in self._aligned)
        return _best([fit, *(self.model.fit(image, start=start) for start in starts)])

    def guess(self, image: Array, beside: Sequence[Array] = ()) -> Fit:
        """The first half of `propose`: the detector's best, or a fit from where a label lay."""
        fits = [self.model.fit(image, start=one * max(image.shape[:2])) for one in self._known]
        if self.model.has_detector:
            wanted = min(_FINDS + len(beside), _MOST_FINDS)
            fits += self.model.find(image, max_objects=wanted, min_confidence=0)
        new = [fit for fit in fits if not any(_on_same(fit.points, other) for other in beside)]
        return _best(new or [self.model.fit(image, middle_of(image))])

    def refit(self, image: Array, start: Array, pins: Mapping[int, Array]) -> Fit:
        """The shape through the pins."""
        fit = self.model.fit(image, start=start, pinned=pins)
        if fit.confidence >= _ADRIFT_BELOW or len(pins) < 2:
            return fit
        # The start may be rotated or mirrored, or on something else.
        only_pins = np.full_like(start, np.nan)
        only_pins[list(pins)] = list(pins.values())
        with suppress(InputError):  # Pins that coincide fix no pose.
            fit = _best([fit, self.model.fit(image, start=only_pins, pinned=pins)])
        return fit


def middle_of(image: Array) -> Box:
    """A box in the middle of the picture."""
    left, top, right, bottom = (_MIDDLE * np.tile(image.shape[1::-1], 2)).tolist()
    return left, top, right, bottom


def placed_in(template: Array, box: Box) -> Array:
    """A shape, scaled and moved to lie in a box: the proposal while there is no model."""
    low, high = np.reshape(bounding_box(template), (2, 2))
    start, end = np.reshape(box, (2, 2))
    scale = np.linalg.norm(end - start) / (np.linalg.norm(high - low) or 1)
    return np.asarray((template - (low + high) / 2) * scale + (start + end) / 2)


def _best(fits: Iterable[Fit]) -> Fit:
    return max(fits, key=lambda fit: fit.confidence)


def _on_same(points: Array, other: Array) -> bool:
    distance = np.linalg.norm(points - other, axis=1).mean()
    return bool(distance < _SAME_OBJECT * np.ptp(other, axis=0).max())
