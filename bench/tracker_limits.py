"""The tracker under strain, on test faces staged in 720p frames.

python -m bench.tracker_limits [ids] [deadlines] [latency]
"""

import sys
import time
from itertools import pairwise

import cv2
import numpy as np

import pdmcore
from bench.systems import default_model, print_table
from pdmcore import synthetic
from support.scenes import box_of, mean_distance, moved
from support.trials import Trials

HD = (1280, 720)
FACE_SIZE = 150  # pixels
# A face's cut-out is a disc with this radius, which covers the head.
CUT_OUT_RADIUS = 105  # pixels
# A track is on a face if their points are this near on average.
ON_FACE = 0.15 * FACE_SIZE
CROSSING_SPEEDS = (4, 16)  # pixels a frame, for each face
DEADLINES = (100e-6, 300e-6, 500e-6, None)  # seconds
PATIENCE = 600  # frames


class Face:
    """A test photo's face, cut out so that it can be put anywhere."""

    def __init__(self, data, index):
        labels = data.shapes[index]
        centre = np.full(2, CUT_OUT_RADIUS)
        side = 2 * CUT_OUT_RADIUS + 1
        self.image, points = moved(
            data.image(index),
            labels,
            shift=centre - labels.mean(axis=0),
            zoom=FACE_SIZE / np.ptp(labels, axis=0).max(),
            size=(side, side),
        )
        if self.image.ndim == 2:
            self.image = cv2.cvtColor(self.image, cv2.COLOR_GRAY2BGR)
        self.points = points - centre
        self.disc = np.hypot(*(np.indices((side, side)) - CUT_OUT_RADIUS)) <= CUT_OUT_RADIUS

    def on(self, frame, x, y=360):
        """A copy of the frame, with the face centred on (x, y)."""
        result = frame.copy()
        top, left = y - CUT_OUT_RADIUS, x - CUT_OUT_RADIUS
        window = result[top : top + len(self.disc), left : left + len(self.disc)]
        window[self.disc] = self.image[self.disc]
        return result

    def id_in(self, tracks, x, y=360):
        """The id of the track on this face, or None."""
        truth = np.add(self.points, (x, y))
        return next((t.id for t in tracks if mean_distance(t.raw_points, truth) < ON_FACE), None)


def settled(tracker, frame, count=12):
    """The tracks after the same frame has been shown long enough for a search."""
    return [tracker.update(frame) for _ in range(count)][-1]


def outcome(before, after, other):
    """What became of an object's id, given the id that another object had or has."""
    if before is not None and before == other:
        return "wrong"
    return "kept" if after is not None and after == before else "ended"


def cross(model, behind, in_front, empty, speed):
    tracker = pdmcore.Tracker(model, max_objects=2)
    left, right = 400, 880
    first = settled(tracker, in_front.on(behind.on(empty, left), right))
    for step in range(0, right - left + 1, speed):
        frame = in_front.on(behind.on(empty, left + step), right - step)
        tracker.update(frame)
    last = settled(tracker, frame)
    before = behind.id_in(first, left), in_front.id_in(first, right)
    after = behind.id_in(last, right), in_front.id_in(last, left)
    return [outcome(before[0], after[0], after[1]), outcome(before[1], after[1], after[0])]


def cut(model, first, second, empty):
    tracker = pdmcore.Tracker(model)
    before = first.id_in(settled(tracker, first.on(empty, 640)), 640)
    return outcome(before, None, second.id_in(settled(tracker, second.on(empty, 640)), 640))


def hide_beside_another(model, first, second, empty):
    tracker = pdmcore.Tracker(model)
    before = first.id_in(settled(tracker, first.on(empty, 300)), 300)
    return outcome(before, None, second.id_in(settled(tracker, second.on(empty, 980)), 980))


def leave_and_return(model, face, empty):
    tracker = pdmcore.Tracker(model)
    before = face.id_in(settled(tracker, face.on(empty, 300)), 300)
    settled(tracker, empty)
    return outcome(before, face.id_in(settled(tracker, face.on(empty, 980)), 980), None)


def ids(model, faces):
    empty = synthetic.background(0, size=HD)
    pairs = list(pairwise(faces))
    cases = {
        f"two cross at {speed} px a frame": [
            one for pair in pairs for one in cross(model, *pair, empty, speed)
        ]
        for speed in CROSSING_SPEEDS
    }
    cases["a face crosses its own copy"] = [
        one for face in faces for one in cross(model, face, face, empty, CROSSING_SPEEDS[-1])
    ]
    cases["a cut to another, in the same place"] = [cut(model, *pair, empty) for pair in pairs]
    cases["hidden, with another far away"] = [
        hide_beside_another(model, *pair, empty) for pair in pairs
    ]
    cases["gone for 12 frames, and back far away"] = [
        leave_and_return(model, face, empty) for face in faces
    ]
    rows = [[name, *map(own.count, ("kept", "ended", "wrong"))] for name, own in cases.items()]
    print_table(["ids", "kept", "ended", "passed to the other face"], rows)


def frames_until(tracker, frame, deadline, done):
    """How many frames it takes until `done(tracks)`."""
    for count in range(1, PATIENCE):
        if done(tracker.update(frame, deadline=deadline)):
            return count
    return PATIENCE


def delays(model, face, empty, deadline):
    """The frames to find a face, to report its loss, and to find it again elsewhere."""
    tracker = pdmcore.Tracker(model)
    return [
        frames_until(
            tracker,
            face.on(empty, 900),
            deadline,
            lambda tracks: face.id_in(tracks, 900) is not None,
        ),
        frames_until(tracker, empty, deadline, lambda tracks: not tracks),
        frames_until(
            tracker,
            face.on(empty, 300),
            deadline,
            lambda tracks: face.id_in(tracks, 300) is not None,
        ),
    ]


def least_served_share(model, faces, empty, deadline):
    """Of four faces in one frame, the least share of frames in which any was fitted in time."""
    places = dict(zip((190, 490, 790, 1090), faces, strict=False))
    frame = empty
    for x, face in places.items():
        frame = face.on(frame, x)
    tracker = pdmcore.Tracker(model, max_objects=len(places))
    ids = [
        tracker.start(frame, box_of(np.add(face.points, (x, 360)))).id for x, face in places.items()
    ]
    count = 200
    served = [
        track.id
        for _ in range(count)
        for track in tracker.update(frame, deadline=deadline)
        if track.status == "ok"
    ]
    return min(map(served.count, ids)) / count


def deadlines(model, faces):
    empty = synthetic.background(0, size=HD)
    rows = []
    for deadline in DEADLINES:
        counts = np.array([delays(model, face, empty, deadline) for face in faces])
        rows.append(
            [
                "none" if deadline is None else f"{deadline * 1e6:.0f} µs",
                *(f"{np.median(own):.0f} / {own.max()}" for own in counts.T),
                f"{least_served_share(model, faces, empty, deadline):.0%}",
            ]
        )
    print("Frames, median / worst face:\n")
    header = ["deadline", "to find", "to report a loss", "to find again", "turns, of four faces"]
    print_table(header, rows)


def frame_times(model, frames, **options):
    """Each frame's seconds of processor time, and how many passes the search finished."""
    tracker = pdmcore.Tracker(model, **options)
    seconds = []
    passes = 0
    for frame in frames:
        begun = time.thread_time()
        tracks = tracker.update(frame)
        seconds.append(time.thread_time() - begun)
        if len(tracks) < options["max_objects"] and not tracker.searching:
            passes += 1
    return np.array(seconds), passes


def latency(model, faces):
    # There are too many of these to stay in the cache.
    empties = [synthetic.background(seed, size=HD) for seed in range(20)]
    with_face = [faces[0].on(empty, 640) for empty in empties]
    scenes = {
        "nothing there": (empties * 50, 1),
        "a face, and room for another": (with_face * 50, 2),
        "a face that comes and goes": ((with_face + empties) * 25, 1),
    }
    rows = []
    for name, (frames, max_objects) in scenes.items():
        for rotate in (False, True):
            seconds, passes = frame_times(model, frames, max_objects=max_objects, rotate=rotate)
            median, p99 = np.quantile(seconds, [0.5, 0.99]) * 1e6
            first = seconds[0] * 1e6
            rows.append([name, rotate, f"{median:.0f}", f"{p99:.0f}", f"{first:.0f}", passes])
    header = ["720p, no deadline", "rotate", "p50, µs", "p99", "first frame", "passes in 1,000"]
    print_table(header, rows)


def main(parts=(ids, deadlines, latency)):
    trials = Trials("lfpw")
    test = trials.folds[0].test
    faces = [Face(test, index) for index in range(0, len(test), 14)]
    for part in parts:
        part(default_model(trials), faces)


if __name__ == "__main__":
    every = {"ids": ids, "deadlines": deadlines, "latency": latency}
    main([every[name] for name in sys.argv[1:] or every])
