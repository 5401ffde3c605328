"""The real clips, and their references, which are model-labelled.

A shape is right if its mean distance from the reference is under 5% of the reference's longer side
and, for a hand, every fingertip is within 15%.
"""

import cv2
import numpy as np

import pdmcore
from pdmcore.video import read_frames
from support.trials import DATA

MAX_MEAN_ERROR = 0.05  # of the reference's longer side
MAX_TIP_ERROR = 0.15  # likewise
FINGERTIPS = [4, 8, 12, 16, 20]
PALM = [0, 1, 2, 5, 9, 13, 17]


def frames_of(name):
    (path,) = (DATA / "clips").glob(f"{name}.m*")
    with read_frames(path) as frames:
        yield from frames


def reference_of(name):
    """(frames, objects, points, 2), NaN where there is no object."""
    return np.load(DATA / "clips" / f"{name}.npz")["points"][..., :2].astype(float)


def errors_of(points, reference):
    """As shares of the reference's longer side. NaN for a point that the reference lacks."""
    sides = np.fmax.reduce(reference) - np.fmin.reduce(reference)
    return np.linalg.norm(points - reference, axis=1) / sides.max()


def is_right(points, reference):
    errors = errors_of(points, reference)
    is_hand = len(reference) == 21
    if is_hand and (errors[FINGERTIPS] >= MAX_TIP_ERROR).any():
        return False
    return bool(np.isfinite(errors).any() and np.nanmean(errors) < MAX_MEAN_ERROR)


def labelled(name, count):
    """A set of each object in evenly spaced frames of a clip, and those frames' numbers."""
    references = reference_of(name)
    has_labels = np.isfinite(references[..., 0]).sum(axis=-1) > 2
    usable = np.flatnonzero(has_labels.all(axis=1))
    chosen = usable[np.linspace(0, len(usable) - 1, count).round().astype(int)].tolist()
    images = [frame.image for frame in frames_of(name) if frame.index in chosen]
    shapes = references[chosen].reshape(-1, *references.shape[2:])
    objects = range(references.shape[1])
    return pdmcore.Dataset([image for image in images for _ in objects], shapes), chosen


def lightness(image, joints):
    """CIE L*, from 0 to 100, of the skin between a hand's wrist and its knuckles."""
    mask = np.zeros(image.shape[:2], np.uint8)
    corners = joints[PALM][np.isfinite(joints[PALM, 0])]
    cv2.fillConvexPoly(mask, cv2.convexHull(corners.round().astype(np.int32)), 1)
    return np.median(cv2.cvtColor(image, cv2.COLOR_BGR2Lab)[mask > 0, 0]) * 100 / 255
