"""Automatic labels

How close they come to the sets' own labels, and how often a photo is refused. Distances are in
pixels of the original photos.
"""

from itertools import islice

import numpy as np

import pdmcore
from experiments.tables import Table
from pdmcore import autolabel, synthetic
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
from support.clips import lightness
from support.trials import DATA

AIDS = {"with": True, "without": False}
HAND_VARIANTS = {  # degrees turned for each photo's number, mirrored, scale
    "as they are": (0, False, 1.0),
    "turned": (37, False, 1.0),
    "mirrored": (0, True, 1.0),
    "halved": (0, False, 0.5),
    "all three": (37, True, 0.5),
}


def skin():
    overlaps = skin_overlaps()
    row = [len(overlaps), f"{overlaps.mean():.3f}", f"{overlaps.min():.2f}"]
    labelled = [one.name[0] for one in list_images(DATA / "skin") if attempt(autolabel.hand, one)]
    row += [f"{labelled.count('5')} of 12", f"{len(labelled) - labelled.count('5')} of 48"]
    header = ["photos", "mean IoU", "lowest", "open hands labelled", "other gestures labelled"]
    return Table("HGR1's photos (Kawulok, Nalepa et al.), against their skin masks:", header, [row])


def hand_row(errors):
    figures = errors[:, :5].mean(), errors[:, :5].max(), *errors[:, 5:].mean(axis=0)
    return [len(errors), *(f"{figure:.2f}" for figure in figures)]


HAND_HEADER = ["labelled", "mean tip error", "worst tip", "to the outline", "to the 79-gon"]


def hands():
    rows = [[name, *hand_row(real_hand_errors(*how))] for name, how in HAND_VARIANTS.items()]
    return Table("The DTU hands, against their authors' labels:", ["40 photos", *HAND_HEADER], rows)


def tip_counts(errors):
    return [len(errors), np.sum(~np.isnan(errors)), np.sum(errors > WRONG_TIP)]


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
    return Table(
        "Open hands on white, from 11k Hands:", ["palms", "photos", "labelled", "wrong"], rows
    )


def clips():
    rows = []
    for name in ("hand_back", "hand_palm"):
        video = DATA / "clips" / f"{name}.mp4"
        joints = np.load(video.with_suffix(".npz"))["points"][:, 0, :, :2]
        with read_frames(video) as source:
            tried = (frame for frame in source if frame.index * 180 % len(joints) < 180)
            errors = [tip_error(frame.image, joints[frame.index]) for frame in tried]
        rows.append([name, *tip_counts(np.array(errors))])
    caption = "Phone clips, in most of which a finger is folded or out of the picture:"
    return Table(caption, ["clip", "frames tried", "labelled", "wrong"], rows)


def tones():
    rows = []
    for tone in (0, 0.25, 0.5, 0.75, 1):
        scenes = (synthetic.hand(1000 + seed, tone=tone) for seed in range(40))
        errors = [hand_errors(scene.image, scene.points) for scene in scenes]
        rows.append([tone, *hand_row(np.array([one for one in errors if one is not None]))])
    return Table(
        "Rendered hands, from very dark (0) to very light (1):",
        ["tone, 40 renders each", *HAND_HEADER],
        rows,
    )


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
    return Table(
        "Faces: the worse eye's error, as a share of the distance between the eyes.",
        ["set", "ready model", "photos", "labelled", "within 0.15", "beyond 0.25", "median"],
        rows,
    )


def video():
    rows = []
    for name, step in (("talking_face/franck.mp4", 10), ("face_video/cap13_edit2.mp4", 5)):
        with read_frames(DATA / name) as source:
            frames = islice(source, 0, None, step)
            done = [bool(attempt(autolabel.face_adaptive_mesh, one.image)) for one in frames]
        rows.append([name, f"{len(done)} (every {step}th)", f"{np.mean(done):.1%}"])
    return Table("Videos of a face:", ["video", "frames tried", "labelled"], rows)


def run(options):
    parts = {part.__name__: part for part in (palms, clips, hands, tones, skin, faces, video)}
    yield from (parts[name]() for name in options.sets or parts)
