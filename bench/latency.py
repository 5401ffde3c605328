"""Latency from native code, the cost of the Python call, and `fit_many`: python -m bench.latency"""

import os
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np

from bench.systems import default_model, median_seconds
from bench.tracking import VIDEOS
from bench.trials import Trials
from pdmcore.video import read_frames
from tests.programs import build, run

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
    # With no time allowed, the core only places the mean shape: all the rest is the call.
    call = median_seconds(lambda box: model.fit(images[0], box, deadline=0.0), boxes * 50)
    print(f"Python call        under {call * 1e6:.1f} us")
    turns = [
        [
            median_seconds(lambda jobs: model.fit_many(images * 4, boxes * 4, jobs=jobs), [jobs])
            for jobs in (1, None)
        ]
        for _ in range(9)
    ]
    serial, parallel = np.median(turns, axis=0)
    print(f"fit_many           {serial / parallel:.2f} times as fast on {os.cpu_count()} cores")
