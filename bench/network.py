"""A tracked frame of hand_palm, beside MediaPipe's.

python -m bench.network [HAND.pdm ...]

With no file, it trains the default model of 40 of the clip's frames.
"""

import sys
import time
import warnings

import numpy as np

import pdmcore
from bench.clips import frames_of
from bench.peers.mediapipe_peer import frame_seconds as peer_seconds
from bench.systems import print_table
from bench.whole_job import labelled
from support.trials import DATA

CLIP = "hand_palm"


def frame_seconds(models):
    """(models, frames). They take turns, and each frame is decoded afresh for each of them."""
    trackers = [pdmcore.Tracker(model) for model in models]
    rows = []
    for frames in zip(*(frames_of(CLIP) for _ in models), strict=True):
        for tracker, frame in zip(trackers, frames, strict=True):
            begun = time.perf_counter()
            tracker.update(frame.image, frame.time)
            rows.append(time.perf_counter() - begun)
    return np.reshape(rows, (-1, len(models))).T


def speed(models):
    """Prints a row for each model of a dictionary."""
    seconds = dict(zip(models, frame_seconds(list(models.values())), strict=True))
    seconds["MediaPipe"] = peer_seconds(DATA / "clips" / f"{CLIP}.mp4", "hand")
    print_table(
        ["model", "µs: p50", "p99"],
        [
            [name, *(f"{1e6 * one:,.0f}" for one in np.quantile(own, [0.5, 0.99]))]
            for name, own in seconds.items()
        ],
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    given = {path: pdmcore.load(path) for path in sys.argv[1:]}
    speed(given or {"default": pdmcore.train(pdmcore.Dataset(*labelled(CLIP, 40)[:2]))})
