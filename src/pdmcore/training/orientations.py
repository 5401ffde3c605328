"""The poses from which fits begin, as rows of scale, angle, x, y and whether it is mirrored."""

import numpy as np

from pdmcore._base.arrays import Array

_REACH = np.radians(30)  # one orientation serves objects that are rotated this far from it
_COMPASS_STEP = 5  # degrees between the orientations that are considered
_RARE_SHARE = 0.02  # of the objects, which may stay out of every orientation's reach

# Retries go a little beyond the careless boxes that the steps are trained on.
RETRY_ROTATION = 0.35  # radians
_RETRY_SHIFT = 0.13  # as a share of the object's size
_RETRY_SCALES = (0.82, 1.2)


def retries(extent: float, *, turned: bool = True) -> Array:
    """Other starts for a doubtful fit, relative to the first. Some may be `turned`."""
    step = _RETRY_SHIFT * extent
    rotated = [_pose(angle=angle) for angle in (RETRY_ROTATION, -RETRY_ROTATION) if turned]
    shifted = [_pose(x=x, y=y) for x in (step, -step) for y in (step, -step)]
    scaled = [_pose(scale=scale) for scale in _RETRY_SCALES]
    return np.array([*rotated, *shifted, *scaled])


def choose_orientations(angles: Array, mirrored: Array, *, reflect: bool) -> tuple[Array, Array]:
    """Start orientations that cover the training poses, and each pose's rotation from its own.

    They are chosen greedily, the one that serves the most objects first. With `reflect`, mirrored
    ones are added even if training showed only one side.
    """
    rotations = np.exp(1j * angles)
    compass = np.exp(1j * np.radians(np.arange(0, 360, _COMPASS_STEP)))
    in_reach = abs(np.angle(rotations / compass[:, None])) <= _REACH
    # A candidate is a direction and a side, and serves some of the objects.
    candidates = np.concatenate([in_reach & ~mirrored, in_reach & mirrored])
    unserved = np.ones(len(angles), bool)
    residuals = np.zeros(len(angles))
    chosen: list[tuple[float, bool]] = []
    while unserved.sum() > _RARE_SHARE * len(angles):
        served = candidates[np.argmax((candidates & unserved).sum(axis=1))] & unserved
        centre = float(np.angle(rotations[served].sum()))
        residuals[served] = np.angle(rotations[served] * np.exp(-1j * centre))
        chosen.append((centre, bool(mirrored[served][0])))
        unserved &= ~served
    if reflect and len({side for _, side in chosen}) == 1:
        chosen += [(-angle, not side) for angle, side in chosen]
    return np.array([_pose(angle=angle, mirrored=side) for angle, side in chosen]), residuals


def _pose(
    *, scale: float = 1, angle: float = 0, x: float = 0, y: float = 0, mirrored: bool = False
) -> Array:
    return np.array([scale, angle, x, y, mirrored], np.float32)
