"""A fit's time on each instruction set, at each depth and size: python -m bench.fit_speed [MODEL]

The model is the default lfpw Cascade. The cases take turns over the lfpw test pictures, so each
reads its pixels from main memory, and each time is given as a ratio to the first of its table.
"""

import sys
import time
from functools import partial

import cv2
import numpy as np

import pdmcore
from bench.systems import default_model, print_table
from pdmcore import timing
from support.trials import Trials

ROUNDS = 15
DEPTHS = {
    "uint8": lambda a: a,
    "uint16": lambda a: a.astype(np.uint16) * 257,
    "float32": lambda a: a.astype(np.float32) / 255,
    "float64": lambda a: a / 255,
}
# Enough pictures of a large object to outgrow any cache, and few enough to fit in memory.
LARGE_PICTURES = 24


def fit_all(model, scenes, instruction_set=None):
    """The median seconds, and the points, of fitting each (image, box, labels)."""
    timing.use_instruction_set(instruction_set or timing.instruction_sets()[-1])
    seconds, fits = [], []
    for image, box, _ in scenes:
        begun = time.perf_counter()
        fit = model.fit(image, box)
        seconds.append(time.perf_counter() - begun)
        fits.append(fit)
    return np.median(seconds), [fit.points for fit in fits]


def compare(title, trials, cases):
    """Prints a table of cases, each a function like `fit_all` with its scenes."""
    seconds = np.array([[run(scenes)[0] for run, scenes in cases.values()] for _ in range(ROUNDS)])
    ratios = np.median(seconds / seconds[:, :1], axis=0)
    rows = []
    for (name, (run, scenes)), own, ratio in zip(cases.items(), seconds.T, ratios, strict=True):
        errors = map(trials.error, run(scenes)[1], [labels for *_, labels in scenes])
        rows.append(
            [name, f"{np.median(own) * 1e6:.0f}", f"{ratio:.2f}", f"{np.mean([*errors]):.2f}"]
        )
    print_table([title, "µs", "ratio", "error"], rows)


def resized(scene, size):
    image, box, labels = scene
    zoom = size / np.ptp(labels, axis=0).max()
    shift = (zoom - 1) / 2
    box = tuple(side * zoom + shift for side in box)
    return cv2.resize(image, None, fx=zoom, fy=zoom), box, labels * zoom + shift


def main(path=None):
    trials = Trials("lfpw")
    test, boxes = trials.folds[0].test, trials.folds[0].boxes[:, 0].tolist()
    model = pdmcore.load(path) if path else default_model(trials)
    scenes = [(test.image(i), tuple(boxes[i]), test.shapes[i]) for i in range(len(test))]
    scenes = [scene for scene in scenes if scene[0].ndim == 3]
    fit = partial(fit_all, model)

    tables = timing.instruction_sets()[::-1]
    tables.sort(key=lambda name: name != "avx2")
    cases = {name: (partial(fit, instruction_set=name), scenes) for name in tables}
    compare("instruction set", trials, cases)

    for title, channels in (("colour", np.s_[...]), ("grey", np.s_[..., 1])):
        cases = {
            name: (fit, [(convert(image[channels].copy()), *rest) for image, *rest in scenes])
            for name, convert in DEPTHS.items()
        }
        compare(title, trials, cases)

    few = scenes[:LARGE_PICTURES]
    cases = {size: (fit, [resized(scene, size) for scene in few]) for size in (200, 500, 2000)}
    compare("object size, px", trials, cases)


if __name__ == "__main__":
    main(*sys.argv[1:])
