"""Proposing a shape for a picture, and fitting it again as its points are pinned."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from pdmcore._base.arrays import Array, Box
from pdmcore._base.boxes import bounding_box
from pdmcore.errors import InputError
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.tracks.following import is_same_object

_MOST_STARTS = 16  # labels from which a proposal is sought: the latest
_FINDS = 2  # the detector's best guesses that are taken, beyond the objects that are known
_MOST_FINDS = 64
_LOST_BELOW = 0.5  # a fit with less confidence is probably not on an object
# The odds that a free point stays put if a refit is no surer of it. Chosen on hands and flies.
_STAYING_ODDS = 3
# A point's odds of staying grow as this power of its new expected error over its old one.
_ODDS_EXPONENT = 4
_MIDDLE = np.array([0.2, 0.2, 0.8, 0.8])  # a box, in shares of the picture's sides


class Proposer:
    """A model, and labels that show where and how its object has lain.

    Args:
        known: labelled shapes, each divided by its picture's longer side; the latest last.
        name: what the page calls the model.
        uncertainty_gain: by which a fit's uncertainty is multiplied to give its expected error.
    """

    def __init__(
        self,
        model: Model,
        known: Sequence[Array] = (),
        *,
        name: str = "given model",
        uncertainty_gain: float = 1.0,
    ) -> None:
        self.model, self.name, self.uncertainty_gain = model, name, uncertainty_gain
        shapes = model.shape_model
        self._known = [shapes.complete(shape) for shape in known[-_MOST_STARTS:]]
        self._aligned = [shapes.decompose(shape)[1].invert(shape) for shape in self._known]

    def doubt(self, fit: Fit) -> Array:
        """Each point's expected error, in pixels."""
        return np.asarray(self.uncertainty_gain * fit.uncertainty)

    def propose_all(self, image: Array, counts: Sequence[int]) -> list[Fit]:
        """As many objects as labelled pictures usually have, and up to their most if it is sure."""
        usual = statistics.median_low(counts) if counts else 1
        fits: list[Fit] = []
        while len(fits) < min(max(counts, default=1), _MOST_FINDS):
            fit = self.propose(image, beside=[one.points for one in fits])
            if len(fits) >= usual and fit.confidence < _LOST_BELOW:
                break
            fits.append(fit)
        return fits

    def propose(self, image: Array, *, box: Box | None = None, beside: Sequence[Array] = ()) -> Fit:
        """The best guess at an object: in `box` if given, or else at one that is not `beside`."""
        fit = self.guess(image, beside) if box is None else self.model.fit(image, box)
        # Each known shape is tried in that pose too: the mean shape may be far from the object's.
        starts = (fit.pose.apply(aligned) for aligned in self._aligned)
        fits = [self.model.fit(image, start=start) for start in starts]
        return _best([fit, *_apart_from(fits, beside)])

    def guess(self, image: Array, beside: Sequence[Array] = ()) -> Fit:
        """The first half of `propose`: the detector's best, or a fit from where a label lay."""
        fits = [self.model.fit(image, start=one * max(image.shape[:2])) for one in self._known]
        if self.model.has_detector:
            wanted = min(_FINDS + len(beside), _MOST_FINDS)
            fits += self.model.find(image, max_objects=wanted, min_confidence=0)
        return _best(_apart_from(fits, beside) or [self.model.fit(image, middle_of(image))])

    def refit(
        self, image: Array, start: Array, pins: Mapping[int, Array], doubt: Array | None = None
    ) -> tuple[Array, Array]:
        """The shape through the pins, and its doubt.

        A free point whose `doubt` is known follows only as far as the new fit is surer of it.
        """
        fit = self.model.fit(image, start=start, pinned=pins)
        if fit.confidence < _LOST_BELOW and len(pins) > 1:
            # The start may be rotated or mirrored, or on something else.
            only_pins = np.full_like(start, np.nan)
            only_pins[list(pins)] = list(pins.values())
            with suppress(InputError):  # Pins that coincide fix no pose.
                fresh = self.model.fit(image, start=only_pins, pinned=pins)
                is_elsewhere = not is_same_object(fresh.points, start)
                if fresh.confidence > fit.confidence and is_elsewhere:
                    return fresh.points, self.doubt(fresh)
        new_doubt = self.doubt(fit)
        if doubt is None or not pins:
            return fit.points, new_doubt
        is_known = (doubt > 0) & ~np.isnan(start[:, 0])
        ratios = np.divide(new_doubt, doubt, out=np.zeros(len(doubt)), where=is_known)
        shares = 1 / (1 + _STAYING_ODDS * ratios**_ODDS_EXPONENT)
        points = fit.points + (1 - shares[:, None]) * np.nan_to_num(start - fit.points)
        return points, np.where(is_known, np.minimum(doubt, new_doubt), new_doubt)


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


def _apart_from(fits: list[Fit], others: Sequence[Array]) -> list[Fit]:
    return [fit for fit in fits if not any(is_same_object(fit.points, one) for one in others)]
