"""Automatic landmarks for open hands and for faces.

`hand`, `face_contour`, `face_mesh` and `face_adaptive_mesh` are the labellers. Each labels one
object in one colour photo. `label_set` runs a labeller over folders and videos, and gives a
`Dataset` that is ready to train on.

`HAND_SKIN` and `FACE_SKIN` are the built-in models of skin colour. Every labeller takes another
`SkinModel` as `skin`.

After Vasconcelos and Tavares, "Methods to Automatically Build Point Distribution Models for Objects
like Hand Palms and Faces Represented in Images".
"""

from pdmcore.autolabel.faces.landmarks import face_adaptive_mesh, face_contour, face_mesh
from pdmcore.autolabel.hands.landmarks import hand
from pdmcore.autolabel.labels import Labels, Stage
from pdmcore.autolabel.review import draw_stages
from pdmcore.autolabel.sets import LabelledSet, Refusal, label_set
from pdmcore.autolabel.skin import skin_mask
from pdmcore.autolabel.skin_model import FACE_SKIN, HAND_SKIN, SkinModel

__all__ = [
    "FACE_SKIN",
    "HAND_SKIN",
    "LabelledSet",
    "Labels",
    "Refusal",
    "SkinModel",
    "Stage",
    "draw_stages",
    "face_adaptive_mesh",
    "face_contour",
    "face_mesh",
    "hand",
    "label_set",
    "skin_mask",
]
