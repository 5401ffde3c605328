"""Jitter and lag

Jitter is the median length of a tip's second difference, over the quarter of the frames in which
the reference's tips move least. Lag is the delay, in frames, that best explains a tip's error from
the reference's velocity.
"""

import numpy as np

import pdmcore
from experiments import suite
from experiments.tables import Table
from support.clips import FINGERTIPS, reference_of

CLIPS = ("hand_palm", "hand_back", "hand_count", "hand_desk", "hand_two")
STILL_SHARE = 0.25
ASTRAY_FROM = 0.15  # of the hand's size; such a tip is wrong, and not late


def followed(name, follow):
    """The points (frames, hands, joints, 2) on each reference, or NaN."""
    references = reference_of(name)
    points = np.full_like(references, np.nan)
    frames = follow(suite.CLIPS / f"{name}.mp4", *references.shape[1::-1])
    for at, (seen, _) in enumerate(frames):
        for hand, one in enumerate(suite.paired(references[at], seen)):
            points[at, hand] = one.points if one else np.nan
    return points


def jitter_and_lag(points, references):
    """In percent of the hand's size, and in frames."""
    sizes = np.ptp(references, axis=2).max(axis=-1)[1:-1, :, None, None]
    tips, true_tips = points[:, :, FINGERTIPS], references[:, :, FINGERTIPS]
    velocities = (true_tips[2:] - true_tips[:-2]) / 2 / sizes
    speeds = np.linalg.norm(velocities, axis=-1).mean(axis=-1)
    is_still = speeds < np.nanquantile(speeds, STILL_SHARE)
    trembles = np.linalg.norm(np.diff(tips, 2, axis=0) / sizes, axis=-1)
    errors = (tips - true_tips)[1:-1] / sizes
    is_near = (np.linalg.norm(errors, axis=-1) < ASTRAY_FROM) & np.isfinite(speeds[..., None])
    lag = -(errors * velocities)[is_near].sum() / np.square(velocities[is_near]).sum()
    return 100 * np.nanmedian(trembles[is_still]), lag


def run(options):
    model = pdmcore.load(options.model or "ready:hand")
    trackers = suite.with_pdmcore(model), suite.with_mediapipe("hand")
    figures = {
        name: np.ravel(
            [jitter_and_lag(followed(name, one), reference_of(name)) for one in trackers]
        )
        for name in CLIPS
    }
    figures["mean"] = np.mean(list(figures.values()), axis=0)
    rows = [[name, *map("{:.2f}".format, own)] for name, own in figures.items()]
    header = ["clip", "jitter, % of the hand", "lag, frames", "MediaPipe's jitter", "its lag"]
    yield Table("The fingertips of `ready:hand`, and of MediaPipe's lighter model:", header, rows)
