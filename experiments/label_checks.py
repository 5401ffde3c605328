"""Label checks

False alarms are counted on each whole set. Slips are then planted one at a time, in draws of up to
30 samples from the second half of each set.
"""

from collections import defaultdict

import numpy as np

from experiments.tables import Table
from pdmcore import Dataset
from pdmcore.label_checks import check_labels
from support.clips import labelled
from support.trials import DATA

DRAW = 30
TRIALS = 6  # of each kind of slip, in each set
CLIP_FRAMES = 80
SOUND = "none, beside a sample that has one"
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
    "clips/hand_back",
    "clips/hand_palm",
)


def load(name):
    if not name.startswith("clips/"):
        return Dataset.load(DATA / name)
    return labelled(name.removeprefix("clips/"), CLIP_FRAMES)[0]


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
        "two points exchanged": swapped,
        "all points reversed": points[::-1],
        "all points shifted by one": np.roll(points, 1, axis=0),
        "all points shuffled": rng.permutation(points),
        "one point moved by 70% of the size": stray,
        "x flipped": flipped(data, index, 0),
        "y flipped": flipped(data, index, 1),
    }
    if data.mirror:
        planted["left and right swapped"] = points[list(data.mirror)]
    return planted


def plant_slips(data, outcomes):
    """Notes whether each slip is found, and whether each sound sample beside it is flagged."""
    rng = np.random.default_rng(0)
    for _ in range(TRIALS):
        draw = data.subset(np.sort(rng.permutation(len(data))[:DRAW]))
        if draw.has_images:
            draw = draw.replace(images=[draw.image(at) for at in range(len(draw))])
        index = int(rng.integers(len(draw)))
        for kind, points in slips(draw, index, rng).items():
            shapes = draw.shapes.copy()
            shapes[index] = points
            flagged = {finding.index for finding in check_labels(draw.replace(shapes=shapes))}
            outcomes[kind].append(index in flagged)
            outcomes[SOUND] += [at in flagged for at in range(len(draw)) if at != index]
        if data.has_images:
            upside_down = [flipped(draw, at, 1) for at in range(len(draw))]
            findings = check_labels(draw.replace(shapes=upside_down))
            outcomes["the whole set upside down"].append(
                any("y_up" in str(one) for one in findings)
            )


def run(options):
    outcomes, alarms, samples = defaultdict(list, {SOUND: []}), 0, 0
    for data in map(load, options.sets or LABELLED_SETS):
        alarms += len(check_labels(data))
        samples += len(data)
        plant_slips(data.subset(np.arange(len(data) // 2, len(data))), outcomes)
    rows = [["none, in whole sets", f"{alarms} of {samples:,}"]]
    rows += [[kind, f"{sum(own)} of {len(own):,}"] for kind, own in outcomes.items()]
    yield Table("Hands, faces, wings, teeth, skulls and a mouse:", ["slip", "flagged"], rows)
