"""Contours and mirror orders that need not be stated: from names, and for the 68-point face."""

import re
from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io.records import Chain, Scheme

_FACE_POINTS = 68
_FACE_CONTOURS = (
    Chain(tuple(range(0, 17))),  # jaw
    Chain(tuple(range(17, 22))),  # brows
    Chain(tuple(range(22, 27))),
    Chain(tuple(range(27, 31))),  # bridge of the nose
    Chain(tuple(range(31, 36))),  # nostrils
    Chain(tuple(range(36, 42)), closed=True),  # eyes
    Chain(tuple(range(42, 48)), closed=True),
    Chain(tuple(range(48, 60)), closed=True),  # outer lips
    Chain(tuple(range(60, 68)), closed=True),  # inner lips
)
_FACE_MIRROR = (
    *range(16, -1, -1),  # jaw
    *range(26, 16, -1),  # brows
    *range(27, 31),  # bridge of the nose
    *range(35, 30, -1),  # nostrils
    *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),  # eyes
    *(54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55),  # outer lips
    *(64, 63, 62, 61, 60, 67, 66, 65),  # inner lips
)
# The points on the image's left. In this scheme the line from each to its twin crosses the face.
_FACE_LEFT = [*range(8), *range(17, 22), 31, 32, *range(36, 42), 48, 49, 50, 58, 59, 60, 61, 67]
# The share of such lines that must run within 45° of the jaw's. All do in LFPW; other schemes of
# 68 points, such as MUCT's, have little more than half.
_FACE_CROSSING_SHARE = 0.9
_FACES_EXAMINED = 200

_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l"}
_SIDE = re.compile(
    r"""(?<![a-z])(?:left|right)  # leftear, eye_left
      | (?:left|right)$           # earleft
      | (?<![a-z])[lr](?=[_ .-])  # l_ear
      | (?<=[_ .-])[lr]$          # ear_l""",
    re.VERBOSE,
)


def known_scheme(shapes: Array) -> Scheme:
    """The iBUG face scheme if the shapes, (n, points, dims), follow it; else an empty one."""
    if shapes.shape[1:] != (_FACE_POINTS, 2):
        return Scheme()
    faces = shapes[:_FACES_EXAMINED, :, 0] + 1j * shapes[:_FACES_EXAMINED, :, 1]
    with np.errstate(all="ignore"):
        to_twins = (faces[:, _FACE_MIRROR] - faces)[:, _FACE_LEFT]
        angles_to_jaw = abs(np.angle(to_twins / to_twins[:, :1]))
    n_crossing = np.count_nonzero(angles_to_jaw < np.pi / 4)
    if n_crossing <= _FACE_CROSSING_SHARE * np.count_nonzero(np.isfinite(angles_to_jaw)):
        return Scheme()
    return Scheme(contours=list(_FACE_CONTOURS), mirror=_FACE_MIRROR)


def mirror_of(names: Sequence[str]) -> tuple[int, ...] | None:
    """The order that exchanges left_eye with right_eye and so on, if every side has its twin."""
    index = {name.lower(): at for at, name in enumerate(names)}
    twins = [_SIDE.sub(lambda match: _OTHER_SIDE[match[0]], name) for name in index]
    if len(index) < len(names) or twins == list(index) or set(twins) != set(index):
        return None
    return tuple(index[twin] for twin in twins)
