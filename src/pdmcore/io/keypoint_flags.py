"""The flag that COCO, and YOLO after it, give to each point."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io.records import Sample

UNLABELLED = 0
OCCLUDED = 1  # It is covered, but was placed.
VISIBLE = 2
_VISIBLE_FROM_SCORE = 0.5


def flags_of(sample: Sample) -> list[int]:
    """Each point's flag."""
    flags = np.full(len(sample.points), VISIBLE)
    if sample.visible is not None:
        flags[~sample.visible] = OCCLUDED
    flags[np.isnan(sample.points[:, 0])] = UNLABELLED
    return [int(flag) for flag in flags]


def apply_flags(samples: list[Sample], flags: list[Array]) -> None:
    """Makes the unlabelled points of a set missing, and marks the occluded ones.

    Some sets use only 0 and 1, and mean by 1 that a point is in view. A prediction has each
    point's score in place of its flag, and puts a point that it has not seen at the origin.
    """
    tells_occlusion = any(VISIBLE in its_flags for its_flags in flags)
    for sample, its_flags in zip(samples, flags, strict=True):
        sample.points[~(its_flags > UNLABELLED)] = np.nan
        if (its_flags % 1 > 0).any():
            sample.points[(sample.points == 0).all(axis=1)] = np.nan
            sample.visible = its_flags >= _VISIBLE_FROM_SCORE
            if sample.confidence is None:
                sample.confidence = float(np.nanmean(its_flags))
        elif tells_occlusion and OCCLUDED in its_flags:
            sample.visible = its_flags != OCCLUDED
