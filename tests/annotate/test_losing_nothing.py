"""Whatever happens to the server, what it reported as saved is there."""

import errno
import json
import os
import shutil
import sys
import threading
from contextlib import suppress

import httpx
import numpy as np
import pytest

import pdmcore
from pdmcore.errors import FileError, FormatError, InputError
from support.annotating import command
from support.annotating_api import Tab, serving, shape_json

pytestmark = pytest.mark.usefixtures("no_learning")


def saved(output):
    return pdmcore.Dataset.load(output / "labels.json")


def test_a_new_run_resumes_with_labels_edits_and_skips(photos, folder, output):
    first, second = (shape_json(points) for points in photos.shapes[:2])
    second["pinned"][3] = True
    with serving(folder, output=output) as tab:
        tab.accept(0, first)
        tab.save(4, "edit", second)
        tab.save(2, "skip")
    with serving(folder, output=output) as tab:
        status = tab.status()
        assert status["states"] == "ansnbnnnnn"
        assert status["offer"] == 4
        assert tab.open(4)["shapes"] == [second | {"group": None}]
        assert tab.open(0)["shapes"][0]["points"] == first["points"]


def test_only_accepting_changes_the_labels(photos, folder, output):
    with serving(folder, output=output) as tab:
        tab.save(0, "edit", shape_json(photos.shapes[0]))
        assert not (output / "labels.json").exists()
        tab.accept(0, shape_json(photos.shapes[0]))
        tab.save(0, "edit", shape_json(photos.shapes[0] + 5))
        tab.save(1, "edit", shape_json(photos.shapes[1]))
        tab.save(0, "skip")
        np.testing.assert_array_equal(saved(output).shapes, photos.shapes[:1])
        tab.accept(0)  # There is no object after all.
        assert not (output / "labels.json").exists()


def test_a_second_tab_cannot_overwrite_what_it_has_not_seen(photos, folder, output):
    with serving(folder, output=output) as tab, Tab(tab.address) as other:
        other.open(1)
        tab.accept(0, shape_json(photos.shapes[0]))
        assert other.save(1, "accept", shape_json(photos.shapes[1, :4])).status_code == 409
        other.open(0)
        tab.accept(0, shape_json(photos.shapes[0] + 1))
        for action in ("accept", "edit", "skip"):
            refused = other.save(0, action, shape_json(photos.shapes[0] + 9))
            assert refused.status_code == 409
            assert "another tab" in refused.text
        other.open(1)
        other.accept(1, shape_json(photos.shapes[1]))
    np.testing.assert_array_equal(saved(output).shapes, [photos.shapes[0] + 1, photos.shapes[1]])


def test_a_second_server_is_refused_the_folder(folder, output):
    with (
        serving(folder, output=output),
        pytest.raises(FileError, match="another pdmcore annotate"),
        serving(folder, output=output),
    ):
        pass


def test_a_label_file_that_cannot_be_written_takes_the_edit_back(
    photos, folder, output, monkeypatch
):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with serving(folder, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            refused = tab.save(1, "accept", shape_json(photos.shapes[1]))
        assert refused.status_code == 507
        assert "No space left" in refused.text
    with serving(folder, output=output) as tab:
        assert tab.status()["states"].startswith("an")
    assert {path.name for path in output.iterdir()} == {
        "annotate.sqlite",
        "labels.json",
        "labels.json.scheme.json",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process's files")
@pytest.mark.filterwarnings("ignore:.*is not as it was last saved")
def test_neither_a_full_disk_nor_a_kill_loses_an_accepted_label(photos, folder, output):
    import resource

    acknowledged = {}
    under_way = threading.Event()

    def keep_accepting(tab):
        with suppress(httpx.TransportError):
            for shift in range(100_000):
                tab.accept(2 + shift % 8, shape_json(photos.shapes[0] + shift))
                acknowledged[2 + shift % 8] = shift
                if shift == 10:
                    under_way.set()
        under_way.set()

    with command(folder, "-o", output) as (process, address), Tab(address) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
        roomy = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (100, roomy[1]))
        for action in ("edit", "accept"):
            assert tab.save(1, action, shape_json(photos.shapes[1])).status_code == 507
        assert len(saved(output)) == 1
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, roomy)
        tab.accept(1, shape_json(photos.shapes[1]))

        writer = threading.Thread(target=keep_accepting, args=(tab,))
        writer.start()
        assert under_way.wait(300)
        process.kill()
        writer.join()

    def check(data):
        by_name = dict(zip(data.names, data.shapes, strict=True))
        assert len(by_name) == 10
        np.testing.assert_array_equal(by_name["hand_1"], photos.shapes[1])
        for number, shift in acknowledged.items():
            # The request that the kill cut short may have got through.
            assert round((by_name[f"hand_{number}"] - photos.shapes[0]).mean()) in (
                shift,
                shift + 8,
            )

    check(saved(output))
    with serving(folder, output=output) as tab:
        assert tab.status()["states"] == "a" * 10
    check(saved(output))


def test_a_label_file_that_someone_changed_is_kept_aside(photos, folder, output):
    with serving(folder, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
    (output / "labels.json").write_text("theirs")
    with pytest.warns(UserWarning, match="labels.json.1.bak"), serving(folder, output=output):
        pass
    assert (output / "labels.json.1.bak").read_text() == "theirs"
    assert len(saved(output)) == 1


def test_a_damaged_database_is_named_and_the_labels_are_left(photos, folder, output):
    with serving(folder, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
    (output / "annotate.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(FormatError, match="is damaged"), serving(folder, output=output):
        pass
    assert len(saved(output)) == 1


def test_labels_of_pictures_that_were_not_given_this_time_are_kept(photos, folder, output):
    with serving(folder, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0]))
    with serving(photos.image_paths[5], output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[5]))
    assert saved(output).names == ["hand_0", "hand_5"]


def test_inputs_are_never_changed(photos, tmp_path, output):
    given = tmp_path / "given"
    photos.subset(range(3)).save(given)

    def contents():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in given.iterdir()}

    before = contents()
    with serving(given, output=output) as tab:
        tab.accept(0, shape_json(photos.shapes[0] + 3), names=list("abcdefghijklm"))
    with pytest.raises(InputError, match="holds other labels"), serving(given, output=given):
        pass
    assert contents() == before
    # The correction outlasts the labels that are brought in again.
    with serving(given, output=output) as tab:
        np.testing.assert_array_equal(tab.open(0)["shapes"][0]["points"], photos.shapes[0] + 3)


def test_awkward_names_stay_text(photos, tmp_path, output):
    files = ["<img src=x onerror=alert(1)>.png", "=1+1, \"a\" 'b' %2e #?.png", "手 ü.png"]
    if sys.platform == "linux":
        files.append(os.fsdecode(b"caf\xe9.png"))
    points = ["<script>", "=cmd|' /C calc'!A0", 'a, "b"\n;DROP TABLE works', "鼻"]
    given = tmp_path / "my photos"
    given.mkdir()
    for name in files:
        shutil.copy(photos.image_paths[0], given / name)
    shape = shape_json(photos.shapes[0, :4])
    with serving(given, output=output) as tab:
        for number in range(len(files)):
            tab.accept(number, shape, names=points)
    with serving(given, output=output) as tab:
        assert {one["name"] for one in tab.ask("GET", "overview")["pictures"]} == set(files)
        assert tab.status()["states"] == "a" * len(files)
    data = pdmcore.Dataset.load(output)
    assert data.point_names == points
    assert {path.name for path in data.image_paths} == set(files)
    assert json.loads((output / "labels.json").read_text())["categories"][0]["keypoints"] == points
