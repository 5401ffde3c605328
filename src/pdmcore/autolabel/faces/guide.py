"""Asking the ready face model where the eyes are, and roughly where the mouth and jaw lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from pdmcore import ready
from pdmcore._base.arrays import Array
from pdmcore.autolabel.faces.regions import LEAST_EYE_DISTANCE, Region
from pdmcore.errors import LabelError
from pdmcore.model.model import Model

# Among the 68 points of iBUG's scheme.
_JAW = slice(0, 17)
_EYES = (slice(36, 42), slice(42, 48))
_LIPS = slice(48, 60)
_LEAST_CONFIDENCE = 0.6  # on web photos, this loses about one face in fifty
_LEAST_VISIBILITY = 0.3  # a feature is then clearly more likely covered than in view
_MOST_FACES = 4
_MOST_LEAN = np.pi / 2


@dataclass(frozen=True)
class Guide:
    """The model's `eyes` (2, 2), `mouth` (2,) and `jaw` (17, 2) in pixels, left first."""

    eyes: Array
    mouth: Array
    jaw: Array


def find_guide(photo: Array, regions: Sequence[Region]) -> Guide | None:
    """The largest face that the model is confident of. One in the skin `regions` comes first."""
    fits = _model().find(photo, max_objects=_MOST_FACES, min_confidence=_LEAST_CONFIDENCE)
    if not fits:
        return None
    on_skin = [fit for fit in fits if any(_holds(one, fit.points) for one in regions)]
    fit = max(on_skin or fits, key=lambda fit: np.ptp(fit.points, axis=0).max())
    if np.abs(fit.pose.angle) > _MOST_LEAN:
        raise LabelError("the eyes are below the mouth: the face is upside down")
    eyes = np.array([fit.points[eye].mean(axis=0) for eye in _EYES], float)
    if np.linalg.norm(eyes[1] - eyes[0]) < LEAST_EYE_DISTANCE:
        raise LabelError(f"the eyes are less than {LEAST_EYE_DISTANCE:.0f} pixels apart")
    if min(fit.visibility[part].mean() for part in (*_EYES, _LIPS)) < _LEAST_VISIBILITY:
        raise LabelError("the mouth or one of the eyes is covered")
    return Guide(eyes, fit.points[_LIPS].mean(axis=0), fit.points[_JAW])


def _holds(region: Region, points: Array) -> bool:
    centre = points.mean(axis=0)
    return bool((region.box[0] <= centre).all() and (centre <= region.box[1]).all())


@cache
def _model() -> Model:
    return Model(ready.file_of("ready:face").read_bytes())
