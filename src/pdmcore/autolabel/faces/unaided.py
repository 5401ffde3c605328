"""Finding the eyes with no trained model: by a sketch of a face, and the paper's maps."""

from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.autolabel.faces import features
from pdmcore.autolabel.faces.patch import EYES, LASHES, UNIT, XS, YS, FacePatch, blur, bump
from pdmcore.autolabel.faces.regions import LEAST_EYE_DISTANCE, Region
from pdmcore.autolabel.faces.search import likeness, propose
from pdmcore.errors import LabelError

# Eye distances to search, in inner radii of the region: first for a head alone, then for a head
# joined to a body or to a skin-coloured wall.
_SIZES = ((0.36, 1.3), (0.11, 0.34))
_PROPOSALS = 4
# What a face must show. Each limit passes about nine in ten true pairs of eyes in web photos.
_LEAST_LIKENESS = 0.25  # the correlation with the sketch
_LEAST_LIKENESS_ELSEWHERE = 0.4  # the less likely regions and sizes offer more false faces
_LEAST_SYMMETRY = 0.3
_LEAST_EYES_ALIKE = 0.75  # the weaker eye's strength over the stronger one's
_LEAST_BROW = 0.08  # log luma
_LEAST_LIPS = 0.06  # of the lip map
_MOST_MOUTH_ASIDE = 0.2  # eye distances


def find_eyes(photo: Array, regions: Sequence[Region]) -> FacePatch | None:
    """The clearest face in the first of the skin `regions` that has one."""
    enough = _LEAST_LIKENESS
    for smallest, largest in _SIZES:
        for region in regions:
            least = max(smallest * region.radius, LEAST_EYE_DISTANCE)
            pairs = propose(photo, region.box, least, largest * region.radius, _PROPOSALS)
            patches = [_settle(photo, eyes) for eyes in pairs]
            scores = [_score(patch) for patch in patches]
            if scores and max(scores) > enough:
                best = patches[int(np.argmax(scores))]
                if _score(_settle(photo, best.eyes[::-1])) > max(scores):
                    raise LabelError("the eyes are below the mouth: the face is upside down")
                return best
            enough = _LEAST_LIKENESS_ELSEWHERE
    return None


def _score(patch: FacePatch) -> float:
    """The patch's likeness to the sketch, or 0 if it lacks a part of a face."""
    sketch, symmetry = likeness(patch.lightness, patch.to_samples(np.zeros(2)), UNIT)
    if symmetry < _LEAST_SYMMETRY:
        return 0.0
    weaker, stronger = sorted(features.eye(patch, side).strength for side in (-1, 1))
    brow = min(features.brow(patch, side).strength for side in (-1, 1))
    mouth = features.mouth(patch)
    has_eyes = weaker > _LEAST_EYES_ALIKE * stronger and brow > _LEAST_BROW
    has_mouth = mouth.strength > _LEAST_LIPS and abs(mouth.x) < _MOST_MOUTH_ASIDE
    return sketch if has_eyes and has_mouth else 0.0


def _settle(photo: Array, eyes: Array) -> FacePatch:
    """Moves each of `eyes` to the centre of the eye map's nearest peak."""
    for _ in range(2):
        patch = FacePatch(photo, eyes)
        centres = EYES - LASHES
        strength = patch.eye_map**1.5 + 1e-9
        for centre in centres:
            peaks = blur(
                patch.eye_map**2 * bump(XS, YS, centre, 0.25, 0.15), 0.1 * UNIT, 0.04 * UNIT
            )
            row, column = np.unravel_index(peaks.argmax(), peaks.shape)
            if peaks[row, column] > 0:
                centre[:] = XS[column], YS[row]
            for _ in range(3):
                weights = strength * bump(XS, YS, centre, 0.17, 0.07)
                centre[:] = np.array([weights.sum(0) @ XS, weights.sum(1) @ YS]) / weights.sum()
        if centres[1, 0] - centres[0, 0] > 0.5:
            eyes = patch.to_photo(centres + LASHES)
    return FacePatch(photo, eyes)
