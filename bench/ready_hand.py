"""`ready:hand` on pictures that it has not learned from, with no box and default options.

python -m bench.ready_hand [palms] [others] [speed] [--model HAND.pdm]

The references of the palms are model-labelled, by MediaPipe. bench.suite has the clips.
"""

import argparse

import cv2
import numpy as np

import pdmcore
from bench.clips import FINGERTIPS, errors_of, is_right
from bench.network import speed
from bench.systems import print_table
from support.trials import DATA

OUTLINE_TIPS = [6, 17, 27, 37, 47]  # in the DTU hands' labels
PALM = [0, 1, 2, 5, 9, 13, 17]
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
    print_table(["palms", "count", "lightness", "found", "right", "error of the found"], rows)


def lightness(image, joints):
    """CIE L*, from 0 to 100, of the skin between the wrist and the knuckles."""
    mask = np.zeros(image.shape[:2], np.uint8)
    corners = joints[PALM][np.isfinite(joints[PALM, 0])]
    cv2.fillConvexPoly(mask, cv2.convexHull(corners.round().astype(np.int32)), 1)
    return np.median(cv2.cvtColor(image, cv2.COLOR_BGR2Lab)[mask > 0, 0]) * 100 / 255


def others(model):
    """Fingertips that people labelled, hands in rooms, and pictures with no hand."""
    data = pdmcore.Dataset.load(DATA / "hands")
    errors = []
    for index, outline in enumerate(data.shapes):
        for fit in model.find(data.image(index))[:1]:
            offsets = fit.points[FINGERTIPS] - outline[OUTLINE_TIPS]
            errors.append(np.linalg.norm(offsets, axis=1) / np.ptp(outline, axis=0).max())
    print(f"DTU hands: {len(errors)} of {len(data)} found, tips {np.mean(errors):.1%} off.")
    for folder in ("skin", "imm_faces", "wings"):
        paths = sorted((DATA / folder).glob("*.jpg"))
        found = sum(bool(model.find(cv2.imread(str(path)))) for path in paths)
        print(f"{folder}: a hand in {found} of {len(paths)} pictures.")


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["palms", "others", "speed"])
    parser.add_argument("--model", default="ready:hand")
    arguments = parser.parse_args()
    model = pdmcore.load(arguments.model)
    parts = {part.__name__: part for part in (palms, others)}
    parts["speed"] = lambda _: speed({arguments.model: model})
    for name in arguments.parts:
        parts[name](model)


if __name__ == "__main__":
    main()
