"""The page, in Chromium. Every wait is for a condition."""

import shutil
import sys

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.images import write_image
from pdmcore.video import VideoWriter
from support.annotating import FEW_POINTS, command
from support.programs import ROOT

STORED_MODEL = ROOT / "tests" / "stored" / "cascade.pdm"
TOLERANCE = 3  # pixels, on hands of about a hundred


def saved(output):
    return pdmcore.Dataset.load(output / "labels.json")


def test_from_no_labels_to_a_model_that_tracks_a_clip(visit, photos, folder, tmp_path, output):
    scenes = list(synthetic.clip(12, size=(200, 160), tone=0.8))
    with VideoWriter(tmp_path / "clip.mp4") as video:
        for scene in scenes:
            video.write(scene.image)

    def truth_of(picture):
        if "frame" in picture:
            return scenes[picture["frame"]].points[FEW_POINTS]
        return photos.shapes[picture["id"]]

    with command(folder, tmp_path / "clip.mp4", "-o", output) as (process, address):
        user = visit(address)
        for point in photos.shapes[0]:
            user.click(point)
        user.press("j", "Enter")
        user.until_learned(1)
        user.press("t")
        user.page.get_by_text("Not trained: training needs 5").wait_for()

        drags = []
        for n_labels in range(2, 9):
            drags.append(user.correct(truth_of(user.state["picture"]), TOLERANCE))
            user.press("Enter")
            user.until_learned(n_labels)
        assert np.mean(drags) < len(FEW_POINTS) / 2
        user.page.locator("#chart polyline").wait_for(state="attached")
        user.page.get_by_text("on labels that the draft has not seen").wait_for()

        user.page.get_by_role("button", name="Train the final model").click()
        user.page.get_by_text("model.pdm").wait_for()
        assert pdmcore.load(output / "model.pdm").training["images"] == 8

        user.until("state.status.canTrack")
        user.press("v")
        user.until("state.playing?.frame === 11 && !state.playing.isRunning")
        user.press("ArrowLeft")
        user.until("state.playing.frame === 10")
        user.press("Enter")
        user.until("!state.playing && state.picture.frame === 10")
        truth = scenes[10].points[FEW_POINTS]
        user.page.locator("#points li").nth(4).click()
        user.correct(truth, TOLERANCE)
        state = user.state
        was_accepted = state["status"]["states"][state["picture"]["id"]] in "ac"
        version = state["status"]["draft"]["version"]
        user.press("Enter")
        user.until(f"state.status.draft.version > {version}")
        user.until_learned(8 if was_accepted else 9)
        user.press("t")
        user.until("state.status.final.state === 'running'")
        user.press("Shift+T")
        user.until("state.status.final.state !== 'running'")

        process.terminate()
        assert "The same command goes on" in process.stdout.read()
        assert process.wait() == 0
    data = saved(output)
    assert data.names[-1].endswith("_000010")
    assert np.linalg.norm(data.shapes[-1] - truth, axis=1).max() <= TOLERANCE
    np.testing.assert_allclose(data.shapes[0], photos.shapes[0], atol=0.5)
    assert data.contours == photos.contours


def test_points_are_traced_joined_paired_and_named(labelling, folder, output):
    with labelling(folder) as user:
        for point in [(30, 20), (90, 20), (170, 20), (100, 45)]:
            user.click(point)
        user.press("Delete", "3")
        for point in [(30, 20), (90, 20), (170, 20), (90, 20)]:
            user.click(point)
        user.press("Control+z", "Escape")
        user.click((90, 20))
        user.press("q", "4")
        user.click((30, 20))
        user.click((170, 20))
        user.press("2")
        user.drag((60, 60), (140, 60), (140, 140), (60, 140), (60, 61))
        user.press(*"[" * 4, "F2")
        for name in ("left <b>eye</b>", "nose", "nose"):
            user.page.keyboard.type(name)
            user.press("Enter")
        user.page.get_by_text("Another point is called nose").wait_for()
        user.press("Escape", "Enter")
        user.until("state.status.labels === 1")
    data = saved(output)
    square = [
        (60, 60),
        (100, 60),
        (140, 60),
        (140, 100),
        (140, 140),
        (100, 140),
        (60, 140),
        (60, 100),
    ]
    np.testing.assert_allclose(data.shapes[0], [(30, 20), (100, 20), (170, 20), *square], atol=1.5)
    assert data.contours == [pdmcore.Contour(range(3)), pdmcore.Contour(range(3, 11), closed=True)]
    assert data.mirror == (2, 1, 0, *range(3, 11))
    assert data.point_names[:3] == ["left <b>eye</b>", "nose", "2"]


def test_neighbours_follow_a_drag_as_it_moves_and_undo_takes_it_back(labelling, folder):
    with labelling(folder, model=STORED_MODEL) as user:
        before = user.points
        target = before[1] + (-15, 0)
        user.page.mouse.move(*user.on_screen(before[1]))
        user.page.mouse.down()
        user.page.mouse.move(*user.on_screen(target), steps=4)
        user.page.locator("#magnifier").wait_for()
        user.page.evaluate("async () => (await import('./fitting.js')).refitted()")
        assert user.points[2, 0] < before[2, 0] - 1  # The button is still down.
        user.page.mouse.up()
        user.until()
        after = user.points
        np.testing.assert_allclose(after[1], target, atol=0.5)
        user.press("Control+z")
        np.testing.assert_array_equal(user.points, before)
        user.press("Control+y")
        user.page.reload()
        user.until("state.picture")
        np.testing.assert_array_equal(user.points, after)
        assert np.flatnonzero(user.state["shapes"][0]["pinned"]).tolist() == [1]


def test_keys_mark_points_add_objects_and_skip(labelling, photos, tmp_path, output):
    for name in "abc":
        write_image(tmp_path / "pairs" / f"{name}.png", np.hstack([photos.image(2)] * 2))
    with labelling(tmp_path / "pairs", model=STORED_MODEL) as user:
        user.press("d")
        doubtful = user.state["selected"]
        doubt = user.state["shapes"][0]["doubt"]
        assert doubt[doubtful] == max(doubt)
        user.press("c", "]", "a", "n", "w", "Enter")
        assert user.state["picture"]["name"] == "b.png"
        user.press("s")
        assert len(user.state["shapes"]) == 2  # as the label has
        user.press("x", "x", "Enter")
        user.until("state.status.states === 'asa'")
        marks = user.page.locator("#thumbnails button")
        assert [one.get_attribute("data-work") for one in marks.all()] == [
            "accepted",
            "skipped",
            "accepted",
        ]
        user.press("?")
        user.page.get_by_text("The most doubtful point, then the next").wait_for()
    data = saved(output)
    assert data.image_names == ["a.png"] * 2
    assert abs(np.nanmean(data.shapes[1] - data.shapes[0], axis=0)) == pytest.approx(
        [200, 0], abs=5
    )
    absent = (doubtful + 1) % len(doubt)
    assert set(np.flatnonzero(~data.visible[0])) == {doubtful, absent}
    assert np.flatnonzero(np.isnan(data.shapes[0, :, 0])).tolist() == [absent]


def test_zooming_shows_the_very_pixel_that_a_click_labels(labelling, tmp_path):
    image = np.full((1500, 3000), 100, np.uint8)
    image[700, 2100] = 255
    write_image(tmp_path / "large" / "dot.png", image)
    with labelling(tmp_path / "large") as user:
        user.page.mouse.move(*np.round(user.on_screen((2100, 700))))
        user.page.mouse.wheel(0, -2000)
        user.until("state.tilesLoaded > 0")
        x, y = user.on_screen((2100, 700))
        top = user.page.locator("#stage").bounding_box()["y"]
        level = (
            f"document.getElementById('photo').getContext('2d').getImageData({x}, {y - top}, 1, 1)"
        )
        user.until(f"{level}.data[0] === 255")
        user.click((2100, 700))
        np.testing.assert_allclose(user.points, [(2100, 700)], atol=0.2)
        user.press("6", "i")
        style = user.page.locator("#photo").get_attribute("style")
        assert "contrast" in style
        assert "invert" in style


def test_a_second_tab_is_told_and_overwrites_nothing(labelling, visit, folder, output):
    with labelling(folder, model=STORED_MODEL) as user:
        other = visit(user.page.url)
        user.page.bring_to_front()
        user.press("]", "Shift+ArrowLeft")
        accepted = user.points
        user.press("Enter")
        other.page.bring_to_front()
        other.press("Enter")
        other.page.locator("#notice", has_text="changed in another tab").wait_for()
        np.testing.assert_array_equal(other.points, accepted)
    np.testing.assert_array_equal(saved(output).shapes, [accepted])


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
def test_on_a_full_disk_the_page_says_so_and_keeps_the_edit(visit, folder, output):
    import resource

    with command(folder, "-o", output, "--model", STORED_MODEL) as (process, address):
        user = visit(address)
        roomy = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100, roomy[1]))
        user.press("]", "Shift+ArrowLeft", "Enter")
        edited = user.points
        assert user.page.locator("#saved").inner_text().startswith("Not saved: cannot write")
        assert user.state["picture"]["id"] == 0
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, roomy)
        user.page.locator("#saved[data-state=saved]").wait_for()
        user.press("Enter")
    np.testing.assert_array_equal(saved(output).shapes, [edited])


def test_names_stay_text_and_a_broken_picture_is_passed(labelling, photos, tmp_path):
    name = "<img src=x onerror=alert(1)>.png"
    given = tmp_path / "given"
    given.mkdir()
    shutil.copy(photos.image_paths[0], given / name)
    (given / "<b>broken.png").write_bytes(b"")
    points = [f"<i>{index}</i>" for index in range(len(FEW_POINTS))]
    pdmcore.Dataset([given / name], photos.shapes[:1], point_names=points).save(given / "l.json")
    with labelling(given) as user:
        assert "<b>broken.png" in user.page.locator("#problem").inner_text()
        user.press(".")
        assert user.page.locator("h1").inner_text() == name
        assert user.page.locator("#points input").first.input_value() == points[0]
        assert user.page.locator("b, i, img[src=x]").count() == 0


def test_the_strip_holds_only_the_thumbnails_in_view(labelling, photos, tmp_path):
    (tmp_path / "many").mkdir()
    for index in range(2000):
        (tmp_path / "many" / f"{index}.png").symlink_to(photos.image_paths[0])
    with labelling(tmp_path / "many") as user:
        user.page.locator("#strip").evaluate("strip => strip.scrollTo(strip.scrollWidth, 0)")
        user.page.get_by_title("1999.png").click()
        user.until("state.picture.name === '1999.png'")
        assert user.page.locator("#thumbnails button").count() < 20
