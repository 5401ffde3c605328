"""Which way a head faces, from the 68 points of the iBUG scheme. The extension does the fit."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.errors import InputError

_POINTS = 68


class HeadPose(NamedTuple):
    """Degrees from facing the camera. The head is pitched first, then turned, and then rolled."""

    yaw: float  # positive when the face turns to the picture's right
    pitch: float  # positive when it looks up
    roll: float  # positive when it leans clockwise in the picture


def head_pose(points: ArrayLike) -> HeadPose:
    """The yaw, pitch and roll of a face, from its 68 points (68, 2) in pixels with y down.

    The angles are measured from the line between the head and the camera, so a person who looks
    into the lens has no yaw or pitch wherever in the picture they are.
    """
    return HeadPose(*_core.head_pose(_shape_model(), _checked(points)))


def _checked(points: ArrayLike) -> Array:
    """The points, about their centre."""
    try:
        seen = np.asarray(points, float)
    except (TypeError, ValueError):
        kind = type(points).__name__
        raise InputError(f"head_pose takes points, such as fit.points, not a {kind}") from None
    if seen.shape != (_POINTS, 2):
        raise InputError(f"head_pose takes the 68 iBUG points as (68, 2), not {seen.shape}")
    if not np.isfinite(seen).all():
        raise InputError("head_pose needs all 68 points, but one is NaN or infinite")
    return np.asarray(seen - seen.mean(axis=0))


@cache
def _shape_model() -> Array:
    """(1 + modes, 68, 3) in centimetres: the mean, and modes of one standard deviation."""
    return np.asarray(np.load(Path(__file__).with_name("head.npy")), np.float32)
