"""Small summaries of a labelled picture, by which its copies and its neighbouring frames are told.

Each holds only local detail, so brightness, contrast, resolution and compression hardly change
it, and a plain backdrop adds nothing to it. The fingerprints in model files are made from
`picture` and `subject`: a change to how those are computed stops old fingerprints from matching.
"""

import zlib
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore._base.opencv import cv2
from pdmcore.data.dataset import Dataset

# Cells along a thumbnail's side. At this size a heavily compressed copy still correlates by 0.98.
THUMBNAIL_SIDE = 32
# Cells along a side of the map of the surroundings.
SURROUNDINGS_SIDE = 64
# Detail is what a blur of this many cells takes away.
DETAIL_SIGMA = 1.5
# Detail weaker than this share of the picture's contrast counts for little.
FAINT_DETAIL = 0.1
# The surroundings discount detail up to this share, which includes the grain of a table or a wall.
FAINT_SURROUNDINGS = 0.2
# The subject is the labels' box, with a margin of this share of its longer side all round.
SUBJECT_MARGIN = 0.1
# The subject is reduced to about this many pixels a side before it is sampled.
SUBJECT_SIDE = 4 * THUMBNAIL_SIDE
# Cells round the object, and along the picture's edge, that are no part of the surroundings.
RIM = 2


@dataclass(frozen=True, eq=False)
class Signature:
    """What one sample looks like.

    Attributes:
        checksum: of the pixels; None if the picture is blank or missing.
        picture, subject: the detail of the whole picture and of the labels' box, as vectors of
            unit length, or of zeros if there is none. Their inner products are correlations.
        surroundings: the detail outside the labels, about 1 where it is strong; NaN elsewhere.
    """

    checksum: int | None
    picture: Array
    subject: Array
    surroundings: Array

    @classmethod
    def of(cls, pixels: Array, points: Array) -> "Signature":
        """Of uint8 pixels, grey or BGR(A), and their labels (points, 2), which may have NaN."""
        grey = np.ascontiguousarray(pixels if pixels.ndim == 2 else _grey(pixels))
        placed = points[~np.isnan(points[:, 0])]
        small = _reduced(grey, SUBJECT_SIDE, SUBJECT_SIDE)
        picture = _unit_detail(small)
        return cls(
            checksum=zlib.crc32(grey.data) if picture.any() else None,
            picture=picture,
            subject=_unit_detail(_cut_out(grey, placed)),
            surroundings=_surroundings(small, (placed + 0.5) / grey.shape[::-1]),
        )

    @property
    def identity(self) -> tuple[int, bytes] | None:
        """A key that only the samples of one picture share; None if it is blank or missing."""
        return None if self.checksum is None else (self.checksum, self.picture.tobytes())


def signatures_of(data: Dataset) -> list[Signature]:
    """Each sample's signature. One without an image is like no other."""
    blank = np.zeros((1, 1), np.uint8)
    return [
        Signature.of(data.image(index) if data.has_image(index) else blank, data.shapes[index])
        for index in range(len(data))
    ]


def _grey(pixels: Array) -> Array:
    if pixels.shape[2] == 1:
        return pixels[..., 0]
    return np.asarray(cv2.cvtColor(np.ascontiguousarray(pixels), cv2.COLOR_BGR2GRAY))


def _reduced(grey: Array, width: int, height: int) -> Array:
    return np.asarray(cv2.resize(grey, (width, height), interpolation=cv2.INTER_AREA), np.float32)


def _detail(grey: Array, side: int, faint: float) -> Array:
    """A thumbnail less its blur, scaled so that strong detail has the same weight everywhere."""
    thumbnail = _reduced(grey, side, side)
    thumbnail -= thumbnail.mean()
    detail = thumbnail - cv2.GaussianBlur(thumbnail, (0, 0), DETAIL_SIGMA)
    energy = cv2.GaussianBlur(detail**2, (0, 0), DETAIL_SIGMA)
    floor = max(faint * float(thumbnail.std()), 0.5)  # half a grey level is rounding
    return np.asarray(detail / np.sqrt(energy + floor**2))


def _unit_detail(grey: Array) -> Array:
    detail = _detail(grey, THUMBNAIL_SIDE, FAINT_DETAIL).ravel()
    length = np.linalg.norm(detail)
    # Less than one cell's worth of detail is a blank picture.
    return detail / length if length > 1 else np.zeros_like(detail)


def _cut_out(grey: Array, placed: Array) -> Array:
    """The labels' box with its margin, placed to a fraction of a pixel."""
    nothing = np.zeros((1, 1), np.float32)
    if not len(placed):
        return nothing
    low, high = np.reshape(bounding_box(placed), (2, 2)) + 0.5
    margin = SUBJECT_MARGIN * (high - low).max()
    low = np.maximum(low - margin, 0)
    high = np.minimum(high + margin, grey.shape[::-1])
    if (high - low).min() < 1:
        return nothing
    first, last = np.floor(low).astype(int), np.ceil(high).astype(int)
    width, height = np.minimum(last - first, SUBJECT_SIDE).tolist()
    window = _reduced(grey[first[1] : last[1], first[0] : last[0]], width, height)
    zoom = np.divide((width, height), last - first)
    step = (high - low) * zoom / SUBJECT_SIDE
    origin = (low - first) * zoom + step / 2 - 0.5
    return np.asarray(
        cv2.warpAffine(
            window,
            np.column_stack([np.diag(step), origin]),
            (SUBJECT_SIDE, SUBJECT_SIDE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
    )


def _surroundings(grey: Array, shares: Array) -> Array:
    """The detail outside the hull of points that are given as shares of the width and height."""
    detail = _detail(grey, SURROUNDINGS_SIDE, FAINT_SURROUNDINGS)
    inside = np.zeros(detail.shape, np.uint8)
    if len(shares):
        cells = np.floor(np.clip(shares, -1, 2) * SURROUNDINGS_SIDE).astype(np.int32)
        cv2.fillConvexPoly(inside, cv2.convexHull(cells), (1,))
    left_out = cv2.dilate(inside, np.ones((2 * RIM + 1, 2 * RIM + 1), np.uint8)) > 0
    left_out[:RIM] = left_out[-RIM:] = True
    left_out[:, :RIM] = left_out[:, -RIM:] = True
    return np.where(left_out, np.nan, detail).astype(np.float16)
