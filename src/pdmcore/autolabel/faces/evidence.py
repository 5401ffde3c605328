"""How much a patch looks like a face with its eyes in place."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.autolabel.faces import features
from pdmcore.autolabel.faces.patch import EYES, LASHES, UNIT, FacePatch, blur
from pdmcore.autolabel.faces.search import likeness

# Each cue is weighted by roughly how well it tells true pairs of eyes from false on web photos.
_SKETCH_WEIGHT = 5
_SYMMETRY_WEIGHT = 3
_EYES_ALIKE_WEIGHT = 6
_EYES_APART_WEIGHT = 0.5
_EYE_COLOUR_WEIGHT = 4
_BROW_WEIGHT = 1.5
_CHEEK_EDGE_WEIGHT = 2
_LIPS_WEIGHT = 8
_MOUTH_ASIDE_WEIGHT = 6
_MOUTH_HEIGHT_WEIGHT = 4
# Under a strong brow it is an eye even if it is shut, so the iris then counts for less.
_BROW_STRENGTHS = (0.25, 0.55)
_IRIS_WEIGHTS = (2, 0.5)

# The levels that a clear face reaches. A cue gains nothing beyond its level.
_CLEAR_BROW = 0.25  # log luma
_CLEAR_IRIS = 0.45  # upright edges over level ones
_CLEAR_CHEEK_EDGE = 0.35  # log luma
_CLEAR_LIPS = 0.25  # of the lip map

_CHEEKS = EYES + np.array([0, 0.45])


def face_evidence(patch: FacePatch) -> float:
    """The weighted sum of the cues."""
    sketch, symmetry = likeness(patch.lightness, patch.to_samples(np.zeros(2)), UNIT)
    whole = _SKETCH_WEIGHT * sketch + _SYMMETRY_WEIGHT * symmetry
    return whole + _eyes(patch) + _brows_and_irises(patch) + _cheek_edges(patch) + _mouth(patch)


def _eyes(patch: FacePatch) -> float:
    """The two eyes are alike, are parted by the nose, and differ in colour from the cheeks."""
    places = np.array([EYES - LASHES / 2, _CHEEKS])
    eyes = patch.read(blur(patch.eye_map, 3, 2), places)[0] + 1e-6
    bridge = patch.read(blur(patch.eye_map, 4), np.zeros((1, 1, 2)))[0, 0] + 0.01
    eye_colour, cheek_colour = patch.read(blur(patch.chroma_map, 3, 1.5), places)
    return float(
        _EYES_ALIKE_WEIGHT * np.log(eyes.min() / eyes.max())
        + _EYES_APART_WEIGHT * np.log(eyes.min() / bridge)
        + _EYE_COLOUR_WEIGHT * (eye_colour - cheek_colour).min()
    )


def _brows_and_irises(patch: FacePatch) -> float:
    """An eye has a brow above it and an iris in it. Brows, lids and dark glasses have neither."""
    brow = min(features.brow(patch, side).strength for side in (-1, 1))
    upright = _edges_at_eyes(patch, axis=1)
    level = _edges_at_eyes(patch, axis=0)
    iris = float((upright / (level + 1e-6)).mean())
    iris_weight = float(np.interp(brow, _BROW_STRENGTHS, _IRIS_WEIGHTS))
    brow_term = _BROW_WEIGHT * _log_shortfall(brow, _CLEAR_BROW)
    return brow_term + iris_weight * _log_shortfall(iris, _CLEAR_IRIS)


def _edges_at_eyes(patch: FacePatch, *, axis: int) -> Array:
    edges = np.abs(np.gradient(patch.lightness, axis=axis))
    return np.asarray(patch.read(blur(edges, 3, 1.7), EYES[None])[0])


def _cheek_edges(patch: FacePatch) -> float:
    """A face ends beside its cheeks. Two nostrils above a mouth have only more skin there."""
    beside = np.dstack(np.meshgrid(np.linspace(0.85, 1.5, 14), np.linspace(0.3, 0.7, 5)))
    rows = [patch.read(patch.lightness, beside * (side, 1)) for side in (-1, 1)]
    contrast = float(np.ptp(rows, axis=2).mean())
    return _CHEEK_EDGE_WEIGHT * _log_shortfall(contrast, _CLEAR_CHEEK_EDGE)


def _mouth(patch: FacePatch) -> float:
    """There are lips, about where they usually are."""
    mouth = features.mouth(patch)
    return float(
        _LIPS_WEIGHT * np.sqrt(np.clip(mouth.strength, 0, _CLEAR_LIPS))
        - _MOUTH_ASIDE_WEIGHT * abs(mouth.x)
        - _MOUTH_HEIGHT_WEIGHT * abs(mouth.y - features.USUAL_MOUTH)
    )


def _log_shortfall(value: float, clear: float) -> float:
    """0 where `value` reaches `clear`, and down to about -7 where it is absent."""
    return float(np.log(np.clip(value / clear, 1e-3, 1)))
