"""How close the automatic labels come to people's, and how often a photo is refused."""

import numpy as np
from scipy.spatial import KDTree

import pdmcore
from pdmcore import autolabel
from pdmcore._base.opencv import cv2
from pdmcore.autolabel.curves import resample
from pdmcore.images import list_images
from support.trials import DATA

TIPS = [6, 17, 27, 37, 47]  # in the people's labels of the hands
JOINT_TIPS = [4, 8, 12, 16, 20]
WRONG_TIP = 0.1  # of the hand
IMM_EYES, IBUG_EYES = (slice(21, 29), slice(13, 21)), (slice(36, 42), slice(42, 48))


def attempt(labeller, image, **options):
    """The labels, or None if the image is refused."""
    try:
        return labeller(image, **options)
    except pdmcore.LabelError:
        return None


def overlap(mask, truth):
    """Intersection over union."""
    return (mask & truth).sum() / (mask | truth).sum()


def skin_overlaps(step=1):
    """The overlap of the built-in hand model's mask with the true one, for each HGR1 photo."""
    photos = list_images(DATA / "skin")[::step]
    truths = (cv2.imread(DATA / "skin" / "masks" / f"{one.stem}.png", 0) > 127 for one in photos)
    return np.array(list(map(overlap, map(autolabel.skin_mask, photos), truths)))


def transformed(image, points, degrees, mirrored, scale):
    """An image and its points, turned on a canvas that holds it all, then mirrored and scaled."""
    if degrees:
        height, width = image.shape[:2]
        side = round(np.hypot(width, height))
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        turn[:, 2] += (side - width) / 2, (side - height) / 2
        image = cv2.warpAffine(image, turn, (side, side))
        points = points @ turn[:, :2].T + turn[:, 2]
    if mirrored:
        image, points = image[:, ::-1], points * (-1, 1) + (image.shape[1] - 1, 0)
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return image, (points + 0.5) * scale - 0.5


def hand_errors(image, truth):
    """The five tips' errors, then the true points' mean distance from the traced outline and from
    the polygon of the 79 landmarks; None if the hand is refused."""
    labels = attempt(autolabel.hand, image)
    if labels is None:
        return None
    tips = np.array([place for name, place in labels.keypoints.items() if name.endswith("tip")])
    curves = (resample(curve, 8000) for curve in (labels.outline, labels.points))
    return np.r_[
        np.linalg.norm(tips - truth[TIPS], axis=1),
        [KDTree(curve).query(truth)[0].mean() for curve in curves],
    ]


def real_hand_errors(degrees=0, mirrored=False, scale=1.0):
    """`hand_errors` (n, 7) of the photos that are labelled, in the original photos' pixels."""
    data = pdmcore.Dataset.load(DATA / "hands")
    errors = [
        hand_errors(*transformed(data.image(at), truth, degrees * (at + 1), mirrored, scale))
        for at, truth in enumerate(data.shapes)
    ]
    return np.array([one for one in errors if one is not None]) / scale


def load_palms():
    """The `palms`, and which (n,) have all five tips five pixels or more from the frame."""
    data = pdmcore.Dataset.load(DATA / "palms")
    tips = data.shapes[:, JOINT_TIPS]
    return data, ((tips >= 5) & (tips <= 218)).all(axis=(1, 2))


def tip_error(image, joints):
    """The worst tip's distance from the 21 `joints`' own, over their longer side. It is NaN if the
    hand is refused, and infinite if it is labelled although a tip is out of the picture."""
    labels = attempt(autolabel.hand, image)
    if labels is None:
        return np.nan
    tips = np.array([place for name, place in labels.keypoints.items() if name.endswith("tip")])
    size = (np.nanmax(joints, axis=0) - np.nanmin(joints, axis=0)).max()
    worst = np.linalg.norm(tips - joints[JOINT_TIPS], axis=1).max()
    return np.inf if np.isnan(worst) else worst / size


def eye_errors(data, eyes, **options):
    """The worse eye's error over the eye distance, for each sample; NaN where it is refused."""
    errors = np.full(len(data), np.nan)
    for index, points in enumerate(data.shapes):
        if labels := attempt(autolabel.face_contour, data.image(index), **options):
            truth = np.array([points[eye].mean(axis=0) for eye in eyes])
            found = [labels.keypoints[f"image_{side}_eye"] for side in ("left", "right")]
            errors[index] = np.linalg.norm(found - truth, axis=1).max() / np.hypot(
                *np.ptp(truth, 0)
            )
    return errors


def imm_faces(types="125"):
    """The colour photos of the IMM faces of these types; 1, 2 and 5 are frontal."""
    data = pdmcore.Dataset.load(DATA / "imm_faces")
    return data.subset([n[3] in types and n[:2] not in ("02", "03", "04") for n in data.names])
