"""Finding the five tips and four valleys on an outline, and refusing what is not an open hand."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.autolabel.curves import arc_lengths, at, distances, resample
from pdmcore.autolabel.hands.gaps import NOT_APART, choose_gaps, digit_length
from pdmcore.autolabel.hands.mending import mend
from pdmcore.autolabel.hands.seams import Notch, find_notches
from pdmcore.autolabel.hands.silhouette import RADIUS, Silhouette
from pdmcore.autolabel.kernels import k_curvature
from pdmcore.errors import LabelError

DIGITS = ("thumb", "index", "middle", "ring", "little")
_K = round(0.55 * RADIUS)  # of the k-curvature: a little over a finger's width
_TIP_SHARPNESS = 0.76  # the k-curvature of an 80° corner
_ZONE = 0.9  # a zone of high curvature is where it stays above this share of its peak
# In spans: the distance from the index finger's valley to the little finger's.
_FINGER_WIDTH = (0.24, 0.75)
_THUMB_WIDTH = (0.24, 0.95)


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

    @cached_property
    def widths(self) -> Array:
        """(5,), each the median of a few places along the digit's free length."""
        return np.array([self._width(digit) for digit in range(len(DIGITS))])

    def _width(self, digit: int) -> float:
        tip = self.zones[2 * digit]
        free = np.diff(self.zones)[max(2 * digit - 1, 0) : 2 * digit + 1].min()
        back = np.linspace(0.45 * self.span, max(0.6 * free, 0.45 * self.span), 4)
        near_side = at(self.outline, tip - back)
        far_side = at(self.outline, tip + 0.3 * self.span + np.arange(free + 1))
        return float(np.median([distances(far_side, point).min() for point in near_side]))


def find_digits(shape: Silhouette, outline: Array) -> Digits:
    """Reads the closed clockwise `outline` (n, 2) of `shape`, whose points are a sample apart.

    Raises `LabelError` unless it measures up as a thumb and four fingers.
    """
    if len(outline) < 12 * _K:
        raise LabelError("the skin region has no fingers")
    notches = find_notches(shape, outline)
    gaps, thumb_first = choose_gaps(outline, notches)
    opened, valleys = _cut_open(outline, gaps, shape.skin)
    curvature = k_curvature(opened, _K)
    tips = _tips(opened, curvature, valleys)
    zones = np.empty(9)
    zones[::2] = [_zone_centre(curvature, tip, _K // 2) for tip in tips]
    zones[1::2] = [_zone_centre(-curvature, _sharpest(-curvature, one), _K) for one in valleys]
    if curvature[tips].min() < _TIP_SHARPNESS or np.diff(zones).min() < _K / 2:
        raise LabelError(f"{NOT_APART}: one has no clear tip")
    if not thumb_first:
        opened, zones = opened[::-1], len(opened) - 1 - zones[::-1]
    digits = Digits(opened, zones)
    least, most = digits.span * np.transpose([_THUMB_WIDTH, *4 * [_FINGER_WIDTH]])
    if (digits.widths < least).any() or (digits.widths > most).any():
        raise LabelError(f"{NOT_APART}: one is too wide or too thin")
    return digits


def _cut_open(outline: Array, gaps: list[Notch], skin: Array) -> tuple[Array, Array]:
    """Leads the outline down each gap's seam and back, and mends each stretch between two valleys.

    Returns the new outline, which starts far from the fingers, and the valleys' indices (4,).
    """
    banks = [gap.banks(skin) for gap in gaps]
    stretches = []
    for first, second in ((3, 0), (0, 1), (1, 2), (2, 3)):
        start, stop = gaps[first], gaps[second]
        edge = np.roll(outline, -start.mouth, axis=0)[1 : (stop.mouth - start.mouth) % len(outline)]
        stretch = np.vstack([start.valley, banks[first][1], edge, banks[second][0], stop.valley])
        stretch = mend(stretch)
        stretches.append(resample(stretch, int(arc_lengths(stretch)[-1]) + 2)[:-1])
    arm = len(stretches[0]) // 2
    valleys = np.cumsum([len(stretch) for stretch in stretches]) - arm
    return np.roll(np.vstack(stretches), -arm, axis=0), valleys


def _tips(outline: Array, curvature: Array, valleys: Array) -> list[int]:
    """The sharpest point near the far end of each digit."""
    first, last = valleys[0], valleys[-1]
    starts = [first - digit_length(distances(outline[first::-1], outline[first])), *valleys]
    stops = [*valleys, last + digit_length(distances(outline[last:], outline[last]))]
    tips = []
    for digit, (start, stop) in enumerate(zip(starts, stops, strict=True)):
        root = outline[valleys[max(digit - 1, 0) : digit + 1]].mean(axis=0)
        farthest = start + int(distances(outline[start : stop + 1], root).argmax())
        tips.append(_sharpest(curvature, farthest))
    return tips


def _sharpest(curvature: Array, near: int) -> int:
    start = max(near - _K // 2, 0)
    return start + int(curvature[start : near + _K // 2 + 1].argmax())


def _zone_centre(curvature: Array, peak: int, reach: int) -> float:
    """The centroid of the zone round `peak`, which is far steadier than the peak itself."""
    near = np.arange(max(peak - reach, 0), min(peak + reach + 1, len(curvature)))
    weights = np.maximum(curvature[near] - _ZONE * curvature[peak], 0)
    return float(near @ weights / weights.sum()) if weights.any() else float(peak)
