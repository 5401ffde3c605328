"""An id stays with its object, or ends."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from support.scenes import covered

EMPTY = np.full((240, 800, 3), (110, 90, 60), np.uint8)
# The seed and skin tone of two people.
FIRST = {"seed": 1, "tone": 0.9}
SECOND = {"seed": 2, "tone": 0.6}


def hand(person, x, background=EMPTY):
    return synthetic.hand(**person, position=(x, 120), rotation=0, background=background).image


def ids_after(tracker, frame, count=15):
    """The ids from left to right, once the frame has been shown so many times."""
    tracks = [tracker.update(frame) for _ in range(count)][-1]
    return [track.id for track in sorted(tracks, key=lambda track: track.fit.box)]


@pytest.mark.parametrize("other", [SECOND, FIRST], ids=["another", "a twin"])
def test_a_hidden_objects_id_does_not_jump_to_one_far_away(cascade, other):
    tracker = pdmcore.Tracker(cascade)
    assert ids_after(tracker, hand(FIRST, 120)) == [0]
    assert ids_after(tracker, hand(other, 680, hand(FIRST, 120))) == [0]
    assert ids_after(tracker, hand(other, 680)) == [1]
    assert [track.id for track in tracker.hidden] == [0]


def test_an_id_does_not_cross_a_cut_to_another_in_the_same_place(model):
    tracker = pdmcore.Tracker(model)
    assert ids_after(tracker, hand(FIRST, 300)) == [0]
    assert ids_after(tracker, hand(FIRST | {"tone": 0.4}, 300), 1) == [1]
    assert ids_after(tracker, hand(FIRST, 300), 1) == [0]


def test_a_start_on_another_in_the_same_place_gets_a_new_id(cascade):
    tracker = pdmcore.Tracker(cascade)
    (track,) = [tracker.update(hand(FIRST, 300)) for _ in range(5)][-1]
    assert tracker.start(hand(FIRST, 300), track.fit.box).id == 0
    assert tracker.start(hand(FIRST | {"tone": 0.4}, 300), track.fit.box).id == 1


def test_a_sudden_change_of_light_or_an_occluder_keeps_the_id(cascade):
    tracker, frame = pdmcore.Tracker(cascade), hand(FIRST, 300)
    assert ids_after(tracker, frame) == [0]
    assert ids_after(tracker, (frame * 0.65).astype(np.uint8), 5) == [0]
    assert ids_after(tracker, covered(frame, [(300, 140)], 20), 1) == [0]


def test_an_object_that_has_been_away_is_known_wherever_it_returns(cascade):
    tracker = pdmcore.Tracker(cascade)
    assert ids_after(tracker, hand(FIRST, 120)) == [0]
    assert tracker.update(EMPTY, whole_search=True) == []
    assert ids_after(tracker, hand(FIRST, 680)) == [0]


@pytest.mark.parametrize("in_front", [SECOND, FIRST], ids=["another", "a twin"])
def test_two_that_cross_head_on_keep_their_ids(cascade, in_front):
    tracker = pdmcore.Tracker(cascade, max_objects=2)
    frames = [hand(in_front, 800 - x, hand(FIRST, x)) for x in range(208, 600, 16)]
    left, right = ids_after(tracker, frames[0])
    for frame in frames:
        tracker.update(frame)
    assert ids_after(tracker, frames[-1]) == [right, left]


@pytest.mark.parametrize(("returns_at", "expected"), [(2.9, 0), (3.1, 1), (100, 1)])
def test_an_id_lasts_for_memory_even_with_no_frames_between(cascade, returns_at, expected):
    tracker, frame = pdmcore.Tracker(cascade), hand(FIRST, 300)
    tracker.update(frame, time=0)
    assert tracker.update(EMPTY, time=0.1) == []
    assert [track.id for track in tracker.update(frame, time=returns_at)] == [expected]


def test_a_known_number_is_always_given_under_the_same_ids(cascade):
    tracker, both = pdmcore.Tracker(cascade, objects=2), hand(SECOND, 680, hand(FIRST, 120))
    assert [track.confidence < 0.1 for track in tracker.update(EMPTY)] == [True, True]
    left, right = ids_after(tracker, both, 30)
    assert {left, right} == {0, 1}
    for time in (100, 200):
        tracks = tracker.update(hand(FIRST, 120), time=time)
        assert (tracks[left].confidence > 0.9, tracks[right].confidence < 0.1) == (True, True)
    assert ids_after(tracker, hand(SECOND | {"tone": 0.3}, 450, hand(FIRST, 120))) == [left, right]
    assert all(track.confidence > 0.5 for track in tracker.update(both, whole_search=True))


def test_objects_and_max_objects_exclude_each_other(cascade):
    with pytest.raises(pdmcore.Error, match="either objects= or max_objects="):
        pdmcore.Tracker(cascade, objects=2, max_objects=2)


def test_portraits_in_turn_do_not_share_an_id(real_data):
    tracker = pdmcore.Tracker(pdmcore.load("ready:face"))
    paths = sorted((real_data / "imm_faces").glob("*-1?.jpg"))
    ids = [track.id for path in paths for track in tracker.update(path, whole_search=True)]
    assert len(ids) == 40
    assert np.bincount(ids).max() <= 4
