"""False alarms of the label checks, and the share of planted slips that they catch.

    python -m bench.label_checks [SET ...] [--half 0|1] [--trials N]

False alarms are counted on each whole set. Slips are planted one at a time in draws of 30 samples.
`--half` takes only the first or the second half of each set.
"""

import argparse
import os
import warnings
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from pdmcore import Dataset
from pdmcore.label_checks import check_labels

DATA = Path(os.environ.get("PDMCORE_DATA", "../shared/data"))
DRAW = 30
CLIP_FRAMES = 80
LABELLED_SETS = (
    "reaching",
    "hands",
    "imm_faces",
    "lfpw/train",
    "lfpw/test",
    "wings",
    "incisors",
    "palms",
    "shapes/muct.csv",
    "shapes/ape_skulls",
)


def hand_clips():
    """The clips whose reference has a hand's 21 points."""
    references = sorted((DATA / "clips").glob("*.npz"))
    return [f"clips/{one.stem}" for one in references if np.load(one)["points"].shape[2] == 21]


def clip_frames(name):
    """Evenly spaced frames of a clip, with the reference as their labels."""
    points = np.load(DATA / f"{name}.npz")["points"][:, 0, :, :2]
    held = np.flatnonzero(~np.isnan(points[:, 0, 0]))
    chosen = held[np.linspace(0, len(held) - 1, CLIP_FRAMES).astype(int)]
    video = cv2.VideoCapture(str(DATA / f"{name}.mp4"))
    frames = (video.read()[1] for _ in range(chosen[-1] + 1))
    images = [frame for index, frame in enumerate(frames) if index in chosen]
    return Dataset(images, points[chosen])


def load(name):
    return clip_frames(name) if name.startswith("clips/") else Dataset.load(DATA / name)


def flipped(data, index, axis):
    """A sample's points, measured from the other edge of its image."""
    points = data.shapes[index].copy()
    extent = data.image_size(index)[axis] if data.has_image(index) else 0
    points[:, axis] = extent - points[:, axis]
    return points


def slips(data, index, rng):
    """Each kind of slip, as the points that it would leave in this sample."""
    points = data.shapes[index]
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    swapped = points.copy()
    pair = rng.choice(placed, 2, replace=False)
    swapped[pair] = points[pair[::-1]]
    stray = points.copy()
    direction = rng.normal(size=points.shape[1])
    size = np.ptp(points[placed], axis=0).max()
    stray[rng.choice(placed)] += 0.7 * size * direction / np.linalg.norm(direction)
    planted = {
        "swap": swapped,
        "reversed": points[::-1],
        "shifted": np.roll(points, 1, axis=0),
        "shuffled": rng.permutation(points),
        "stray": stray,
        "x flip": flipped(data, index, 0),
        "y flip": flipped(data, index, 1),
    }
    if data.mirror:
        planted["sides"] = points[list(data.mirror)]
    return planted


def caught(data, trials):
    """How many of each kind of slip were found, and how many sound samples were flagged too."""
    rng = np.random.default_rng(0)
    found = Counter()
    for _ in range(trials):
        draw = data.subset(np.sort(rng.permutation(len(data))[:DRAW]))
        if draw.has_images:
            draw = draw.replace(images=[draw.image(at) for at in range(len(draw))])
        index = int(rng.integers(len(draw)))
        for kind, points in slips(draw, index, rng).items():
            shapes = draw.shapes.copy()
            shapes[index] = points
            flagged = {finding.index for finding in check_labels(draw.replace(shapes=shapes))}
            found[kind] += 1 if index in flagged else 0
            found["others flagged"] += len(flagged - {index})
            found["others"] += len(draw) - 1
        if data.has_images:
            upside_down = [flipped(draw, at, 1) for at in range(len(draw))]
            findings = check_labels(draw.replace(shapes=upside_down))
            found["all y up"] += 1 if any("y_up" in str(one) for one in findings) else 0
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--half", type=int, choices=(0, 1))
    parser.add_argument("--trials", type=int, default=10)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    totals = Counter()
    for name in arguments.sets or [*LABELLED_SETS, *hand_clips()]:
        data = load(name)
        if arguments.half is not None:
            data = data.subset(np.array_split(np.arange(len(data)), 2)[arguments.half])
        alarms = len(check_labels(data))
        found = caught(data, arguments.trials)
        totals.update(found)
        print(f"{name}: {alarms} of {len(data)} flagged; {dict(found)}", flush=True)
    print(f"all, {arguments.trials} slips of each kind a set: {dict(totals)}")


if __name__ == "__main__":
    main()
