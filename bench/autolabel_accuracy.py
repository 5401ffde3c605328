"""How close the automatic labels come to people's, and how often a photo is refused.

`python -m bench.autolabel_accuracy [skin] [hands] [tones] [faces] [video]` prints the tables of
docs/automatic-labels.md.
"""

import sys
from itertools import islice

import numpy as np

import pdmcore
from pdmcore import autolabel, synthetic
from pdmcore.images import list_images
from pdmcore.video import read_frames
from support.autolabel_errors import (
    IBUG_EYES,
    IMM_EYES,
    attempt,
    eye_errors,
    hand_errors,
    imm_faces,
    real_hand_errors,
    skin_overlaps,
)
from support.trials import DATA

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
