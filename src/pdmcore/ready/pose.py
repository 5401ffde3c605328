"""Which way a head faces, from the 68 points of the iBUG scheme.

A 3-D shape model is fitted to the points under a scaled orthographic camera, by Gauss-Newton steps
on the pose and the shape together. Axes are the picture's: x right, y down, and z away.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError

_POINTS = 68
_JAW = slice(0, 17)
_FEATURES = slice(17, _POINTS)
_ITERATIONS = 6  # more change no angle by a tenth of a degree, up to 60°
_POSE_TERMS = 6  # a rotation, a change of scale, and a shift
# How far a point may lie from the model's, in centimetres. Chosen on rendered heads.
_FEATURE_NOISE = 0.2
_JAW_NOISE = 0.5
# On the far side, the jaw's points leave the jaw for the cheek's outline. Their noise grows by this
# share of how much further from the camera the turn has taken them.
_SLIDING = 1.5
_LEAST_THICKNESS = 0.05  # of the points' spread across their main axis, over that along it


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
    seen = _checked(points)
    mean, modes = _shape_model()
    turn, scale = _rough_pose(mean[_FEATURES], seen[_FEATURES])
    parameters = np.zeros(len(modes))
    for _ in range(_ITERATIONS):
        shape = (mean + np.tensordot(parameters, modes, 1)) @ turn.T
        # How the points move with each term. The shift is solved afresh each time.
        spins = np.cross(np.eye(3)[:, None], shape)
        shifts = np.broadcast_to(np.eye(3)[:2, None], (2, _POINTS, 3))
        moves = np.concatenate([spins, shape[None], shifts, modes @ turn.T])[..., :2]
        weights = 1 / _noise(mean, turn)[:, None]
        jacobian = (moves * weights).reshape(len(moves), -1)
        residuals = ((seen / scale - shape[:, :2]) * weights).ravel()
        prior = np.append(np.zeros(_POSE_TERMS), np.ones(len(modes)))
        pull = np.append(np.zeros(_POSE_TERMS), parameters)
        step = np.linalg.solve(jacobian @ jacobian.T + np.diag(prior), jacobian @ residuals - pull)
        turn = _nearest_rotation(np.eye(3) + np.cross(step[:3], np.eye(3)).T) @ turn
        scale *= np.exp(step[3])
        parameters += step[_POSE_TERMS:]
    yaw = np.arctan2(turn[2, 0], np.hypot(turn[0, 0], turn[1, 0]))
    pitch = -np.arctan2(turn[2, 1], turn[2, 2])
    roll = np.arctan2(turn[1, 0], turn[0, 0])
    return HeadPose(*np.degrees([yaw, pitch, roll]).tolist())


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
    features = seen[_FEATURES] - seen[_FEATURES].mean(axis=0)
    along, across = np.linalg.svd(features, compute_uv=False)
    if across <= _LEAST_THICKNESS * along:
        raise InputError("these points lie on a line or in one place, so they are not a face")
    return np.asarray(seen - seen.mean(axis=0))


@cache
def _shape_model() -> tuple[Array, Array]:
    """The mean (68, 3) in centimetres, and modes of one standard deviation. See recipes/face."""
    shapes = np.load(Path(__file__).with_name("head.npy")).astype(float)
    return shapes[0], shapes[1:]


def _rough_pose(shape: Array, seen: Array) -> tuple[Array, float]:
    """The rotation and scale that are nearest to the best affine camera."""
    camera = np.linalg.lstsq(shape - shape.mean(axis=0), seen - seen.mean(axis=0))[0].T
    left, scales, right = np.linalg.svd(camera, full_matrices=False)
    rows = left @ right
    return np.vstack([rows, np.cross(*rows)]), float(scales.mean())


def _noise(mean: Array, turn: Array) -> Array:
    noise = np.full(_POINTS, _FEATURE_NOISE)
    noise[_JAW] = _JAW_NOISE + _SLIDING * np.maximum(mean[_JAW, 0] * turn[2, 0], 0)
    return noise


def _nearest_rotation(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
