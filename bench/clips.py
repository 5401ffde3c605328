"""The tracker on real clips, with no box given: python -m bench.clips [hands] [faces]

The references are model-labelled, by MediaPipe. A frame is right if the object is held, its mean
distance from the reference is under 5% of the reference's longer side and, for a hand, every
fingertip is within 15%. `main` also runs bench.tracker_limits: ids, deadlines and latency.
"""

import sys
import warnings

import numpy as np

import pdmcore
from bench import tracker_limits
from bench.systems import Pdmcore, default_model, print_table
from pdmcore.video import read_frames
from support.trials import CACHE, DATA, Trials

HAND_CLIPS = ("hand_palm", "hand_back")
FACE_CLIPS = ("face_blinks", "face_covered", "face_cuts", "face_classroom")
LABELLED_FRAMES = 40
MAX_MEAN_ERROR = 0.05  # of the reference's longer side
MAX_TIP_ERROR = 0.15  # likewise
WRIST = 0
FINGERTIPS = [4, 8, 12, 16, 20]
# A finger is bent if its tip is less than this many times as far from the wrist as its knuckle.
BENT_BELOW = 1.3
KNUCKLES = [5, 9, 13, 17]
# Round the chair legs in face_classroom, which drift left as the camera pans. No face comes here.
CHAIR_LEFT_OF = 300  # pixels
CHAIR_BELOW = 430  # pixels
CHAIR_LAST_FRAME = 125


def frames_of(name):
    (path,) = (DATA / "clips").glob(f"{name}.m*")
    with read_frames(path) as frames:
        yield from frames


def reference_of(name):
    """(frames, objects, points, 2), NaN where there is no object."""
    return np.load(DATA / "clips" / f"{name}.npz")["points"][..., :2].astype(float)


def errors_of(points, reference):
    """As shares of the reference's longer side. NaN for a point that the reference lacks."""
    sides = np.fmax.reduce(reference) - np.fmin.reduce(reference)
    return np.linalg.norm(points - reference, axis=1) / sides.max()


def is_right(points, reference):
    errors = errors_of(points, reference)
    is_hand = len(reference) == 21
    if is_hand and (errors[FINGERTIPS] >= MAX_TIP_ERROR).any():
        return False
    return bool(np.isfinite(errors).any() and np.nanmean(errors) < MAX_MEAN_ERROR)


def has_bent_finger(reference):
    reach = np.linalg.norm(reference - reference[WRIST], axis=1)
    return bool((reach[FINGERTIPS[1:]] < BENT_BELOW * reach[KNUCKLES]).any())


def labelled_frames(name):
    last = len(reference_of(name)) - 1
    return np.linspace(0, last, LABELLED_FRAMES).round().astype(int).tolist()


def hand_model(name):
    """The default Cascade, trained on evenly spaced frames of a clip."""
    path = CACHE / f"{Pdmcore(pdmcore.Cascade).key}-{name}.pdm"
    if not path.exists():
        chosen = labelled_frames(name)
        images = [frame.image for frame in frames_of(name) if frame.index in chosen]
        data = pdmcore.Dataset(images, reference_of(name)[chosen, 0])
        CACHE.mkdir(parents=True, exist_ok=True)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            pdmcore.Cascade.train(data).save(path)
    return pdmcore.load(path)


def score_hand(model, name, left_out=()):
    """Rows of: a finger is bent, the track is right, `fit` from the track is, refitting alone is.

    Refitting starts each frame's whole fit from the last one's, and calls `find` when that is lost.
    """
    references = reference_of(name)[:, 0]
    tracker = pdmcore.Tracker(model)
    refitted = None
    rows = []
    for frame, reference in zip(frames_of(name), references, strict=True):
        tracks = tracker.update(frame.image, frame.time)
        if refitted is not None:
            refitted = model.fit(frame.image, start=refitted.points)
        if refitted is None or refitted.status == "lost":
            refitted = next(iter(model.find(frame.image, max_objects=1)), None)
        if frame.index in left_out:
            continue
        track = tracks[0] if tracks else None
        from_track = model.fit(frame.image, start=track.points) if track else None
        results = (track, from_track, refitted)
        right = [result is not None and is_right(result.points, reference) for result in results]
        rows.append([has_bent_finger(reference), *right])
    return np.array(rows)


def hands():
    rows = []
    for trained_on in HAND_CLIPS:
        model = hand_model(trained_on)
        for name in HAND_CLIPS:
            scores = score_hand(model, name, labelled_frames(name) if name == trained_on else ())
            bent = scores[scores[:, 0]]
            shares = zip(scores[:, 1:].mean(axis=0), bent[:, 1:].mean(axis=0), strict=True)
            rows.append([trained_on, name, *(f"{all:.0%} / {own:.0%}" for all, own in shares)])
    print("Right, of all frames / of those with a bent finger:\n")
    print_table(["40 labels of", "clip", "tracker", "fit from the track", "refit each frame"], rows)


def is_on_chair(track, frame):
    x, y = track.points.mean(axis=0)
    return frame.index <= CHAIR_LAST_FRAME and x < CHAIR_LEFT_OF and y > CHAIR_BELOW


def score_faces(model, name, max_objects):
    """A row of the table of faces."""
    tracker = pdmcore.Tracker(model, max_objects=max_objects)
    ids = set()
    held = right = present = on_chair = 0
    for frame, references in zip(frames_of(name), reference_of(name), strict=False):
        tracks = tracker.update(frame.image, frame.time)
        ids.update(track.id for track in tracks)
        faces = [face for face in references if np.isfinite(face).all()]
        held += len(tracks)
        present += len(faces)
        right += sum(any(is_right(track.points, face) for track in tracks) for face in faces)
        if name == "face_classroom":
            on_chair += sum(is_on_chair(track, frame) for track in tracks)
    return [name, max_objects, held, f"{right} of {present}", len(ids), on_chair]


def faces():
    model = default_model(Trials("lfpw"))
    rows = [score_faces(model, name, 1) for name in FACE_CLIPS]
    rows.append(score_faces(model, "face_classroom", 8))
    print_table(["clip", "max_objects", "faces held", "right", "ids", "frames on the chair"], rows)


def main():
    hands()
    faces()
    tracker_limits.main()


if __name__ == "__main__":
    parts = {"hands": hands, "faces": faces}
    for part in [parts[name] for name in sys.argv[1:]] or [main]:
        part()
