"""`pdmcore track`, on files, folders, streams and a screen."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pdmcore
from pdmcore.cli import main
from pdmcore.images import write_image
from pdmcore.tracks.rows import Columns, DeepLabCutLayout, Row
from pdmcore.video import VideoWriter, read_frames
from tests.video.stream import camera

FRAMES = 20
COMMAND = [sys.executable, "-m", "pdmcore", "track", "hand.pdm"]


@pytest.fixture(scope="module")
def scenes():
    return list(pdmcore.synthetic.clip(FRAMES))


@pytest.fixture(scope="module")
def inputs(cascade, scenes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    cascade.save(folder / "hand.pdm")
    with VideoWriter(folder / "clip.avi", 25) as video:
        for number, scene in enumerate(scenes):
            video.write(scene.image)
            write_image(folder / f"frames/{number}.jpg", scene.image)
    return folder


@pytest.fixture(autouse=True)
def _workplace(inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def track(words):
    return main(["track", "hand.pdm", *words.split()])


def table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)


def error(rows, scenes):
    truth = np.array([scenes[int(frame)].points for frame in rows[:, 0]])
    return np.linalg.norm(rows[:, 4:].reshape(truth.shape) - truth, axis=2).mean()


def length(video):
    return sum(1 for _ in read_frames(video))


def test_a_video_gives_points_an_overlay_and_a_summary(scenes, capsys):
    assert track("clip.avi -o points.csv --overlay seen.mp4 --json") == 0
    rows, summary = table("points.csv"), json.loads(capsys.readouterr().out)
    assert Path("points.csv").read_text().startswith("frame,time,id,confidence,x0,y0,x1,")
    assert rows[:, 1] == pytest.approx(rows[:, 0] / 25)
    assert error(rows, scenes) < 3
    assert (summary["frames"], summary["held"], summary["ids"]) == (FRAMES, len(rows), 1)
    assert 0 < summary["tracking_ms"]["p50"] <= summary["tracking_ms"]["p99"]
    assert length("seen.mp4") == FRAMES


def test_a_folder_and_a_box_give_json_lines_alone_on_standard_output(scenes, capsys):
    box = ",".join(map(str, scenes[0].box))
    assert track(f"frames --box={box} --format jsonl --max-frames 5 --fps 10") == 0
    printed = capsys.readouterr()
    rows = [json.loads(line) for line in printed.out.splitlines()]
    assert [row["time"] for row in rows] == [0, 0.1, 0.2, 0.3, 0.4]
    assert np.linalg.norm(rows[4]["points"] - scenes[4].points, axis=1).mean() < 3
    assert "p99" in printed.err


def test_an_overlay_keeps_a_varying_rate_and_a_bad_frame_its_gap(capsys):
    cases = Path(__file__).parents[1] / "video" / "cases"
    for name in ("vfr.mkv", "one_bad_frame.avi"):
        shutil.copy(cases / name, name)
        assert track(f"{name} --overlay {name}.mp4") == 0
    assert "frame 10 is damaged" in capsys.readouterr().err
    for name, seconds in (("vfr.mkv", 3.933), ("one_bad_frame.avi", 1)):
        *_, last = read_frames(f"{name}.mp4")
        assert last.time + 1 / 30 == pytest.approx(seconds, abs=0.001)


def test_rows_carry_the_models_point_names(monkeypatch):
    names = ["=tip", "a, b", *(f"side {letter}{at}" for letter in "ab" for at in range(27))]
    model = pdmcore.load("hand.pdm")
    monkeypatch.setattr(model, "point_names", names)
    monkeypatch.setattr("pdmcore.cli.track.load", lambda path: model)
    for words in ("-o a.csv", "-o a.jsonl", "-o dlc.csv --format deeplabcut"):
        assert track(f"clip.avi --max-frames 3 {words}") == 0
    assert json.loads(Path("a.jsonl").read_text().splitlines()[0])["point_names"] == names
    plain, dlc = map(pdmcore.Dataset.load, ("a.csv", "dlc.csv"))
    assert plain.point_names == dlc.point_names == names
    assert (plain.shapes == dlc.shapes).all()


def test_every_layout_can_say_which_points_are_covered(scenes):
    tip = 9
    x, y = scenes[3].points[tip].round().astype(int)
    covered = scenes[3].image.copy()
    covered[max(0, y - 25) : y + 25, max(0, x - 25) : x + 25] = (200, 60, 20)
    write_image("frames/3.jpg", covered)
    for words in ("-o a.csv --visibility", "-o a.jsonl", "-o dlc.csv --format deeplabcut"):
        assert track(f"frames --max-frames 4 {words}") == 0
    chances = table("a.csv")[:, -56:]
    last = json.loads(Path("a.jsonl").read_text().splitlines()[-1])
    assert chances[3, tip] < 0.5 < chances[2, tip]
    assert last["visibility"] == chances[3].tolist()
    likelihoods = np.loadtxt("dlc.csv", delimiter=",", skiprows=3)[3, 3::3]
    assert likelihoods == pytest.approx(last["confidence"] * chances[3], abs=0.001)
    assert pdmcore.Dataset.load("a.csv").visible[2:, tip].tolist() == [True, False]


def test_deeplabcut_has_a_line_for_every_frame_and_a_block_for_each_object():
    layout = DeepLabCutLayout(Columns(n_points=1, point_names=["nose"], max_objects=2))
    text = layout.header()
    for frame, ids in ((0, [4, 7]), (2, [7]), (3, []), (4, [9, 7])):
        rows = [Row(frame, 0.0, id, 0.5, np.array([[id, 0]]), np.ones(1), np.ones(1)) for id in ids]
        text += layout.frame(frame, rows)
    assert text.splitlines()[1:] == [
        "individuals," + ",".join(["individual1"] * 3 + ["individual2"] * 3),
        "bodyparts" + ",nose" * 6,
        "coords" + ",x,y,likelihood" * 2,
        "0,4.0,0.0,0.5,7.0,0.0,0.5",
        "1,,,,,,",
        "2,,,,7.0,0.0,0.5",
        "3,,,,,,",
        "4,9.0,0.0,0.5,7.0,0.0,0.5",
    ]


def test_no_lag_writes_the_raw_points_smoothed_both_ways():
    assert track("clip.avi -o raw.csv --smoothing 0") == 0
    assert track("clip.avi -o steady.csv --no-lag --overlay seen.avi") == 0
    raw, steady = table("raw.csv"), table("steady.csv")
    expected = pdmcore.smooth(raw[:, 4:].reshape(len(raw), -1, 2), raw[:, 1])
    assert steady[:, 4:] == pytest.approx(expected.reshape(len(raw), -1), abs=0.01)
    assert length("seen.avi") == FRAMES


def test_many_sources_go_on_past_a_bad_one_and_match_a_single_run(capsys):
    Path("bad.mp4").write_text("?")
    assert track("clip.avi bad.mp4 frames -o out/ --overlay out/ --jobs 2") == 1
    assert "bad.mp4" in capsys.readouterr().err
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "clip.csv",
        "clip.mp4",
        "frames.csv",
        "frames.mp4",
    ]
    track("clip.avi -o alone.csv")
    assert Path("alone.csv").read_text() == Path("out/clip.csv").read_text()


@pytest.mark.parametrize("extra", ["", "--no-lag"])
def test_a_cut_off_file_leaves_complete_output_and_says_so(capfd, extra):
    whole = Path("clip.avi").read_bytes()
    Path("clip.avi").write_bytes(whole[: len(whole) * 3 // 4])
    assert track(f"clip.avi -o points.csv --overlay seen.mp4 {extra}") == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "cut off" in line
    assert table("points.csv")[-1, 0] < length("seen.mp4") < FRAMES


def test_a_stream_that_dies_leaves_complete_output_and_says_so(scenes, capfd):
    with camera([scene.image for scene in scenes], interval=0.04) as url:
        assert track(f"{url} -o points.csv --overlay seen.mp4") == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "stopped sending" in line
    assert table("points.csv")[-1, 0] == FRAMES - 1
    assert length("seen.mp4") > 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_complete_output(scenes, number):
    with camera([scenes[0].image] * 100, then="stall") as url:
        words = [*COMMAND, url, "-o", "-", "--overlay", "seen.mp4"]
        with subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        ) as run:
            lines = [run.stdout.readline(), run.stdout.readline()]  # rows come as they are made
            run.send_signal(number)
            lines += run.stdout.readlines()
            assert "interrupted" in run.stderr.read()
    assert run.returncode == 130
    assert {(line.count(","), line[-1]) for line in lines} == {(3 + 2 * 56, "\n")}
    assert length("seen.mp4") >= 1


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_window_plays_a_clip_to_its_end():
    words = ["xvfb-run", "-a", *COMMAND, "clip.avi", "--show", "--json"]
    run = subprocess.run(words, capture_output=True, check=True, timeout=120)
    assert json.loads(run.stdout)["frames"] == FRAMES


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a screen")
def test_with_no_screen_the_window_gives_a_message(monkeypatch, capsys):
    for name in [
        name
        for name in os.environ
        if name.endswith("DISPLAY") or name.startswith("QT_QPA_PLATFORM")
    ]:
        monkeypatch.delenv(name)
    assert track("clip.avi --show") == 1
    assert "needs a display" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("clip.avi --overlay clip.avi", "is an input"),
        ("clip.avi -o points.xlsx", ".csv or .jsonl"),
        ("clip.avi -o points.csv --overlay seen.gif", ".mp4"),
        ("clip.avi -o points.csv --box 9 9 1 1", "inverted"),
        ("clip.avi -o points.csv --box 0,0,30,30", "no object was found"),
        ("clip.avi frames -o points.csv", "need a folder"),
        ("none.mp4 -o points.csv", "does not exist"),
    ],
)
def test_a_mistake_gives_one_line_and_leaves_an_earlier_result(capsys, words, cause):
    Path("points.csv").write_text("earlier")
    assert track(f"{words} --force") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert Path("points.csv").read_text() == "earlier"
