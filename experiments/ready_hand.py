"""The ready hand

It is given no box, and has default options. It has learned from none of these pictures.
"""

import numpy as np

import pdmcore
from experiments import suite
from experiments.tables import Table
from pdmcore.video import read_frames
from recipes.sources import PINCHES
from recipes.teacher import Teacher
from support.clips import FINGERTIPS, errors_of, is_right, lightness
from support.trials import DATA

OUTLINE_TIPS = [6, 17, 27, 37, 47]  # in the DTU hands' labels
OTHER_PICTURES = {
    "skin": "HGR1's gestures",
    "imm_faces": "portraits, with no hand",
    "wings": "fly wings",
}
TONES = ("darkest third", "middle third", "lightest third")


def palms(model):
    data = pdmcore.Dataset.load(DATA / "palms")
    results = []
    for index, reference in enumerate(data.shapes):
        image = data.image(index)
        fit = next(iter(model.find(image)), None)
        right = fit is not None and is_right(fit.points, reference)
        error = np.nan if fit is None else np.nanmean(errors_of(fit.points, reference))
        results.append((lightness(image, reference), fit is not None, right, error))
    results = np.array(sorted(results))
    rows = []
    for name, group in zip(("all", *TONES), (results, *np.array_split(results, 3)), strict=True):
        levels, found, right, errors = group.T
        figures = f"{found.mean():.0%}", f"{right.mean():.0%}", f"{np.nanmean(errors):.2%}"
        rows.append([name, len(group), f"{levels.min():.0f} to {levels.max():.0f}", *figures])
    caption = "Open hands on white, from 11k Hands (Afifi, 2019), by the skin's lightness:"
    header = ["palms", "count", "CIE L*", "found", "right", "mean error, of the hand's size"]
    return Table(caption, header, rows)


def others(model):
    data = pdmcore.Dataset.load(DATA / "hands")
    errors = []
    for index, outline in enumerate(data.shapes):
        for fit in model.find(data.image(index))[:1]:
            offsets = fit.points[FINGERTIPS] - outline[OUTLINE_TIPS]
            errors.append(np.linalg.norm(offsets, axis=1) / np.ptp(outline, axis=0).max())
    rows = [["DTU's hands", f"{len(errors)} of {len(data)}, with tips {np.mean(errors):.1%} off"]]
    for folder, name in OTHER_PICTURES.items():
        paths = sorted((DATA / folder).glob("*.jpg"))
        rows.append([name, f"{sum(bool(model.find(path)) for path in paths)} of {len(paths)}"])
    return Table("Other photographs:", ["pictures", "in which it finds a hand"], rows)


def taught_part(video, teacher):
    """A video of one hand, with the teacher's label and side for each frame, or NaN."""
    with read_frames(video) as frames:
        labels = [teacher.label_with_sides(frame.image) for frame in frames]
    points = [hands if len(hands) else np.full((1, 21, 3), np.nan) for hands, _ in labels]
    return video, np.array(points), np.array([sides or [np.nan] for _, sides in labels], float)


def untuned_clips(model, sources):
    with Teacher("hand") as teacher:
        videos = sorted((sources / PINCHES.name).glob("evaluation/*/*.mp4"))
        parts = [taught_part(video, teacher) for video in videos]
    rows = {
        "pdmcore": suite.figures_of(parts, suite.with_pdmcore(model)),
        "MediaPipe": suite.figures_of(parts, suite.with_mediapipe("hand")),
    }
    del rows["MediaPipe"]["ids"]
    caption = (
        f"{len(videos)} clips on which nothing was tuned: TI1K's (Alam, 2019) of four people who "
        "pinch, at 10 frames a second. The model has learned from that set's photographs."
    )
    return suite.table_of(caption, rows)


def run(options):
    model = pdmcore.load(options.model or "ready:hand")
    yield suite.table("hand", model, alone=options.alone)
    if options.sources:
        yield untuned_clips(model, options.sources)
    yield palms(model)
    yield others(model)
