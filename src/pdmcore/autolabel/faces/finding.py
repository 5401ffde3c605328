"""Finding the face: the skin region with holes, and in it two eyes above a mouth."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.faces import features
from pdmcore.autolabel.faces.evidence import face_evidence
from pdmcore.autolabel.faces.features import Feature
from pdmcore.autolabel.faces.jaw import trace_jaw
from pdmcore.autolabel.faces.patch import EYES, LASHES, UNIT, XS, YS, FacePatch, blur, bump
from pdmcore.autolabel.faces.search import propose
from pdmcore.autolabel.labels import Stage
from pdmcore.autolabel.photo import View
from pdmcore.autolabel.skin import THUMBNAIL, generous_rule
from pdmcore.autolabel.skin_model import SkinModel
from pdmcore.errors import LabelError

_REGIONS = 3
_LEAST_DISTANCE = 16.0  # pixels between the eyes
# Eye distances to search, in inner radii of the region: first for a head alone, then for a head
# joined to a body or to a skin-coloured wall.
_SIZES = ((0.36, 1.3), (0.11, 0.34))
_PROPOSALS = 4
# In units of `face_evidence`.
_ENOUGH = 6.6  # above it, about one labelled web photo in forty has a misplaced eye
_ENOUGH_ELSEWHERE = 8.0  # in the less likely regions and sizes, which offer more false faces
_LEAD = 1.0  # over any other reading of the same face


@dataclass(frozen=True)
class Face:
    """A face's parts in the coordinates of its `patch`; in each pair the image's left is first."""

    patch: FacePatch
    eyes: tuple[Feature, Feature]
    brows: tuple[Feature, Feature]
    mouth: Feature
    jaw: Array


def find_face(photo: Array, skin: SkinModel, stages: list[Stage] | None) -> Face:
    """The clearest face in the first skin region that has one. Raises `LabelError` if none has."""
    thumbnail = View.thumbnail(photo, THUMBNAIL)
    mask = generous_rule(thumbnail.pixels, skin).mask(thumbnail.pixels)
    if stages is not None:
        stages += [Stage("photo", photo), Stage("skin probability", skin.score(photo))]
        stages.append(Stage("skin region", mask))
    regions = list(_regions(thumbnail, mask))
    if not regions:
        raise LabelError("no patch of skin is large enough to be a face")
    enough = _ENOUGH
    for smallest, largest in _SIZES:
        for box, radius in regions:
            least = max(smallest * radius, _LEAST_DISTANCE)
            pairs = propose(photo, box, least, largest * radius, _PROPOSALS)
            if patch := _choose([_settle(photo, eyes) for eyes in pairs], enough):
                if face_evidence(_settle(photo, patch.eyes[::-1])) > face_evidence(patch):
                    raise LabelError("the eyes are below the mouth: the face is upside down")
                return _measure(patch, photo, stages)
            enough = _ENOUGH_ELSEWHERE
    raise LabelError("no pair of eyes with a mouth below was found: face the camera, in even light")


def _regions(thumbnail: View, mask: Array) -> Iterator[tuple[Array, float]]:
    """Yields the box (two corners) and the inner radius, in pixels, of the largest skin regions.

    One with holes, as eyes and a mouth leave, counts as four times its size.
    """
    boundaries, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    sizes = {
        index: cv2.contourArea(boundary) * (4 if tree[0, index, 2] >= 0 else 1)
        for index, boundary in enumerate(boundaries)
        if tree[0, index, 3] < 0
    }
    for index in sorted(sizes, key=lambda index: -sizes[index])[:_REGIONS]:
        hull = cv2.convexHull(boundaries[index])
        solid = cv2.fillConvexPoly(np.zeros_like(mask), hull, (1,))
        radius = float(cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 5).max())
        if radius * thumbnail.step > _LEAST_DISTANCE:
            box = np.array([hull.min(axis=(0, 1)), hull.max(axis=(0, 1))])
            yield thumbnail.to_photo(box), radius * thumbnail.step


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


def _choose(patches: list[FacePatch], enough: float) -> FacePatch | None:
    scores = [face_evidence(patch) for patch in patches]
    if not scores or max(scores) < enough:
        return None
    best = patches[int(np.argmax(scores))]
    for patch, score in zip(patches, scores, strict=True):
        apart = np.linalg.norm(best.view.from_photo(patch.eyes) - best.to_samples(EYES), axis=1)
        if 0.2 < apart.max() / UNIT < 1 and score > max(scores) - _LEAD:
            raise LabelError("the eyes cannot be told from the eyebrows, glasses or hair")
    return best


def _measure(patch: FacePatch, photo: Array, stages: list[Stage] | None) -> Face:
    mouth = features.mouth(patch)
    eyes = features.eye(patch, -1), features.eye(patch, 1)
    brows = features.brow(patch, -1), features.brow(patch, 1)
    face = Face(patch, eyes, brows, mouth, trace_jaw(patch, mouth))
    if stages is not None:
        turn, along = np.linspace(0, 2 * np.pi, 33), np.linspace(-1, 1, 9)
        upper = [*(eye.ring(turn) for eye in eyes), *(brow.line(along) for brow in brows)]
        stages += [
            Stage("chin", patch.view.pixels, [patch.to_samples(face.jaw)]),
            Stage("eye map", patch.eye_map, [patch.to_samples(curve) for curve in upper]),
            Stage("lip saturation", patch.lip_map, [patch.to_samples(mouth.ring(turn))]),
        ]
    jaw = patch.to_photo(face.jaw)
    beyond = np.maximum(-jaw, jaw - photo.shape[1::-1]).max()
    if beyond > 0.2 * UNIT * patch.view.step:
        raise LabelError("part of the face is out of the photo")
    return face
