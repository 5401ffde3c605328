"""Refusing a hand whose outline follows the frame, or anything but a clear and smooth edge."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import arc_lengths, at
from pdmcore.autolabel.hands.digits import Digits
from pdmcore.autolabel.hands.silhouette import Silhouette, contrast
from pdmcore.autolabel.photo import sample
from pdmcore.errors import LabelError

_TIP_REACH = 0.35  # spans to each side of a tip
_GRAZE = 0.6  # of a digit's width that may lie on the frame: a round tip then lacks a tenth of it
_MOST_ON_FRAME = 0.1  # the share of the outline that may lie on the frame: one side of the palm
_BESIDE = 2.5  # samples by which smoothing may have moved the outline off the frame
_FAINT = 0.15  # an edge is faint below this share of the outline's median contrast
_MOST_FAINT = 0.1  # the share of the outline that may be faint
_MOST_RAGGED = 1.08  # the outline's length over that of a polygon with sides of half a finger width


class OutOfPhotoError(LabelError):
    """A hand was found, and the frame cuts one of its fingertips off."""


def check_tips_in_view(digits: Digits, shape: Silhouette) -> None:
    """A tip may graze the frame, but no more."""
    reach = _TIP_REACH * digits.span
    for tip, width in zip(digits.zones[::2], digits.widths, strict=True):
        near = at(digits.outline, tip + np.arange(-reach, reach))
        if _on_frame(near, shape).sum() > _GRAZE * width:
            raise OutOfPhotoError("a fingertip is out of the photo")


def check_edge(outline: Array, span: float, shape: Silhouette) -> None:
    """Checks the `outline` (n, 2) from wrist to wrist, whose points are a sample apart."""
    framed = _on_frame(outline, shape)
    if framed.mean() > _MOST_ON_FRAME:
        raise LabelError("part of the hand is out of the photo")
    # A seam has skin on both sides, and was judged when it was found.
    interior = cv2.erode(shape.solid, np.ones((5, 5), np.uint8))
    free = ~framed & (sample(interior, outline[None])[0] < 128)
    strength = contrast(outline, shape.pixels)[free]
    faint = np.mean(strength < _FAINT * np.median(strength)) if free.any() else 1
    coarse = at(outline, np.linspace(0, len(outline) - 1, round(4 * len(outline) / span)))
    ragged = arc_lengths(outline)[-1] / arc_lengths(coarse)[-1]
    if faint > _MOST_FAINT or ragged > _MOST_RAGGED:
        raise LabelError("the hand's edge cannot be told from the background")


def _on_frame(curve: Array, shape: Silhouette) -> Array:
    """Marks (n,) the points of `curve` beside which the skin reaches the edge of the picture."""
    last = np.array(shape.solid.shape[::-1]) - 1
    low, high = curve < _BESIDE, curve > last - _BESIDE
    on_edge = np.where(low, 0, np.where(high, last, curve))
    return np.asarray((low | high).any(axis=1) & (sample(shape.solid, on_edge[None])[0] > 127))
