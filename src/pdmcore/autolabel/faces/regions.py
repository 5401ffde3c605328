"""The regions of skin that may hold a face."""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.photo import View

LEAST_EYE_DISTANCE = 16.0  # pixels
_REGIONS = 3  # a face and two hands


@dataclass(frozen=True)
class Region:
    """A region's `box`, as two corners (2, 2), and its inner `radius`, in the photo's pixels."""

    box: Array
    radius: float


def face_regions(thumbnail: View, mask: Array) -> list[Region]:
    """The largest regions of a thumbnail's skin `mask`, largest first.

    One with holes, as eyes and a mouth leave, counts as four times its size.
    """
    boundaries, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    sizes = {
        index: cv2.contourArea(boundary) * (4 if tree[0, index, 2] >= 0 else 1)
        for index, boundary in enumerate(boundaries)
        if tree[0, index, 3] < 0
    }
    regions = []
    for index in sorted(sizes, key=lambda index: -sizes[index])[:_REGIONS]:
        hull = cv2.convexHull(boundaries[index])
        solid = cv2.fillConvexPoly(np.zeros_like(mask), hull, (1,))
        radius = thumbnail.step * cv2.distanceTransform(np.pad(solid, 1), cv2.DIST_L2, 5).max()
        if radius > LEAST_EYE_DISTANCE:
            box = np.array([hull.min(axis=(0, 1)), hull.max(axis=(0, 1))])
            regions.append(Region(thumbnail.to_photo(box), float(radius)))
    return regions
