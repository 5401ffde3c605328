"""Latency from native code, the cost of the Python call, and `fit_many`: python -m bench.latency"""

import os
import tempfile
from itertools import islice
from pathlib import Path
from timeit import timeit

import numpy as np

from bench.systems import default_model, median_seconds
from bench.tracking import VIDEOS
from pdmcore.video import read_frames
from support.programs import build, run
from support.trials import Trials


def call_seconds(model, images, boxes):
    """What `fit` adds to the same fits in a native loop, which also returns their arrays."""
    loops = [
        lambda: list(map(model.fit, images, boxes)),
        lambda: model._core.fit_boxes(images, boxes),
    ]
    turns = np.array([[timeit(loop, number=1) for loop in loops] for _ in range(200)])
    return np.median(turns[:, 0] - turns[:, 1]) / len(images)


if __name__ == "__main__":
    trials = Trials("lfpw")
    model, fold = default_model(trials), trials.folds[0]
    program = (
        build("release", "PDMCORE_TESTS=ON", targets=["latency_bench"]) / "cpp/tests/latency_bench"
    )
    with tempfile.TemporaryDirectory() as folder, read_frames(VIDEOS[0]) as source:
        frames = np.array([frame.image for frame in islice(source, 600)])
        frames.tofile(Path(folder, "frames"))
        model.save(Path(folder, "model.pdm"))
        print(run(program, "model.pdm", "frames", *frames.shape[2:0:-1], cwd=folder), end="")

    images = [fold.test.image(index) for index in range(len(fold.test))] * 3
    boxes = [tuple(box) for box in fold.boxes.swapaxes(0, 1).reshape(-1, 4).tolist()]
    once = slice(len(fold.test))
    print(f"Python call        {call_seconds(model, images[once], boxes[once]) * 1e6:.1f} us")
    turns = [
        [
            median_seconds(lambda jobs: model.fit_many(images * 4, boxes * 4, jobs=jobs), [jobs])
            for jobs in (1, None)
        ]
        for _ in range(9)
    ]
    serial, parallel = np.median(turns, axis=0)
    print(f"fit_many           {serial / parallel:.2f} times as fast on {os.cpu_count()} cores")
