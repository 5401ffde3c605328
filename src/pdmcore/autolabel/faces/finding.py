"""Finding the face: its skin, then its eyes, and from those its other parts."""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.autolabel.faces import features
from pdmcore.autolabel.faces.features import Feature
from pdmcore.autolabel.faces.guide import find_guide
from pdmcore.autolabel.faces.jaw import trace_jaw
from pdmcore.autolabel.faces.patch import UNIT, FacePatch
from pdmcore.autolabel.faces.regions import face_regions
from pdmcore.autolabel.faces.unaided import find_eyes
from pdmcore.autolabel.labels import Stage
from pdmcore.autolabel.photo import View
from pdmcore.autolabel.skin import THUMBNAIL, generous_rule
from pdmcore.autolabel.skin_model import SkinModel
from pdmcore.errors import LabelError

_CHIN_BELOW_MOUTH = 0.7  # eye distances
_MOST_CUT = 0.2  # eye distances by which the jaw may lie outside the photo


@dataclass(frozen=True)
class Face:
    """A face's parts in the coordinates of its `patch`; in each pair the image's left is first."""

    patch: FacePatch
    eyes: tuple[Feature, Feature]
    brows: tuple[Feature, Feature]
    mouth: Feature
    jaw: Array


def find_face(
    photo: Array, skin: SkinModel, stages: list[Stage] | None, *, ready_model: bool
) -> Face:
    """The face in a photo. Raises `LabelError` if there is none."""
    thumbnail = View.thumbnail(photo, THUMBNAIL)
    mask = generous_rule(thumbnail.pixels, skin).mask(thumbnail.pixels)
    if stages is not None:
        stages += [Stage("photo", photo), Stage("skin probability", skin.score(photo))]
        stages.append(Stage("skin region", mask))
    regions = face_regions(thumbnail, mask)
    if ready_model and (guide := find_guide(photo, regions)):
        patch = FacePatch(photo, guide.eyes)
        mouth = features.mouth(patch, near=patch.from_photo(guide.mouth))
        jaw = trace_jaw(patch, mouth, near=patch.from_photo(guide.jaw))
        return _measure(patch, mouth, jaw, photo, stages)
    if not ready_model and (found := find_eyes(photo, regions)):
        mouth = features.mouth(found)
        return _measure(found, mouth, trace_jaw(found, mouth), photo, stages)
    if not regions:
        raise LabelError("no patch of skin is large enough to be a face")
    raise LabelError("no pair of eyes with a mouth below was found: face the camera, in even light")


def _measure(
    patch: FacePatch, mouth: Feature, jaw: Array, photo: Array, stages: list[Stage] | None
) -> Face:
    eyes = features.eye(patch, -1), features.eye(patch, 1)
    brows = features.brow(patch, -1), features.brow(patch, 1)
    face = Face(patch, eyes, brows, mouth, jaw)
    if stages is not None:
        turn, along = np.linspace(0, 2 * np.pi, 33), np.linspace(-1, 1, 9)
        upper = [*(eye.ring(turn) for eye in eyes), *(brow.line(along) for brow in brows)]
        stages += [
            Stage("chin", patch.view.pixels, [patch.to_samples(face.jaw)]),
            Stage("eye map", patch.eye_map, [patch.to_samples(curve) for curve in upper]),
            Stage("lip saturation", patch.lip_map, [patch.to_samples(mouth.ring(turn))]),
        ]
    # The model draws a chin that is cut off back into the photo, so its usual place is tried too.
    edge = patch.to_photo(np.vstack([jaw, [mouth.x, mouth.y + _CHIN_BELOW_MOUTH]]))
    beyond = np.maximum(-edge, edge - photo.shape[1::-1]).max()
    if beyond > _MOST_CUT * UNIT * patch.view.step:
        raise LabelError("part of the face is out of the photo")
    return face
