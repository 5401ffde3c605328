"""This checkout against another, taking turns: python -m bench.against PYTHON [THEIRS OURS]

PYTHON is an interpreter that has the other checkout's pdmcore installed. Each side trains its
default lfpw Cascade, unless THEIRS and OURS name the two models.
"""

import json
import pickle
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from bench.systems import print_table
from pdmcore.video import read_frames
from support.trials import DATA, Trials

ROUNDS = 41
WORKER = Path(__file__).parent / "peers" / "release_worker.py"


def write_job(trials, path):
    train, test = trials.folds[0].train, trials.folds[0].test
    with read_frames(DATA / "talking_face" / "franck.mp4") as source:
        clip = [cv2.resize(frame.image, (504, 403)) for frame in islice(source, 100, 400)]
    job = {
        "train": (list(map(str, train.image_paths)), train.shapes),
        "contours": [(list(contour.points), contour.closed) for contour in train.contours],
        "mirror": list(train.mirror),
        "images": [test.image(index) for index in range(len(test))],
        "boxes": trials.folds[0].boxes.swapaxes(0, 1).tolist(),
        "clip": clip,
    }
    path.write_bytes(pickle.dumps(job))


def ask(worker, request):
    print(request, file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def main(python, theirs="", ours=""):
    trials = Trials("lfpw")
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job")
        write_job(trials, job)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": folder}
        with (
            subprocess.Popen([python, WORKER, job, theirs], **pipes) as other,
            subprocess.Popen([sys.executable, WORKER, job, ours], **pipes) as own,
        ):
            workers = (other, own)
            training = [ask(worker, "prepare") for worker in workers]
            points = [ask(worker, "points") for worker in workers]
            turns = {
                work: np.array([[ask(worker, work) for worker in workers] for _ in range(ROUNDS)])
                for work in ("fit", "track")
            }
    labels = trials.folds[0].test.shapes
    errors = [np.mean([*map(trials.error, np.swapaxes(side, 0, 1), labels)]) for side in points]
    rows = [["error", *(f"{error:.3f}" for error in errors), ""]]
    for name, seconds in zip(("a fit, µs", "a tracked frame, µs"), turns.values(), strict=True):
        speed = np.median(seconds[:, 0] / seconds[:, 1])
        rows.append([name, *(f"{one * 1e6:.1f}" for one in np.median(seconds, 0)), f"{speed:.2f}"])
    if not theirs:
        speed = training[0] / training[1]
        rows.append(["training, s", *(f"{one:.1f}" for one in training), f"{speed:.2f}"])
    print_table(["lfpw", "the other", "this", "times as fast"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
