"""How close the automatic labels come to people's, and how often a photo is refused.

`python -m bench.autolabel_accuracy [skin] [hands] [tones] [faces] [video]` prints the tables of
docs/automatic-labels.md.
"""

import sys
from itertools import islice

import numpy as np
from scipy.spatial import KDTree

import pdmcore
from bench.trials import DATA
from pdmcore import autolabel, synthetic
from pdmcore.autolabel.curves import resample
from pdmcore.images import list_images
from pdmcore.opencv import cv2
from pdmcore.video import read_frames

TIPS = [6, 17, 27, 37, 47]  # in the people's labels of the hands
IMM_EYES, IBUG_EYES = (slice(21, 29), slice(13, 21)), (slice(36, 42), slice(42, 48))
HAND_VARIANTS = {  # degrees turned for each photo's number, mirrored, scale
    "as they are": (0, False, 1.0),
    "turned": (37, False, 1.0),
    "mirrored": (0, True, 1.0),
    "halved": (0, False, 0.5),
    "all three": (37, True, 0.5),
}


def table(header, rows):
    """Prints a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def attempt(labeller, image):
    """The labels, or None if the image is refused."""
    try:
        return labeller(image)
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


def eye_errors(data, eyes):
    """The worse eye's error over the eye distance, for each sample; NaN where it is refused."""
    errors = np.full(len(data), np.nan)
    for index, points in enumerate(data.shapes):
        if labels := attempt(autolabel.face_contour, data.image(index)):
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


def skin():
    overlaps = skin_overlaps()
    row = [len(overlaps), f"{overlaps.mean():.3f}", f"{overlaps.min():.2f}"]
    labelled = [one.name[0] for one in list_images(DATA / "skin") if attempt(autolabel.hand, one)]
    row += [f"{labelled.count('5')} of 12", f"{len(labelled) - labelled.count('5')} of 48"]
    table(["photos", "mean IoU", "lowest", "open hands labelled", "other gestures labelled"], [row])


def hand_row(errors):
    figures = errors[:, :5].mean(), errors[:, :5].max(), *errors[:, 5:].mean(axis=0)
    return [len(errors), *(f"{figure:.2f}" for figure in figures)]


HAND_HEADER = ["labelled", "mean tip error", "worst tip", "to the outline", "to the 79-gon"]


def hands():
    rows = [[name, *hand_row(real_hand_errors(*how))] for name, how in HAND_VARIANTS.items()]
    table(["40 photos", *HAND_HEADER], rows)


def tones():
    rows = []
    for tone in (0, 0.25, 0.5, 0.75, 1):
        scenes = (synthetic.hand(1000 + seed, tone=tone) for seed in range(40))
        errors = [hand_errors(scene.image, scene.points) for scene in scenes]
        rows.append([tone, *hand_row(np.array([one for one in errors if one is not None]))])
    table(["tone, 40 renders each", *HAND_HEADER], rows)


def faces():
    sets = {
        "IMM, frontal": (imm_faces(), IMM_EYES),
        "IMM, turned or free pose": (imm_faces("346"), IMM_EYES),
        "LFPW test set": (pdmcore.Dataset.load(DATA / "lfpw" / "test"), IBUG_EYES),
    }
    rows = []
    for name, (data, eyes) in sets.items():
        errors = eye_errors(data, eyes)
        counts = [np.isfinite(errors), errors <= 0.15, errors > 0.25]
        rows.append([name, len(data), *map(np.sum, counts), f"{np.nanmedian(errors):.3f}"])
    table(["set", "photos", "labelled", "within 0.15", "beyond 0.25", "median"], rows)


def video():
    rows = []
    for name, step in (("talking_face/franck.mp4", 10), ("face_video/cap13_edit2.mp4", 5)):
        with read_frames(DATA / name) as source:
            frames = islice(source, 0, None, step)
            done = [bool(attempt(autolabel.face_adaptive_mesh, one.image)) for one in frames]
        rows.append([name, f"{len(done)} (every {step}th)", f"{np.mean(done):.1%}"])
    table(["video", "frames tried", "labelled"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (skin, hands, tones, faces, video)}
    for name in sys.argv[1:] or parts:
        parts[name]()
