"""Finding the five tips and four valleys on an outline, and refusing what is not an open hand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter1d

from pdmcore._base.arrays import Array
from pdmcore.autolabel.curves import at, distances
from pdmcore.autolabel.kernels import k_curvature
from pdmcore.errors import LabelError

DIGITS = ("thumb", "index", "middle", "ring", "little")
_TIP_SHARPNESS = 0.76  # the k-curvature of an 80° corner
_ZONE = 0.9  # a zone of high curvature is where it stays above this share of its peak

# What an open hand measures, in spans: the distance from the index finger's valley to the little
# finger's. The limits are wide enough for any open hand, and a half-hidden gap falls outside them.
_LENGTHS = {"thumb": (0.6, 2.6), "little": (0.75, 2.3)}
_FINGER_LENGTH = (1.1, 3.0)
_WIDTH = (0.24, 0.72)
_THUMB_WIDTH = (0.28, 0.95)
_THUMB_VALLEY = (0.62, 1.9)  # from the index finger's valley
_OF_THE_MIDDLE = {0: (0.72, 1.08), 2: (0.74, 1.05), 3: (0.48, 0.9)}  # index, ring, little
_THUMB_GAP_EXCESS = (0.12, np.inf)  # of the thumb's gap between valleys over the little finger's
_THUMB_SETBACK = (0.1, np.inf)  # of the thumb's valley, behind the index finger's
_VALLEY_ACROSS = (0.33, 0.7)  # of the middle valley, from the index finger's
_VALLEY_ARCH = (0.03, 0.32)  # of the middle valley, beyond the line through its two neighbours


@dataclass(frozen=True)
class Digits:
    """An `outline` (n, 2) that starts on the forearm and meets the thumb first, and on it the
    fractional indices of the nine `zones` of high curvature: tip, valley, tip and so on."""

    outline: Array
    zones: Array

    @cached_property
    def tips(self) -> Array:
        """(5, 2), thumb first."""
        return at(self.outline, self.zones[::2])

    @cached_property
    def valleys(self) -> Array:
        """(4, 2), the thumb's first."""
        return at(self.outline, self.zones[1::2])

    @cached_property
    def span(self) -> float:
        """The distance across the roots of the middle and ring fingers."""
        return float(np.linalg.norm(self.valleys[1] - self.valleys[3]))


def find_digits(outline: Array, k: int) -> Digits:
    """Reads a closed clockwise `outline` with evenly spaced points; `k` is about 1.3 finger widths.

    Raises `LabelError` unless five neighbouring sharp turns measure up as a thumb and fingers.
    """
    if len(outline) < 12 * k:
        raise LabelError("the skin region has no fingers")
    curvature = k_curvature(outline, k)
    highest = maximum_filter1d(curvature, 2 * k + 1, mode="wrap")
    tips = np.flatnonzero((curvature == highest) & (curvature > _TIP_SHARPNESS))
    tips = tips[np.diff(tips, append=tips[:1] + len(outline)) > k]
    if len(tips) < 5:
        raise LabelError("the fingers cannot be told apart: spread all five")
    runs = [np.roll(tips, -first)[:5] for first in range(len(tips))]

    def cost(run: Array) -> float:
        """Fingers are sharper than a sleeve's corners, and close together along the outline."""
        extent = (run[4] - run[0]) % len(outline)
        return float(extent / (100 * k) - curvature[run].sum())

    runs.sort(key=cost)
    refusals = []
    for run in runs[:4]:
        start = run[0] - (run[0] - run[4]) % len(outline) // 2
        turned = np.roll(outline, -start, axis=0)
        try:
            digits = _read(turned, np.roll(curvature, -start), (run - start) % len(outline), k)
            _check(digits)
        except LabelError as refusal:
            refusals.append(refusal)
        else:
            return digits
    raise refusals[0]


def _read(outline: Array, curvature: Array, tips: Array, k: int) -> Digits:
    zones = np.empty(9)
    zones[::2] = [_zone_centre(curvature, tip, k // 2) for tip in tips]
    for gap in range(4):
        between = outline[tips[gap] : tips[gap + 1]]
        depth = distances(between, between[0]) + distances(between, between[-1])
        # Only the deep end of a gap is searched, so that the notch of a ring is not taken.
        deep = np.flatnonzero(depth >= depth.max() - 0.8 * k) + tips[gap]
        valley = int(deep[curvature[deep].argmin()])
        zones[2 * gap + 1] = _zone_centre(-curvature, valley, k)
    if (np.diff(zones) < k / 2).any():
        raise LabelError("the fingers cannot be told apart: spread all five")
    valleys = at(outline, zones[1::2])
    apart = distances(valleys[1:], valleys[:-1])
    if apart[0] < apart[2]:
        return Digits(outline[::-1], len(outline) - 1 - zones[::-1])
    return Digits(outline, zones)


def _zone_centre(curvature: Array, peak: int, reach: int) -> float:
    """The centroid of the zone round `peak`, which is far steadier than the peak itself."""
    near = np.arange(max(peak - reach, 0), min(peak + reach + 1, len(curvature)))
    weights = np.maximum(curvature[near] - _ZONE * curvature[peak], 0)
    return float(near @ weights / weights.sum()) if weights.any() else float(peak)


def _check(digits: Digits) -> None:
    tips, valleys, span = digits.tips, digits.valleys, max(digits.span, 1e-9)

    def require(length: float, limits: tuple[float, float], problem: str) -> None:
        if not limits[0] <= length / span <= limits[1]:
            raise LabelError(f"the fingers cannot be told apart: {problem}")

    for name, tip, valley in zip(DIGITS, tips, valleys[[0, 1, 2, 3, 3]], strict=True):
        length = float(np.linalg.norm(tip - valley))
        require(length, _LENGTHS.get(name, _FINGER_LENGTH), f"the {name} has the wrong length")
    for digit, name in enumerate(DIGITS):
        for width in _widths(digits, digit):
            require(width, _WIDTH if digit else _THUMB_WIDTH, f"the {name} has the wrong width")
    fingers = distances(tips[1:], (valleys[[1, 1, 2, 3]] + valleys[[1, 2, 3, 3]]) / 2)
    for finger, limits in _OF_THE_MIDDLE.items():
        require(span * fingers[finger] / fingers[1], limits, "one is bent or cut short")
    apart = distances(valleys[1:], valleys[:-1])
    require(apart[0], _THUMB_VALLEY, "no thumb stands apart from them")
    require(apart[0] - apart[2], _THUMB_GAP_EXCESS, "no thumb stands apart from them")
    across = (valleys[3] - valleys[1]) / span
    forward = across[::-1] * (1, -1)
    forward *= np.sign(forward @ (tips[2] - valleys[2]))
    require(forward @ (valleys[2] - valleys[1]), _VALLEY_ARCH, "two of them touch")
    require(across @ (valleys[2] - valleys[1]), _VALLEY_ACROSS, "two of them touch")
    require(forward @ (valleys[1] - valleys[0]), _THUMB_SETBACK, "the thumb touches the hand")


def _widths(digits: Digits, digit: int) -> Array:
    """The digit's width at several places along its free length."""
    tip = digits.zones[2 * digit]
    free = np.diff(digits.zones)[max(2 * digit - 1, 0) : 2 * digit + 1].min()
    back = np.linspace(0.45 * digits.span, max(0.6 * free, 0.45 * digits.span), 4)
    far_side = at(digits.outline, tip + np.arange(0.3 * digits.span, free + 0.3 * digits.span + 1))
    return np.array([distances(far_side, point).min() for point in at(digits.outline, tip - back)])
