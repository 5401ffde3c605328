"""The shells of Windows hand over `clips/*.mp4` as it was typed."""

from pathlib import Path

import pytest

from pdmcore.cli import _parse, main


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("day [1]").mkdir()
    for name in ("b.mp4", "a.mp4", ".hidden.mp4", "c.txt"):
        Path("day [1]", name).touch()


@pytest.mark.parametrize("command", ["track m.pdm", "fit m.pdm", "label hand", "annotate"])
@pytest.mark.parametrize("pattern", ["day [1]/*.mp4", "day*/?.mp4"])
def test_a_wildcard_among_the_inputs_is_expanded(command, pattern):
    arguments = _parse([*command.split(), "first.mp4", pattern, "-o", "day*"])
    inputs = arguments.sources if command.startswith("track") else arguments.inputs
    assert list(map(Path, inputs)) == list(
        map(Path, ["first.mp4", "day [1]/a.mp4", "day [1]/b.mp4"])
    )
    assert str(arguments.output) == "day*"


def test_a_files_own_name_a_camera_and_a_url_stay_as_they_are():
    Path("day [1]/?.mp4").touch()
    words = ["day [1]/?.mp4", "0", "rtsp://127.0.0.1/live?channel=*"]
    assert _parse(["track", "m.pdm", *words]).sources == words


def test_a_wildcard_that_matches_nothing_is_named(capsys):
    assert main(["track", "ready:face", "*.avi"]) == 1
    assert "*.avi does not exist" in capsys.readouterr().err
