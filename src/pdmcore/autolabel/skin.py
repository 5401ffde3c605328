"""From a skin probability map to a mask, by a threshold that adapts to each photo.

The photo's chrominance histogram is split at its valleys into colour classes, and a class is skin
if its pixels are probable enough on average. So the threshold falls where this photo has few
pixels, and, unlike re-estimating the model from its own result, a first mistake cannot grow.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.opencv import cv2
from pdmcore.autolabel import kernels
from pdmcore.autolabel.photo import Channels, View, colour_photo
from pdmcore.autolabel.skin_model import HAND_SKIN, SkinModel

THUMBNAIL = 200  # pixels along the longer side: enough for a histogram and for finding regions
_BINS = 96  # along each axis of the chrominance histogram, which is centred on grey
_BIN_WIDTH = 1.5  # levels
_BIN_BLUR = 1.3  # bins: about the step that JPEG leaves in chroma
_LEAST_SHARE = 0.003  # of the photo, for a class to be the reference
_LEAST_PROBABILITY = 0.15  # between grey's 0.06 and that of very pale skin, 0.3
_OF_THE_BEST = 0.5  # a skin class is at least this probable, relative to the best one
_LEAST_SHOULDER = 0.03  # the probability of the pinkest or palest patches of skin
_SHALLOW = 0.6  # a dip that stays above this share of a peak does not set the peak apart
_SHADOW = 0.4  # of well-lit skin's luma; darker pixels of the same hue are shadow, hair or wood
_WARM = 4.5  # levels of Cr above grey
_TINTED_PROBABILITY = 0.005  # the probability of skin under a strongly coloured light
_EDGE = 0.25  # a change in log luma between neighbouring samples that shading alone does not make
_SPECK = 0.02  # a region under this share of the largest one's area is dropped


@dataclass(frozen=True)
class SkinRule:
    """Which colours are skin in one photo: a table over chrominance bins and a range of luma."""

    table: Array
    darkest: float = 0
    brightest: float = 255

    def mask(self, pixels: Array) -> Array:
        """(height, width) uint8, 255 on the skin of BGR `pixels`."""
        luma = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
        lit = (luma >= int(self.darkest)) & (luma <= int(self.brightest))
        mask = (self.table.take(_bins(pixels)) & lit).view(np.uint8) * np.uint8(255)
        return cv2.medianBlur(mask, 3)


def skin_mask(
    image: ImageLike, *, skin: SkinModel = HAND_SKIN, channels: Channels = "bgr"
) -> Array:
    """Where a colour photo shows skin: (height, width) bool. The threshold adapts to the photo.

    Args:
        skin: the model of skin colour.
        channels: "bgr" or "rgb", the order of an array's colours.

    Raises:
        LabelError: if the photo is grey.
    """
    photo = colour_photo(image, channels)
    thumbnail = View.thumbnail(photo, THUMBNAIL).pixels
    rule = next(skin_rules(thumbnail, skin), None)
    if rule is None:
        return np.zeros(photo.shape[:2], bool)
    dim = replace(rule, darkest=rule.darkest / 2)
    shaded = cv2.resize(_shaded(thumbnail, dim, 1.5 * rule.darkest), photo.shape[1::-1])
    mask = rule.mask(photo) | (dim.mask(photo) * shaded)
    _, regions, stats, _ = cv2.connectedComponentsWithStats(mask)
    areas = np.r_[0, stats[1:, cv2.CC_STAT_AREA]]
    return np.asarray((areas > _SPECK * areas.max())[regions])


def skin_rules(thumbnail: Array, skin: SkinModel) -> Iterator[SkinRule]:
    """Yields rules for which colours are skin, the likeliest first; none if there is no skin.

    The later ones serve a caller that can check the result, when the background is skin-coloured:
    each class alone, then the lighter, redder, paler and darker parts of the first rule.
    """
    bins = _bins(thumbnail).ravel()
    counts = np.bincount(bins, minlength=_BINS**2).reshape(_BINS, _BINS)
    height = cv2.GaussianBlur(counts.astype(np.float32), (15, 15), _BIN_BLUR)
    peaks = _climb(height)
    classes = peaks[bins]
    sizes = np.bincount(classes, minlength=_BINS**2)
    totals = np.bincount(classes, skin.score(thumbnail).ravel(), minlength=_BINS**2)
    scores = totals / np.maximum(sizes, 1)
    large = np.flatnonzero((sizes >= _LEAST_SHARE * len(bins)) & (scores >= _LEAST_PROBABILITY))
    if not len(large):
        return
    luma = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY).ravel()

    def lit(table: Array) -> SkinRule:
        return SkinRule(table, _SHADOW * float(np.percentile(luma[table[bins]], 75)))

    probable = scores[peaks] >= max(_OF_THE_BEST * scores[large].max(), _LEAST_PROBABILITY)
    first = lit(_with_shoulders(probable, height, peaks) & (scores[peaks] >= _LEAST_SHOULDER))
    yield first
    if len(large) > 1:
        yield lit(scores[peaks] >= _LEAST_PROBABILITY)
        for peak in large[np.argsort(-scores[large])][:3]:
            yield lit(peaks == peak)
    split, _ = cv2.threshold(luma[first.table[bins]], 0, 1, cv2.THRESH_OTSU)
    yield replace(first, darkest=split)
    reds = (bins[first.table[bins]] // _BINS).astype(np.uint8)
    redder = np.arange(_BINS**2) // _BINS > cv2.threshold(reds, 0, 1, cv2.THRESH_OTSU)[0] - 1
    yield replace(first, table=first.table & redder)
    yield replace(first, table=first.table & ~redder)
    yield replace(first, darkest=first.darkest / 2)
    yield replace(first, darkest=_SHADOW * split / 2, brightest=split)


def generous_rule(thumbnail: Array, skin: SkinModel) -> SkinRule:
    """Every colour that could be skin, for a caller that can check what it finds."""
    bins = _bins(thumbnail).ravel()
    counts = np.bincount(bins, minlength=_BINS**2)
    scores = np.bincount(bins, skin.score(thumbnail).ravel(), _BINS**2) / np.maximum(counts, 1)
    warm = np.arange(_BINS**2) // _BINS >= _BINS / 2 + _WARM / _BIN_WIDTH
    return SkinRule(scores >= np.where(warm, _TINTED_PROBABILITY, 0.5), kernels.DARK_LUMA)


def _shaded(thumbnail: Array, dim: SkinRule, bright: float) -> Array:
    """1 where skin's colour fades from `bright` into shade with no edge, as a cast shadow has."""
    luma = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY)
    square = np.ones((3, 3), np.uint8)
    smooth = cv2.morphologyEx(np.log(luma + np.float32(8)), cv2.MORPH_GRADIENT, square) < _EDGE
    _, patches = cv2.connectedComponents(dim.mask(thumbnail) * smooth, connectivity=4)
    lit = np.bincount(patches.ravel(), (luma > bright).ravel()) > 0.1 * np.bincount(patches.ravel())
    lit[0] = False
    return cv2.dilate(lit[np.asarray(patches, int)].astype(np.uint8), square)


def _bins(pixels: Array) -> Array:
    planes = kernels.chrominance(pixels.ravel(), ratios=False)
    planes *= 1 / _BIN_WIDTH
    planes += _BINS / 2 - 128 / _BIN_WIDTH
    red, blue = planes.clip(0, _BINS - 1, out=planes).astype(np.int16)
    return np.asarray(red * _BINS + blue).reshape(pixels.shape[:2])


def _with_shoulders(table: Array, height: Array, peaks: Array) -> Array:
    """Adds the classes that only a shallow dip parts from skin: its pinker or paler patches."""
    for _ in range(2):
        beside = cv2.dilate(height * table.reshape(height.shape), np.ones((3, 3), np.uint8))
        joined = np.minimum(beside, height).ravel() > _SHALLOW * height.ravel()[peaks]
        table = table | (np.bincount(peaks[joined], minlength=_BINS**2) > 0)[peaks]
    return table


def _climb(height: Array) -> Array:
    """For each bin of a histogram, the peak that steepest ascent leads to."""
    around = sliding_window_view(np.pad(height, 1, constant_values=-1), (3, 3))
    row, column = np.divmod(around.reshape(-1, 9).argmax(axis=1), 3)
    uphill = np.arange(_BINS**2) + ((row - 1) * _BINS + column - 1) * (height.ravel() > 0)
    for _ in range(7):  # each round doubles the steps taken
        uphill = uphill[uphill]
    return np.asarray(uphill)
