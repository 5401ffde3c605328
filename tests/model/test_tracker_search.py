"""How the tracker looks for objects. Its deadlines are tested in C++, with a clock that counts."""

from itertools import islice

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.model.file import Contents, Exact, encode
from pdmcore.video import read_frames
from support.scenes import covered, mean_distance

EMPTY = synthetic.background(2, size=(1280, 720))


@pytest.fixture(scope="module")
def small_hand():
    """A hand too small for the first share of a pass, which begins with the largest sizes."""
    return synthetic.hand(5, background=EMPTY, position=(1100, 600), scale=0.13)


def frames_to_find(tracker, frame):
    return next(count for count in range(1, 200) if tracker.update(frame))


def test_the_first_frame_is_searched_whole(cascade, small_hand):
    (track,) = pdmcore.Tracker(cascade).update(small_hand.image)
    assert mean_distance(track.points, small_hand.points) < 2


def test_later_searches_are_spread_and_say_that_they_are_under_way(cascade, small_hand):
    tracker = pdmcore.Tracker(cascade)
    assert tracker.searching
    assert (tracker.update(EMPTY), tracker.searching) == ([], False)
    waits = 0
    while not tracker.update(small_hand.image):
        assert tracker.searching
        waits += 1
    assert 0 < waits < 30
    assert not tracker.searching


@pytest.mark.parametrize("empty_frames", range(1, 16, 2))
def test_a_large_object_does_not_wait_for_the_rest_of_a_pass(cascade, rendered_hand, empty_frames):
    tracker, empty = pdmcore.Tracker(cascade), synthetic.background(1)
    for _ in range(empty_frames):
        tracker.update(empty)
    assert frames_to_find(tracker, rendered_hand.image) <= 8


def test_a_spread_search_takes_the_same_frames_every_time(cascade, small_hand):
    counts = {
        frames_to_find(pdmcore.Tracker(cascade, rotate=True), small_hand.image) for _ in range(3)
    }
    assert len(counts) == 1


def test_a_whole_search_finds_the_object_in_each_of_some_stills(cascade):
    tracker = pdmcore.Tracker(cascade)
    for seed, x in enumerate((200, 1100, 600)):
        still = synthetic.hand(seed, background=EMPTY, position=(x, 500), scale=0.15)
        (track,) = tracker.update(still.image, whole_search=True)
        assert mean_distance(track.points, still.points) < 2


def test_a_doubtful_track_makes_way_for_a_better_find(cascade, small_hand):
    tracker = pdmcore.Tracker(cascade, min_confidence=0)
    (guess,) = tracker.update(EMPTY)
    assert guess.confidence < 0.5
    (track,) = [tracker.update(small_hand.image) for _ in range(60)][-1]
    assert mean_distance(track.points, small_hand.points) < 2
    assert track.id != guess.id


def test_a_sure_track_does_not_make_way(cascade, small_hand):
    tracker = pdmcore.Tracker(cascade)
    tracker.update(small_hand.image)
    both = synthetic.hand(6, background=small_hand.image, position=(400, 360)).image
    assert {tracker.update(both, whole_search=True)[0].id for _ in range(20)} == {0}


def test_min_confidence_sets_what_starts_a_track(cascade, rendered_hand):
    assert pdmcore.Tracker(cascade, min_confidence=1).update(rendered_hand.image) == []
    assert len(pdmcore.Tracker(cascade, min_confidence=0.8).update(rendered_hand.image)) == 1


@pytest.fixture(scope="module")
def gullible(cascade):
    """The stored Cascade, changed so that it is sure of a hand but half believes in anything."""
    contents = Contents(cascade.to_bytes())
    tensors = contents.group()
    # These are the terms of the log odds that an object is there.
    for name in ("presence.gain", "presence.cue_weights", "presence.bias"):
        tensors[name] = tensors[name] * 0.06
    tensors["presence.bias"] += 2.0  # From 1.6 to 2.4, clutter is held but never sure.
    return pdmcore.load(encode(Exact(tensors), contents.kind, contents.about))


@pytest.fixture(scope="module")
def clear_hand():
    return synthetic.hand(7, background=EMPTY, position=(300, 360), scale=0.3)


def ids_beside(model, clear_hand, frames):
    """The ids in each frame, from a box on the clear hand and another 500 pixels to its right."""
    boxes = [clear_hand.box, np.add(clear_hand.box, (500, 0, 500, 0))]
    tracker = pdmcore.Tracker(model, max_objects=2, detector=lambda _: boxes)
    return [[track.id for track in tracker.update(frame)] for frame in frames]


def test_a_weak_find_is_given_only_once_later_frames_bear_it_out(cascade, gullible, clear_hand):
    """That is in a video. What a new scene shows is given at once, as `find` would give it."""

    def after_a_like_frame(model, frame):
        tracker = pdmcore.Tracker(model, min_size=100)
        tracker.update(frame, whole_search=True, deadline=0)
        return [len(tracker.update(frame, whole_search=True)) for _ in range(6)]

    weak = after_a_like_frame(gullible, EMPTY)
    assert (weak[0], weak[-1]) == (0, 1)
    assert after_a_like_frame(cascade, clear_hand.image) == [1] * 6


def test_a_half_covered_hand_in_a_still_scene_is_kept(gullible, clear_hand):
    second = synthetic.hand(7, background=clear_hand.image, position=(800, 360), scale=0.3)
    frame = covered(second.image, second.points[list(synthetic.TIPS[1:])], 40)
    assert ids_beside(gullible, clear_hand, [frame] * 14) == [[0, 1]] * 14


def test_a_face_that_a_spread_search_finds_is_fitted_as_well_as_by_find(real_data):
    """The sweep begins with large sizes, so about a third of these first fits are too large."""
    model, faces = pdmcore.load("ready:face"), pdmcore.Dataset.load(real_data / "lfpw" / "test")
    is_right = []
    for index in range(0, len(faces), 4):
        photo, frame = np.atleast_3d(faces.image(index)), EMPTY.copy()
        frame[200 : 200 + photo.shape[0], 700 : 700 + photo.shape[1]] = photo
        labels = np.add(faces.shapes[index], (700, 200))
        tracker = pdmcore.Tracker(model)
        tracker.update(EMPTY[:64, :64])  # The first frame is searched at once.
        tracks = [tracker.update(frame) for _ in range(40)][-1]
        finds = model.find(frame, max_objects=1)
        limit = 0.06 * np.ptp(labels, axis=0).max()
        is_right.append(
            [
                any(mean_distance(one.points, labels) < limit for one in results)
                for results in (tracks, finds)
            ]
        )
    by_tracker, by_find = np.transpose(is_right)
    assert by_find.mean() > 0.6
    assert (by_find & ~by_tracker).sum() <= 4


def test_chair_legs_that_were_found_first_make_way_for_a_face(real_data):
    """The chair is low on the left, and the faces are above it. They are painted out at first."""
    tracker = pdmcore.Tracker(pdmcore.load("ready:face"))
    (path,) = (real_data / "clips").glob("face_classroom.m*")
    with read_frames(path) as frames:
        for frame in islice(frames, 60):
            image = frame.image.copy()
            if frame.index < 5:
                image[:400] = image[:, 330:] = 128
            tracks = tracker.update(image)
    (track,) = tracks
    assert track.points[:, 1].max() < 400
