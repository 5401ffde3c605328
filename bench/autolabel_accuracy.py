"""How close the automatic labels come to people's, and how often a photo is refused.

`python -m bench.autolabel_accuracy [skin] [hands] [palms] [clips] [tones] [faces] [video]` prints
the tables of docs/automatic-labels.md.
"""

import sys
import time
from itertools import islice

import numpy as np

import pdmcore
from pdmcore import autolabel, synthetic
from pdmcore._base.opencv import cv2
from pdmcore.images import list_images
from pdmcore.video import read_frames
from support.autolabel_errors import (
    IBUG_EYES,
    IMM_EYES,
    WRONG_TIP,
    attempt,
    eye_errors,
    hand_errors,
    imm_faces,
    load_palms,
    real_hand_errors,
    skin_overlaps,
    tip_error,
)
from support.trials import DATA

AIDS = {"with": True, "without": False}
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


def tip_counts(errors):
    return [len(errors), np.sum(~np.isnan(errors)), np.sum(errors > WRONG_TIP)]


def lightness(image, joints):
    """CIE L*, from 0 to 100, of the skin between the knuckles and the thumb's root."""
    inside = np.zeros(image.shape[:2], np.uint8)
    corners = joints[[0, 1, 2, 5, 9, 13, 17]]
    corners = np.rint(corners[np.isfinite(corners[:, 0])]).astype(np.int32)
    cv2.fillConvexPoly(inside, cv2.convexHull(corners), 1)
    return np.median(cv2.cvtColor(image, cv2.COLOR_BGR2Lab)[inside > 0, 0]) / 2.55


def palms():
    data, in_view = load_palms()
    photos = [(data.image(index), joints) for index, joints in enumerate(data.shapes)]
    errors = np.array([tip_error(*photo) for photo in photos])
    light = np.array([lightness(*photo) for photo in photos])
    odd = np.arange(len(data)) % 2 == 1
    groups = {
        "five tips in view": in_view,
        "even numbers, on which the rules were set": in_view & ~odd,
        "odd numbers": in_view & odd,
    }
    tones = {
        "under 55": light < 55,
        "55 to 70": (light >= 55) & (light < 70),
        "over 70": light >= 70,
    }
    groups |= {f"odd, lightness {name}": in_view & odd & tone for name, tone in tones.items()}
    groups |= {f"all, lightness {name}": in_view & tone for name, tone in tones.items()}
    groups["a tip at the frame or beyond"] = ~in_view
    rows = [[name, *tip_counts(errors[group])] for name, group in groups.items()]
    table(["palms", "photos", "labelled", "wrong"], rows)


def clips():
    rows = []
    for name in ("hand_back", "hand_palm"):
        video = DATA / "clips" / f"{name}.mp4"
        joints = np.load(video.with_suffix(".npz"))["points"][:, 0, :, :2]
        errors, times = [], []
        with read_frames(video) as source:
            for frame in source:
                if frame.index * 180 % len(joints) < 180:
                    start = time.perf_counter()
                    errors.append(tip_error(frame.image, joints[frame.index]))
                    times.append(time.perf_counter() - start)
        refusals = 1000 * np.array(times)[np.isnan(errors)]
        start = time.perf_counter()
        autolabel.label_set(video)
        speeds = [*np.percentile(refusals, [50, 95]), time.perf_counter() - start]
        rows.append([name, *tip_counts(np.array(errors)), *(f"{one:.1f}" for one in speeds)])
    timed = ["a refusal, median ms", "95th percentile", "label_set, s"]
    table(["clip", "frames tried", "labelled", "wrong", *timed], rows)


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
        for aid, ready_model in AIDS.items():
            errors = eye_errors(data, eyes, ready_model=ready_model)
            counts = map(np.sum, [np.isfinite(errors), errors <= 0.15, errors > 0.25])
            rows.append([name, aid, len(data), *counts, f"{np.nanmedian(errors):.3f}"])
    table(
        ["set", "ready model", "photos", "labelled", "within 0.15", "beyond 0.25", "median"], rows
    )


def video():
    rows = []
    for name, step in (("talking_face/franck.mp4", 10), ("face_video/cap13_edit2.mp4", 5)):
        with read_frames(DATA / name) as source:
            frames = islice(source, 0, None, step)
            done = [bool(attempt(autolabel.face_adaptive_mesh, one.image)) for one in frames]
        rows.append([name, f"{len(done)} (every {step}th)", f"{np.mean(done):.1%}"])
    table(["video", "frames tried", "labelled"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (skin, hands, palms, clips, tones, faces, video)}
    for name in sys.argv[1:] or parts:
        parts[name]()
