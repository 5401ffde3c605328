"""What the stored models make of the stored hands: python -m tests.stored.record FILE.npz

`version_1.npz` holds what commit ee6065f gave. Every later release must give the same, so never
record it again. A new format version adds models and a record of its own.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np

import pdmcore
from pdmcore.images import read_image

STORED = Path(__file__).parent
MODELS = ("cascade", "asm", "aam", "aam_appearance")
# Degrees by which each stored picture's hand is turned. Training saw up to 25.
ROTATIONS = (0, 20, 130)
# The hands are 32 to 1,500 pixels long, so that steps read every reduction from 1 to beyond 32.
ZOOMS = (0.25, 0.5, 1, 2, 5, 12)
CASES = list(product(ROTATIONS, ZOOMS))


def zoomed(image, zoom):
    """The picture at another size, in integer arithmetic so that every machine gets these bits."""
    pixels = image.astype(np.int32)
    if zoom < 1:
        block = round(1 / zoom)
        height, width, _ = pixels.shape
        blocks = pixels.reshape(height // block, block, width // block, block, 3)
        return (blocks.sum(axis=(1, 3)) // block**2).astype(np.uint8)
    for _ in range(2):
        # Positions between the old rows, in steps of 1 / (2 zoom) of a row.
        places = np.maximum(2 * np.arange(len(pixels) * zoom) + 1 - zoom, 0)
        above, share = np.divmod(places.astype(np.int32), 2 * zoom)
        below = np.minimum(above + 1, len(pixels) - 1)
        share = share[:, None, None]
        pixels = (pixels[above] * (2 * zoom - share) + pixels[below] * share) // (2 * zoom)
        pixels = pixels.swapaxes(0, 1)
    return np.ascontiguousarray(pixels, np.uint8)


def scene(rotation, zoom):
    """A stored picture at a size, and its true points."""
    image = zoomed(read_image(STORED / f"turned_{rotation}.png"), zoom)
    points = np.loadtxt(STORED / f"turned_{rotation}.txt")
    return image, (points + 0.5) * zoom - 0.5


def results(model, image, points, rotation):
    """For each way of fitting, its fits. Lengths are shares of the object's size."""
    size = np.ptp(points, axis=0).max()
    box = (*points.min(axis=0), *points.max(axis=0))
    rotate = rotation > 25
    occluded = image.copy()
    left, top = np.rint(points[6] - 0.14 * size).astype(int).clip(0)
    side = round(0.28 * size)
    occluded[top : top + side, left : left + side] = 128
    ways = {
        "box": [model.fit(image, box, rotate=rotate)],
        "start": [model.fit(image, start=points + size * np.array([0.05, -0.04]))],
        "occluded": [model.fit(occluded, start=points)],
        "find": model.find(image, rotate=rotate),
    }
    record = {}
    for way, fits in ways.items():
        record[f"{way}/points"] = np.float32([fit.points / size for fit in fits])
        record[f"{way}/confidence"] = np.float32([fit.confidence for fit in fits])
        record[f"{way}/uncertainty"] = np.float32([fit.uncertainty / size for fit in fits])
    return record


def record_of(name):
    """Everything recorded for one model, keyed by model, rotation, zoom, way and field."""
    model = pdmcore.load(STORED / f"{name}.pdm")
    return {
        f"{name}/{rotation}/{zoom}/{key}": value
        for rotation, zoom in CASES
        for key, value in results(model, *scene(rotation, zoom), rotation).items()
    }


if __name__ == "__main__":
    whole = {key: value for name in MODELS for key, value in record_of(name).items()}
    np.savez_compressed(sys.argv[1], **whole)
