import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.errors import BusyError
from support.scenes import covered, mean_distance, moved, noisy


@pytest.fixture
def tracker(cascade, rendered_hand):
    """A tracker that holds the rendered hand."""
    held = pdmcore.Tracker(cascade)
    held.start(rendered_hand.image, box=rendered_hand.box)
    for _ in range(10):
        held.update(rendered_hand.image)
    return held


@pytest.fixture(scope="module")
def clip():
    return list(synthetic.clip(50, seed=3))


def test_a_flexing_hand_is_found_and_held_with_one_id(model, coarseness, clip):
    tracker = pdmcore.Tracker(model)
    for scene in clip:
        (track,) = tracker.update(scene.image)
        assert track.id == 0
        assert mean_distance(track.points, scene.points) < 2.5 * coarseness


def test_a_still_scene_with_noise_gives_still_points(tracker, rendered_hand):
    rng = np.random.default_rng(0)
    tracks = [tracker.update(noisy(rendered_hand.image, 2, rng))[0] for _ in range(40)][10:]
    smoothed, raw = (
        np.var([getattr(t, name) for t in tracks], axis=0).sum(axis=1).mean() ** 0.5
        for name in ("points", "raw_points")
    )
    assert smoothed < min(0.1, 0.7 * raw)


def test_a_jump_is_caught_in_two_frames_with_no_overshoot(tracker, rendered_hand):
    before = tracker.update(rendered_hand.image)[0].points
    frame = np.roll(rendered_hand.image, 20, axis=1)
    shifts = [(tracker.update(frame)[0].points - before)[:, 0].mean() for _ in range(8)]
    assert 19 < min(shifts[1:]) <= max(shifts) < 20.5


def test_uneven_timestamps_and_dropped_frames_leave_little_lag(cascade, clip):
    tracker = pdmcore.Tracker(cascade)
    for index in (0, 1, 2, 6, 7, 7, 15, 16, 18, 30, 31):
        (track,) = tracker.update(clip[index].image, time=1.7e9 + index / 30)
        assert mean_distance(track.points, track.raw_points) < 1
        assert mean_distance(track.points, clip[index].points) < 2.5


def test_a_full_turn_is_held_and_ends_where_it_began(tracker, rendered_hand):
    before = tracker.update(rendered_hand.image)[0].points
    for degrees in range(0, 361, 3):
        frame, points = moved(rendered_hand.image, rendered_hand.points, degrees=degrees)
        (track,) = tracker.update(frame)
        assert (track.id, mean_distance(track.points, points) < 2.5) == (0, True)
    assert mean_distance(track.points, before) < 0.7


def test_200_frames_out_and_back_leave_no_drift(tracker, rendered_hand):
    before = tracker.update(rendered_hand.image)[0].points
    for shift in [*range(100), *range(100, 0, -1), *[0] * 10]:
        (track,) = tracker.update(np.roll(rendered_hand.image, shift // 2, axis=1))
    assert mean_distance(track.points, before) < 0.3


def test_a_cut_is_a_loss_at_once_and_the_object_returns_under_its_id(tracker, rendered_hand):
    assert tracker.update(synthetic.background(1)) == []
    assert [(track.id, track.status) for track in tracker.hidden] == [(0, "lost")]
    elsewhere = moved(rendered_hand.image, rendered_hand.points, shift=(130, -60), zoom=0.6)[0]
    held = [tracker.update(elsewhere) for _ in range(10)][-1]
    assert ([track.id for track in held], tracker.hidden) == ([0], [])


def test_an_id_is_forgotten_after_a_while(tracker, rendered_hand):
    tracker.update(synthetic.background(1), time=60)
    assert tracker.hidden == []
    assert [tracker.update(rendered_hand.image) for _ in range(10)][-1][0].id == 1


def test_two_objects_keep_their_ids_while_one_is_hidden(cascade):
    one = synthetic.hand(5, size=(800, 400), position=(200, 200))
    both = synthetic.hand(6, background=one.image, position=(600, 200))
    tracker = pdmcore.Tracker(cascade, max_objects=3)

    def ids(image, frames):
        tracks = [tracker.update(image) for _ in range(frames)][-1]
        return [track.id for track in sorted(tracks, key=lambda track: track.fit.box)]

    left, right = ids(both.image, 10)
    assert ids(one.image, 5) == [left]
    assert ids(both.image, 1) == [left, right]


def test_two_starts_on_one_object_make_one_track(cascade, rendered_hand):
    tracker = pdmcore.Tracker(cascade, max_objects=2)
    tracker.start(rendered_hand.image, rendered_hand.box)
    tracker.start(rendered_hand.image, start=rendered_hand.points + 4)
    assert tracker.start(rendered_hand.image, (0, 0, 40, 40)) is None
    assert [len(tracker.update(rendered_hand.image)) for _ in range(10)] == [1] * 10


def test_a_pin_holds_in_the_smoothed_points(tracker, rendered_hand):
    place = rendered_hand.points[6] + 3
    np.testing.assert_allclose(
        tracker.update(rendered_hand.image, pinned={6: place})[0].points[6], place, atol=1e-4
    )


def test_a_missed_deadline_keeps_the_track(tracker, rendered_hand):
    assert [track.status for track in tracker.update(rendered_hand.image, deadline=0)] == [
        "deadline"
    ]
    assert [(track.id, track.status) for track in tracker.update(rendered_hand.image)] == [
        (0, "ok")
    ]


def test_a_detector_of_ones_own_runs_only_while_there_is_room(cascade, rendered_hand):
    calls = []
    tracker = pdmcore.Tracker(
        cascade, smoothing=0, detector=lambda image: calls.append(1) or [rendered_hand.box]
    )
    (track,) = [tracker.update(rendered_hand.image) for _ in range(4)][-1]
    assert len(calls) == 1
    np.testing.assert_array_equal(track.points, track.raw_points)


def test_one_tracker_in_two_threads_gives_an_error(cascade):
    tracker, frame = pdmcore.Tracker(cascade, rotate=True), synthetic.background(0)
    refused = threading.Event()

    def update_until_one_is_refused():
        # A thread is inside a call nearly all the time, so the other meets it whenever it runs.
        while not refused.is_set():
            try:
                tracker.update(frame, whole_search=True)
            except BusyError:
                refused.set()

    with ThreadPoolExecutor(2) as threads:
        calls = [threads.submit(update_until_one_is_refused) for _ in range(2)]
        was_refused = refused.wait(timeout=60)
        refused.set()
    assert was_refused
    assert [call.exception() for call in calls] == [None, None]
    assert tracker.update(frame) == []


def test_a_tracks_fit_has_no_history_and_has_each_points_visibility(tracker, rendered_hand):
    tip = rendered_hand.points[6]
    (track,) = tracker.update(covered(rendered_hand.image, [tip], 22))
    assert track.fit.history.shape == (0, len(track.points), 2)
    assert track.visibility[6] < 0.5 < np.median(track.visibility)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("smoothing", None),
        ("smoothing", "a"),
        ("min_size", "9"),
        ("min_confidence", "high"),
        ("min_confidence", 70),
        ("min_confidence", float("nan")),
        ("memory", None),
        ("rotate", "no"),
        ("detector", "dlib"),
        ("channels", "hsv"),
    ],
)
def test_a_bad_option_is_named_before_the_first_frame(cascade, name, value):
    with pytest.raises(pdmcore.Error, match=f"^{name} must"):
        pdmcore.Tracker(cascade, **{name: value})


@pytest.mark.parametrize("name", ["time", "deadline", "whole_search", "pinned"])
def test_a_bad_option_of_a_frame_is_named(tracker, rendered_hand, name):
    with pytest.raises(pdmcore.Error, match=f"^{name} must"):
        tracker.update(rendered_hand.image, **{name: "soon"})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"points": [[[0, 0]], [[0, 0], [1, 1]]]}, "a track must"),
        ({"times": 2}, "times must"),
        ({"times": [0, "1"]}, "each time must"),
        ({"smoothing": None}, "smoothing must"),
    ],
)
def test_smooth_names_a_bad_argument(arguments, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        pdmcore.smooth(**({"points": np.zeros((2, 3, 2))} | arguments))


def test_smoothing_a_recording_removes_noise_and_adds_no_lag(rendered_hand):
    truth = rendered_hand.points + np.arange(120)[:, None, None] * (0.2, 0)
    raw = truth + np.random.default_rng(0).normal(0, 0.3, truth.shape)
    errors = (pdmcore.smooth(raw) - truth)[15:-15]
    assert abs(errors[..., 0].mean()) < 0.02
    assert errors.std() < 0.2
    with pytest.raises(pdmcore.Error, match="never fall"):
        pdmcore.smooth(raw[:3], [0, 2, 1])


@pytest.mark.parametrize("step", [33, 16.7, 40])
def test_times_in_milliseconds_get_one_warning(tracker, rendered_hand, step):
    with pytest.warns(UserWarning, match="as milliseconds") as caught:
        assert all(tracker.update(rendered_hand.image, time=1e12 + at * step) for at in range(12))
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("step", [1 / 30, 1, 30, 60, 600])
def test_a_video_or_a_time_lapse_gets_none(tracker, rendered_hand, step):
    assert all(tracker.update(rendered_hand.image, time=frame * step) for frame in range(12))


def test_a_start_that_has_no_time_is_judged_by_later_frames(cascade, rendered_hand):
    for frame, is_there in [(rendered_hand.image, True), (synthetic.background(1), False)]:
        tracker = pdmcore.Tracker(cascade, detector=lambda _: [])
        assert tracker.start(frame, rendered_hand.box, deadline=0).status == "deadline"
        tracks = [tracker.update(frame) for _ in range(5)][-1]
        assert [track.confidence > 0.9 for track in tracks] == [True] * is_there


def test_find_gives_up_at_its_deadline(cascade, rendered_hand):
    rushed, whole = (cascade.find(rendered_hand.image, deadline=one) for one in (0, 100))
    assert (len(rushed), rushed.truncated, len(whole), whole.truncated) == (0, True, 1, False)
