"""Sampling a labelled picture round its exact labels, with nothing rendered.

Variety comes from turning and scaling the frame in which it is read, as a part of the object would.
"""

from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.features import Descriptors, Profiles
from pdmcore.shape.model import ShapeModel
from pdmcore.training.draft.cutouts import Cutout
from pdmcore.training.folds import FOLDS
from pdmcore.training.states import ShapeBasis, as_complex, as_pairs

_ROTATION = 0.2  # the standard deviation, in radians
_LOG_SCALE = 0.1  # likewise
# This share of the descriptors is read from the negative, as the next background may be on the
# other side of the object's brightness.
_NEGATIVE_SHARE = 0.2
_NO_LIMIT = 1e3  # no parameter reaches this


class Source:
    """One cutout, which has the model's handedness. An offset leads from a sample to its landmark.

    Attributes:
        fold: None for an only label, whose rows are dealt among all the folds.
        aligned: the label in the model's frame.
    """

    def __init__(self, cutout: Cutout, model: ShapeModel, fold: int | None) -> None:
        self.cutout = cutout
        self.fold = fold
        self._negative = 255 - cutout.image
        points = as_complex(model.complete(cutout.points))
        self._centre = points.mean()
        self._linear = (points - self._centre) @ as_complex(model.mean).conj()
        self.aligned = (points - self._centre) / self._linear
        self._norm = np.linalg.norm(self.aligned)
        own = self.aligned / self._norm
        # These two modes undo a change of the pose, so that the frame turns and the points stay.
        turning = replace(
            model.truncate(2),
            mean=as_pairs(own),
            modes=as_pairs(np.array([own, 1j * own])),
            limits=np.full((2, 2), _NO_LIMIT) * (-1, 1),
        )
        self._basis = ShapeBasis(turning)

    def folds(self, count: int) -> Array:
        """The fold of each of so many rows."""
        return np.arange(count) % FOLDS if self.fold is None else np.full(count, self.fold)

    def descriptors(self, part: Descriptors, offsets: Array, rng: np.random.Generator) -> Array:
        """A row for each offset, which is in model units."""
        count = len(offsets)
        changes = np.exp(rng.normal(0, _LOG_SCALE, count) + 1j * rng.normal(0, _ROTATION, count))
        read = self._basis.sampler(features=part).features
        negatives, others = np.split(self._states(offsets, changes), [int(_NEGATIVE_SHARE * count)])
        return np.concatenate([read(self._negative, negatives), read(self.cutout.image, others)])

    def profiles(self, part: Profiles, offsets: Array, rng: np.random.Generator) -> Array:
        """(profiles, offsets, values). They follow their contours, so the frame need not turn."""
        states = self._states(offsets, np.exp(rng.normal(0, _LOG_SCALE, len(offsets))))
        rows = self._basis.sampler(profiles=part).profiles(self.cutout.image, states)
        return rows.reshape(len(offsets), len(part.chains), -1).transpose(1, 0, 2)

    def _states(self, offsets: Array, changes: Array) -> Array:
        linear = self._linear * changes
        states = self._basis.mean_states(linear, self._centre - offsets * linear)
        states[:, -2:] = as_pairs(self._norm / changes - 1)
        return states
