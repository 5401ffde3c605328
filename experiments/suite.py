"""Live tracking on the suite of real clips, with default options, beside MediaPipe.

The references are model-labelled, by MediaPipe's full models. The figures are defined in
docs/explanations/measurements.md. In the mean, each clip counts alike.
"""

import json
import time
from collections import defaultdict
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

import pdmcore
from experiments.tables import Table
from pdmcore.video import read_frames
from support.clips import FINGERTIPS, is_right
from support.peers import mediapipe_peer
from support.trials import DATA

CLIPS = DATA / "clips"
SURE = 0.9
HELD_WITHIN = 0.5  # of the object's size, between the centres
LEAST_IN_VIEW = 0.75  # of a reference's points, for it to count
EMPTY_FRAMES = 300  # of each clip that has no such object
SHARES = ("held", "right", "gesture", "side", "sure of right", "wrong of sure", "false")


class Seen(NamedTuple):
    """What a tracker says of one object."""

    points: np.ndarray
    id: int = 0
    confidence: float = 0
    depth: np.ndarray | None = None
    is_right_hand: bool | None = None

    @classmethod
    def of(cls, track):
        side = track.attributes.get("right_hand")
        is_right_hand = None if side is None else side > 0.5
        return cls(track.points, track.id, track.confidence, track.depth, is_right_hand)


def with_pdmcore(model, tracker_options=None):
    """A function that gives (seen, seconds) for so many frames of a video of so many objects."""

    def follow(video, objects, count):
        tracker = pdmcore.Tracker(model, **(tracker_options or {"max_objects": objects}))
        with read_frames(video) as frames:
            for frame in islice(frames, count):
                image, begun = frame.image, time.perf_counter()
                tracks = tracker.update(image, frame.time)
                seconds = time.perf_counter() - begun
                yield list(map(Seen.of, tracks)), seconds

    return follow


def with_mediapipe(kind):
    """The same. Its face mesh has other points, and is only timed."""

    def follow(video, objects, count):
        for frame in mediapipe_peer.follow(video, kind, objects, count):
            hands = zip(map(np.array, frame["hands"]), frame["are_right"], strict=True)
            seen = [Seen(one[:, :2], depth=one[:, 2], is_right_hand=side) for one, side in hands]
            yield seen, frame["seconds"]

    return follow


def size_of(points):
    return np.max(np.fmax.reduce(points[:, :2]) - np.fmin.reduce(points[:, :2]))


def paired(references, seen):
    """For each reference, what is held on it, or None."""
    gaps = np.ones((len(references), len(seen)))
    for (row, column), _ in np.ndenumerate(gaps):
        if np.isnan(references[row]).all():
            continue
        offsets = seen[column].points - references[row][:, :2]
        gaps[row, column] = np.linalg.norm(np.nanmean(offsets, axis=0)) / size_of(references[row])
    pairs = zip(*linear_sum_assignment(np.fmin(gaps, 1)), strict=True)
    held = {row: seen[column] for row, column in pairs if gaps[row, column] < HELD_WITHIN}
    return [held.get(row) for row in range(len(references))]


def folded_fingers(hand):
    from_wrist = np.linalg.norm(hand[:, :2] - hand[0, :2], axis=1)
    return [from_wrist[tip] < from_wrist[tip - 2] for tip in FINGERTIPS[1:]]


def marks(reference, side, seen):
    """One object's (figure, value) pairs."""
    right = seen is not None and is_right(seen.points, reference[:, :2])
    yield from {"held": seen is not None, "right": right}.items()
    if right and seen.confidence:
        yield "sure of right", seen.confidence >= SURE
    if seen is not None and seen.confidence >= SURE:
        yield "wrong of sure", not right
    if len(reference) != 21:
        return
    yield "gesture", seen is not None and folded_fingers(seen.points) == folded_fingers(reference)
    if seen is not None and seen.depth is not None:
        yield "depth", np.corrcoef(seen.depth, reference[:, 2])[0, 1]
    if seen is not None and seen.is_right_hand is not None and not np.isnan(side):
        yield "side", seen.is_right_hand == side


def stored_part(video, reference):
    with np.load(CLIPS / reference) as stored:
        points = stored["points"]
        return CLIPS / video, points, stored.get("right_hand", np.full(points.shape[:2], np.nan))


def clip_figures(parts, follow):
    """Of a clip, which may come in several parts: each a video's name and its reference's."""
    return figures_of([stored_part(*part) for part in parts], follow)


def figures_of(parts, follow):
    """Each part is a video, its references (frames, objects, points, 2 or 3), and their sides."""
    values, seconds, new_ids = defaultdict(list), [], 0
    for video, points, sides in parts:
        with read_frames(video) as frames:
            frame_size = next(iter(frames)).image.shape[1::-1]
        in_view = ((points[..., :2] >= 0) & (points[..., :2] < frame_size)).all(axis=-1)
        counts, ids = in_view.mean(axis=-1) >= LEAST_IN_VIEW, set()
        for at, (seen, took) in enumerate(follow(video, *points.shape[1::-1])):
            there = points[at, counts[at]]
            for one in zip(there, sides[at, counts[at]], paired(there, seen), strict=True):
                for figure, value in marks(*one):
                    values[figure].append(value)
            seconds.append(took)
            ids |= {one.id for one in seen}
        new_ids += len(ids)
    p50, p99 = 1e6 * np.quantile(seconds, [0.5, 0.99])
    means = {figure: np.mean(own) for figure, own in values.items()}
    return means | {"ids": new_ids, "p50, µs": p50, "p99": p99}


def suite_figures(kind, follow):
    """Each clip's figures by name, and their "mean"."""
    clips = json.loads((CLIPS / "suite.json").read_text())[kind]
    rows = {name: clip_figures(parts, follow) for name, parts in clips["with"].items()}
    for video in clips["without"]:
        shown = [bool(seen) for seen, _ in follow(CLIPS / video, 1, EMPTY_FRAMES)]
        rows[f"none in {video}"] = {"false": np.mean(shown)}
    names = dict.fromkeys(figure for row in rows.values() for figure in row)
    mean = {name: np.mean([row[name] for row in rows.values() if name in row]) for name in names}
    return rows | {"mean": mean}


def table_of(caption, rows):
    """`rows` has the figures of each row, by its title."""

    def text(name, value):
        if name in SHARES:
            return f"{value:.0%}"
        return f"{value:.2f}" if name == "depth" else f"{value:,.0f}"

    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    cells = [
        [title, *(text(name, row[name]) if name in row else "" for name in names)]
        for title, row in rows.items()
    ]
    return Table(caption, ["clip", *names], cells)


def table(kind, model, *, alone):
    """The suite of "hand" or "face" clips."""
    rows = suite_figures(kind, with_pdmcore(model))
    if not alone:
        theirs = suite_figures(kind, with_mediapipe(kind))["mean"]
        kept = ("p50, µs", "p99") if kind == "face" else theirs.keys() - {"ids"}
        rows["MediaPipe's mean"] = {name: theirs[name] for name in kept}
    caption = (
        "Clips, tracked live. [The figures](../explanations/measurements.md#the-clips) are shares."
    )
    return table_of(caption, rows)
