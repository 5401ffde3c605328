"""Real faces that are made to cross, to give way to another, and to leave and return."""

import cv2
import numpy as np

import pdmcore
from support.scenes import mean_distance, moved

HD = (1280, 720)
FACE_SIZE = 150  # pixels
# A face's cut-out is a disc with this radius, which covers the head.
CUT_OUT_RADIUS = 105  # pixels
# A track is on a face if their points are this near on average.
ON_FACE = 0.15 * FACE_SIZE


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


def leave_and_return(model, face, empty):
    tracker = pdmcore.Tracker(model)
    before = face.id_in(settled(tracker, face.on(empty, 300)), 300)
    settled(tracker, empty)
    return outcome(before, face.id_in(settled(tracker, face.on(empty, 980)), 980), None)
