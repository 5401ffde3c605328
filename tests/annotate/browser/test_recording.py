"""From a bare video of two objects to a checked table, in Chromium."""

import numpy as np
from numpy.testing import assert_allclose

import pdmcore
from support import arena
from support.annotating import command

JUMP = 24  # Here the beetles change places between two frames, which no tracker can know.
TRUTH = arena.paths(48, jump_at=JUMP)
TOLERANCE = 2  # pixels


def correct_both(user, truths):
    """Gives the number of drags."""
    drags = 0
    for _ in range(2):
        nearest = np.linalg.norm(truths - user.points, axis=-1).mean(axis=-1).argmin()
        drags += user.correct(truths[nearest], TOLERANCE)
        user.press("o")
    return drags


def rows_in_view(user):
    return user.page.locator("#points").bounding_box()["height"] / 23


def test_from_a_bare_video_to_a_table_with_a_mended_swap(visit, tmp_path, output):
    video = arena.record(tmp_path / "arena.mp4", TRUTH)
    with command(video, "-o", output) as (_, address):
        user = visit(address)
        for point in TRUTH[0, 0]:
            user.click(point)
        user.press("n")
        user.drag_box(TRUTH[0, 1].min(axis=0), TRUTH[0, 1].max(axis=0))
        user.correct(TRUTH[0, 1], TOLERANCE)
        user.press("Enter")
        drags = []
        for n_labels in range(2, 12, 2):
            user.until_learned(n_labels)
            assert len(user.state["shapes"]) == 2
            drags.append(correct_both(user, TRUTH[user.state["picture"]["frame"]]))
            user.press("Enter")
        assert np.mean(drags) < 0.35 * 10
        user.until_learned(12)
        user.press("t")
        user.page.get_by_text("model.pdm").wait_for()
        assert rows_in_view(user) >= 5
        user.shot("trained")

        user.until("state.status.canTrack")
        user.press("v")
        user.until("state.playing?.frame === 47 && !state.playing.isRunning")
        user.page.get_by_label("Name of object 1").fill("<Ada>")
        user.press("Enter")
        user.until("state.timeline.names[0] === '<Ada>'")
        user.page.locator("#seek").evaluate(
            f"seek => {{ seek.value = {JUMP}; seek.dispatchEvent(new Event('change')); }}"
        )
        user.until(f"state.playing.frame === {JUMP}")
        assert_allclose(user.points, TRUTH[JUMP, 1], atol=6)
        user.press("x")
        user.until(f"state.timeline.swaps.includes({JUMP})")
        assert_allclose(user.points, TRUTH[JUMP, 0], atol=6)
        user.shot("swapped")

        user.press("ArrowRight")
        user.until(f"state.playing.frame === {JUMP + 1}")
        user.press("Enter")
        user.until("state.correcting")
        moved = user.points[1] + (0, 5)
        user.drag(user.points[1], moved)
        user.shot("correcting")
        user.press("Enter")
        user.until(f"state.playing && state.timeline.labelled.includes({JUMP + 1})")
        user.press("ArrowRight")
        user.until(f"state.playing.frame === {JUMP + 2}")
        neighbour = user.points
        assert neighbour[1, 1] > TRUTH[JUMP + 2, 0, 1, 1] + 2
        user.page.get_by_role("button", name="Export").click()
        user.page.locator("#exported", has_text="arena").wait_for()
    (path,) = output.glob("tracks/*.csv")
    table = pdmcore.Tracks.load(path)
    assert table.names == ["<Ada>", "individual2"]
    assert np.linalg.norm(table.points - TRUTH, axis=-1).mean(axis=-1).max() < 4
    assert_allclose(table.points[JUMP + 2, 0], neighbour, atol=2e-3)
    labels = pdmcore.Dataset.load(output).shapes
    assert np.linalg.norm(labels[-2:, 1] - moved, axis=1).min() < 0.5


def test_given_tracks_open_in_the_player_and_one_key_finds_the_doubt(labelling, tmp_path):
    tracks = pdmcore.Tracks.empty(*TRUTH.shape[:3])
    tracks.points[:], tracks.ids[:], tracks.visibility[:] = TRUTH, (0, 1), 1
    tracks.confidence[:] = 0.9
    tracks.confidence[[11, 12, 40], 1] = 0.1
    tracks.save(tmp_path / "arenaDLC.csv", format="deeplabcut")
    video = arena.record(tmp_path / "arena.mp4", TRUTH)
    with labelling(video, tmp_path / "arenaDLC.csv") as user:
        user.until("state.playing")
        for key, frame in (("d", 11), ("d", 40), ("Shift+D", 11)):
            user.press(key)
            user.until(f"state.playing.frame === {frame}")


def test_a_ruler_and_later_points(labelling, photos, tmp_path, output):
    photos.subset([0, 1]).save(tmp_path / "given.csv")
    with labelling(tmp_path / "given.csv") as user:
        user.press("f")
        user.drag((20, 20), (120, 20))
        user.page.get_by_label("Its real length").fill("25")
        user.shot("ruler")
        user.page.get_by_role("button", name="Set the scale").click()
        user.page.get_by_text("The scale is saved").wait_for()
        user.press("k", "1")
        user.click((10, 150))
        user.until("state.shapes[0].sight[13] === 'visible'")
        user.press("<")
        user.until("state.selected === 12")
        user.shot("points")
        user.page.once("dialog", lambda dialog: dialog.accept())
        user.page.locator("#points li .dot").first.click()
        user.press("Delete")
        user.until("state.scheme.names.length === 13")
        user.press("Enter")
    data = pdmcore.Dataset.load(output / "labels.json")
    first, second = map(data.names.index, ("hand_0", "hand_1"))
    assert_allclose(data.scales[first], 0.25, rtol=0.01)
    assert_allclose(data.shapes[first, 11], (10, 150), atol=0.5)
    assert np.isnan(data.shapes[second, 11]).all()
    assert_allclose(np.delete(data.shapes[second], 11, axis=0), photos.shapes[1, 1:])
