"""Finding where the hand ends, on a bare arm, at a sleeve or at the edge of the photo."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import at, distances
from pdmcore.autolabel.hands.digits import Digits
from pdmcore.autolabel.kernels import k_curvature
from pdmcore.errors import LabelError

# A palm's length runs from the root of the middle finger to the wrist.
_PALM_RADII = 2.38  # a usual palm's length, in radii of its inscribed circle
_PALM_FINGERS = 1.35  # a usual palm's length, in lengths of the middle finger
_PLAY = 0.08  # palm lengths: the deviation of the wrist's bend from its expected place
_NEAREST = 0.01  # palm lengths: points within this of the nearest share in the choice
_LEAST_SHOWN = 0.58  # of the palm's length, when a sleeve or the frame cuts it
_RISE = 0.05  # palm lengths: once this far past its nearest, the outline is leaving the fingers
_NEAREST_CUFF = 0.6  # palm lengths: a corner nearer to the fingers belongs to the hand itself
_FARTHEST_WRIST = 1.3  # palm lengths: beyond this it is all forearm
_CORNER = 0.55  # the k-curvature where the outline turns along a cuff or the frame: 67°
_NARROWEST = 0.95  # radii: less than any wrist's width
_WIDTH = (0.35, 1.1)  # in palm lengths, from a slim wrist to a palm that the frame cuts


def find_wrist(digits: Digits, solid: Array) -> tuple[float, float]:
    """The fractional indices on the outline of the thumb's side of the wrist, and the other."""
    valleys = digits.valleys
    root = valleys[1:3].mean(axis=0)
    finger = float(np.linalg.norm(digits.tips[2] - root))
    radius = _palm_radius(digits, solid)
    palm = (_PALM_RADII * radius + _PALM_FINGERS * finger) / 2
    reach = distances(digits.outline, root) / palm
    outward = np.sign(cv2.contourArea(digits.outline.astype(np.float32), oriented=True))
    corners = outward * k_curvature(digits.outline, max(2, round(0.13 * palm)))
    thumb_side = _down_the_arm(digits.zones[0], digits.zones[1], reach, corners, palm)
    far_side = _down_the_arm(digits.zones[8], digits.zones[7], reach, corners, palm)
    bend = -outward * k_curvature(digits.outline, max(2, round(0.25 * palm)))[thumb_side]
    weights = (np.maximum(bend, 0) + 0.1) * np.exp(-0.5 * ((reach[thumb_side] - 1) / _PLAY) ** 2)
    level = float(reach[thumb_side] @ weights / weights.sum())
    # The less arm shows, the less its bend can be judged.
    level = 1 + (level - 1) * float(np.clip((reach[thumb_side].max() - 1) / (3 * _PLAY), 0, 1))
    first, last = _crossings(digits.outline, reach, (thumb_side, far_side), level, radius)
    # The opposite point is halfway between the one as far from the fingers and the nearest one.
    across = distances(digits.outline[far_side], at(digits.outline, np.array([first]))[0]) / palm
    weights = np.exp((across.min() - across) / _NEAREST)
    last = (last + float(far_side @ weights / weights.sum())) / 2
    width = np.linalg.norm(np.diff(at(digits.outline, np.array([first, last])), axis=0)) / palm
    if not _WIDTH[0] <= width <= _WIDTH[1]:
        raise LabelError("the wrist cannot be told from what is behind it")
    return first, last


def _crossings(
    outline: Array, reach: Array, sides: tuple[Array, Array], level: float, radius: float
) -> tuple[float, float]:
    """The indices at which the two `sides` reach `level`.

    Where a cuff has rounded corners the sides would meet along it, so they stop a wrist apart.
    """
    levels = np.linspace(level, _NEAREST_CUFF, 30)
    firsts, lasts = (np.interp(levels, np.maximum.accumulate(reach[run]), run) for run in sides)
    widths = distances(at(outline, firsts), at(outline, lasts))
    wide = int((widths > _NARROWEST * radius).argmax())
    return float(firsts[wide]), float(lasts[wide])


def _down_the_arm(tip: float, valley: float, reach: Array, corners: Array, palm: float) -> Array:
    """The outline's indices from an outer digit's tip, away from its valley, up to any corner.

    `reach` is each point's distance from the fingers' root, in lengths of the `palm`.
    """
    step = 1 if tip > valley else -1
    first = int(np.clip(tip + step * abs(valley - tip) / 2, 0, len(reach) - 1))
    run = np.arange(first, len(reach) if step > 0 else -1, step)
    risen = reach[run] > np.minimum.accumulate(reach[run]) + _RISE
    turning_back = risen & (gaussian_filter1d(reach[run], 0.04 * palm, order=1) < 0)
    ended = (turning_back | (corners[run] > _CORNER)) & (reach[run] > _NEAREST_CUFF)
    ended |= risen & (reach[run] > _FARTHEST_WRIST)
    if ended.any():
        run = run[: ended.argmax() + 1]
    run = run[reach[run].argmin() :]
    if reach[run].max() < _LEAST_SHOWN:
        raise LabelError("the wrist and much of the palm are hidden or out of the photo")
    return run


def _palm_radius(digits: Digits, solid: Array) -> float:
    """The radius of the largest circle in the palm; a forearm may hold a larger one."""
    near = np.zeros_like(solid)
    x, y = np.rint(digits.valleys[2]).astype(int).tolist()
    cv2.circle(near, (x, y), round(1.6 * digits.span), (1,), -1)
    return float(cv2.minMaxLoc(cv2.distanceTransform(solid, cv2.DIST_L2, 5), near)[1])
