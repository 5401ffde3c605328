"""How the cost of a fit, and of training, grows: python -m bench.scaling [fitting] [training]"""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cv2
import numpy as np

import pdmcore
from bench.systems import print_table
from pdmcore import synthetic, timing
from support.scenes import box_of, mean_distance, moved
from support.trials import Trials


def outlines(data, count):
    """The same hands, with `count` points along their outlines."""
    places = np.linspace(0, 55, count)
    shapes = np.apply_along_axis(
        lambda values: np.interp(places, np.arange(56), values), 1, data.shapes
    )
    return pdmcore.Dataset(
        map(data.image, range(len(data))), shapes, contours=[pdmcore.Contour(range(count))]
    )


def cell(model, data, zoom=1, frame=None):
    size = frame or (round(480 * zoom), round(360 * zoom))
    scenes = [
        moved(data.image(i), shape, np.divide(size, 2) - shape.mean(axis=0), zoom=zoom, size=size)
        for i, shape in enumerate(data.shapes)
    ]
    images, shapes = zip(*scenes, strict=True)
    fits, seconds = timing.time_fits(model, images, list(map(box_of, shapes)))
    error = mean_distance([fit.points for fit in fits], shapes) / zoom
    return f"{np.median(seconds) * 1e6:.0f} ({error:.1f})"


def fitting():
    seen, unseen = synthetic.hands(30), synthetic.hands(16, seed=1)
    width = np.ptp(unseen.shapes, axis=1).max(axis=1).mean()

    def cascade(data, **options):
        return pdmcore.Cascade.train(data, detector=False, **options)

    def aam(pixels):
        return pdmcore.AAM.train(seen, texture_pixels=pixels, refine=1, detector=False)

    usual = cascade(seen)
    series = {
        "points": {
            n: cell(cascade(outlines(seen, n)), outlines(unseen, n)) for n in (12, 111, 500)
        },
        "modes": {k: cell(cascade(seen, n_modes=k), unseen) for k in (4, 12, 28)},
        "texture pixels (AAM, refine=1)": {n: cell(aam(n), unseen) for n in (5000, 10000, 50000)},
        "object size, px": {
            size: cell(usual, unseen, size / width) for size in (50, 200, 500, 2000)
        },
        "frame": {
            f"{w}×{h}": cell(usual, unseen, frame=(w, h))
            for w, h in ((640, 480), (1920, 1080), (3840, 2160))
        },
    }
    print_table(
        ["grows", "µs a fit (error in the rendering's pixels)"],
        [[name, "; ".join(f"{k}: {v}" for k, v in row.items())] for name, row in series.items()],
    )


def train_alone(data):
    begun = time.process_time()
    pdmcore.Cascade.train(data)
    # The high-water mark of getrusage would be inherited from the parent.
    peak = next(
        line
        for line in Path("/proc/self/status").read_text().splitlines()
        if line.startswith("VmHWM")
    )
    return f"{time.process_time() - begun:.0f}", int(peak.split()[1]) >> 10


def training():
    faces = Trials("lfpw").folds[0].train
    with tempfile.TemporaryDirectory() as folder:
        paths, shapes = [Path(folder, f"{seed}.jpg") for seed in range(20)], []
        for seed, path in enumerate(paths):
            scene = synthetic.hand(seed, size=(800, 600))
            cv2.imwrite(str(path), cv2.resize(scene.image, None, fx=5, fy=5))
            shapes.append(scene.points * 5 + 2)
        sets = {
            "lfpw": faces,
            "lfpw, ten times over": faces.subset(list(range(len(faces))) * 10),
            "200 photos of 4000×3000": pdmcore.Dataset(paths * 10, shapes * 10),
        }
        with ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
        ) as pool:
            rows = [
                [name, *figures]
                for name, figures in zip(sets, pool.map(train_alone, sets.values()), strict=True)
            ]
    print_table(["Cascade trained on", "CPU seconds", "peak MB"], rows)


if __name__ == "__main__":
    for part in (fitting, training):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
