"""One rule for every command: inputs stay, labels stay unless forced, and a failure is named."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import pdmcore
from pdmcore import Dataset
from pdmcore.cli import main
from pdmcore.video import VideoWriter

MODEL = Path(__file__).parents[1] / "stored" / "cascade.pdm"
SIZE = (144, 120)  # the pictures that the stored model is for
NOT_UTF8 = os.fsdecode(b"caf\xe9")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    shutil.copy(MODEL, folder / "m.pdm")
    hands = pdmcore.synthetic.hands(8, seed=3, size=SIZE)
    kept = np.linspace(0, 55, 13).astype(int)
    images = [hands.image(at) for at in range(8)]
    Dataset(images, hands.shapes[:, kept], names=hands.names).save(folder / "s")
    data = Dataset.load(folder / "s")
    for name in ("s/mine.tps", "far/away.csv", "far/coco.json"):
        data.save(folder / name)
    for name, suffix in (("images", ".png"), ("labels", ".pts")):
        (folder / "b" / name).mkdir(parents=True)
        for path in data.image_paths:
            shutil.copy(path.with_suffix(suffix), folder / "b" / name)
    (folder / "link.png").symlink_to("s/hand_00.png")
    (folder / "link.csv").symlink_to("m.pdm")
    with VideoWriter(folder / "clip.mp4") as video:
        for scene in pdmcore.synthetic.clip(20, seed=5, size=SIZE):
            video.write(scene.image)
    return folder


@pytest.fixture(autouse=True)
def _workplace(originals, tmp_path, monkeypatch):
    shutil.copytree(originals, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextmanager
def disk_with_room(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    "words",
    [
        "fit m.pdm s/hand_00.png --overlay link.png",
        "fit m.pdm s/mine.tps -o s/../s/mine.tps",
        "fit m.pdm s/hand_00.png -o link.csv",
        "track m.pdm clip.mp4 --overlay clip.mp4",
        "track m.pdm clip.mp4 -o link.csv",
        "track m.pdm b/images -o b/images/hand_03.png --format csv",
        "bench m.pdm s/mine.tps -o s/hand_01.png",
        "bench m.pdm b/images -o m.pdm",
        "convert s/mine.tps -o s/mine.tps",
        "train s/mine.tps -o s/hand_01.png",
        "train s/mine.tps -o s/mine.tps",
        "evaluate m.pdm s/mine.tps -o link.png",
        "modes s/mine.tps --scores s/mine.tps",
        "modes s/mine.tps -o s/hand_02.png",
    ],
)
def test_an_input_is_never_replaced_even_by_force(capsys, words):
    before = files()
    assert main([*words.split(), "--force"]) == 1
    assert "is an input" in capsys.readouterr().err
    assert files() == before


@pytest.mark.parametrize(
    "words",
    [
        "fit m.pdm s/hand_00.png s/hand_01.png -o s/mine.tps",
        "fit m.pdm b/images -o b/labels",
        "fit m.pdm link.png -o far/away.csv",
        "fit m.pdm s/mine.tps -o far/coco.json",
        "track m.pdm s -o far/away.csv",
        "bench m.pdm s/mine.tps -o far/coco.json",
        "convert s/mine.tps -o far/away.csv",
        "convert far/away.csv -o s/",
        "train s/mine.tps -o far/away.csv",
        "evaluate m.pdm s/mine.tps -o far/coco.json",
        "modes s/mine.tps --scores far/away.csv",
        "label hand b/images -o b/labels",
    ],
)
def test_labels_of_the_pictures_are_kept(capsys, words):
    before = files()
    assert main(words.split()) == 1
    assert "--force" in capsys.readouterr().err
    assert files() == before


@pytest.mark.parametrize(
    ("words", "replaced"),
    [
        ("fit m.pdm b/images -o b/labels", "b/labels/hand_00.pts"),
        ("fit m.pdm s -o s/mine.tps", "s/mine.tps"),
        ("track m.pdm s -o far/away.csv", "far/away.csv"),
    ],
)
def test_force_replaces_them(words, replaced):
    before = Path(replaced).read_bytes()
    main([*words.split(), "--force"])
    assert Path(replaced).read_bytes() != before


def test_labels_of_frames_cut_from_a_video_are_kept(capsys):
    shutil.copytree("b/images", "labeled-data/clip")
    frames = sorted(Path("labeled-data/clip").iterdir())
    Dataset(frames, Dataset.load("s/mine.tps").shapes).save("labeled-data/clip/mine.csv")
    assert main(["track", "m.pdm", "clip.mp4", "-o", "labeled-data/clip/mine.csv"]) == 1
    assert "--force" in capsys.readouterr().err


@pytest.mark.parametrize("source", ["clip.mp4", "b/images"])
def test_track_can_be_run_again(source):
    Path("b/images/hand_00.png").rename("b/images/0.png")
    words = f"track m.pdm {source} -o clip.csv --overlay seen.mp4".split()
    assert [main(words), main(words)] == [0, 0]


@pytest.mark.parametrize(
    "words",
    [
        "track m.pdm clip.mp4 -o out.csv",
        "track m.pdm clip.mp4 --overlay out.mp4",
        "fit m.pdm s/hand_00.png --overlay out.png",
        "modes s/mine.tps --splits 2 --scores out.csv",
        "info m.pdm -o out.html",
    ],
)
def test_a_command_replaces_its_own_output_and_no_other_file(capsys, words):
    output = Path(words.split()[-1])
    assert [main(words.split()), main(words.split())] == [0, 0]
    output.write_bytes(edited := output.read_bytes() + b"my note")
    assert main(words.split()) == 1
    assert "--force" in capsys.readouterr().err
    assert output.read_bytes() == edited


def test_train_keeps_a_model_that_it_did_not_write(capsys):
    assert main(["train", "s/mine.tps", "-o", "m.pdm"]) == 1
    assert "--force" in capsys.readouterr().err


def test_part_of_a_table_does_not_replace_the_whole(capsys):
    words = ["track", "m.pdm", "clip.mp4", "-o", "out.csv"]
    main(words)
    whole = Path("out.csv").read_text()
    assert main([*words, "--max-frames", "3"]) == 0
    assert "out.partial.csv" in capsys.readouterr().err
    assert len(Path("out.partial.csv").read_text().splitlines()) == 4
    assert main([*words, "--live"]) == 1
    assert Path("out.csv").read_text() == whole


@pytest.mark.parametrize(
    ("words", "failed"),
    [
        ("track m.pdm clip.mp4 --overlay o.mp4", "o.mp4"),
        ("track m.pdm clip.mp4 -o o.csv", "o.csv"),
        ("fit m.pdm s/hand_00.png -o o.csv --overlay o.png", "o.png"),
    ],
)
def test_a_full_disk_leaves_the_old_files_and_names_the_one_that_failed(capsys, words, failed):
    for name in ("o.mp4", "o.csv", "o.png"):
        Path(name).write_text("earlier")
    before = files()
    with disk_with_room(2000):
        status = main([*words.split(), "--force"])
    assert status == 1
    assert f"cannot write {failed}" in capsys.readouterr().err
    assert files() == before


def test_a_full_disk_leaves_whole_rows_in_a_new_file(capsys):
    with disk_with_room(2000):
        status = main(["track", "m.pdm", "clip.mp4", "--live", "-o", "o.jsonl"])
    assert status == 1
    assert "cannot write o.jsonl" in capsys.readouterr().err
    lines = Path("o.jsonl").read_text().splitlines()
    assert len([json.loads(line) for line in lines]) > 2


def test_rows_go_through_a_link_or_into_a_pipe_and_a_private_file_stays_so():
    Path("real.csv").touch(0o600)
    Path("via.csv").symlink_to("real.csv")
    os.mkfifo("pipe.csv")
    reader = os.open("pipe.csv", os.O_RDONLY | os.O_NONBLOCK)
    for name in ("via.csv", "pipe.csv"):
        assert main(f"track m.pdm clip.mp4 --max-frames 3 -o {name}".split()) == 0
    assert os.read(reader, 10_000) == Path("real.csv").read_bytes() != b""
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600
    os.close(reader)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_save_that_is_interrupted_leaves_nothing(monkeypatch, number):
    before = files()
    write_bytes = Path.write_bytes

    def interrupted(path, contents):
        if len(list(path.parent.iterdir())) > 3:
            signal.raise_signal(number)
        return write_bytes(path, contents)

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    status = main(["convert", "s/mine.tps", "-o", "new/"])
    signal.signal(signal.SIGINT, handler)
    assert status == 130
    assert files() == before


def test_a_file_name_that_is_not_utf8_crashes_nothing():
    shutil.copy("clip.mp4", f"{NOT_UTF8}.mp4")
    pdmcore.images.write_image(f"big/{NOT_UTF8}.png", pdmcore.synthetic.hand(3).image)
    for name, suffix in (("images", "png"), ("labels", "pts")):
        Path(f"b/{name}/hand_00.{suffix}").rename(f"b/{name}/{NOT_UTF8}.{suffix}")
    commands = [
        f"fit m.pdm b/images/{NOT_UTF8}.png --overlay o.png",
        f"track m.pdm {NOT_UTF8}.mp4 -o out/ --overlay out/",
        "label hand big -o labelled --stages",
        "modes b --splits 2 --scores x.csv",
    ]
    # A crash would take the test run with it, so they get a process of their own.
    program = (
        "import sys; from pdmcore.cli import main; "
        "sys.exit(max(main(words.split()) for words in sys.argv[1:]))"
    )
    strict = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
    run = subprocess.run(
        [sys.executable, "-c", program, *commands], capture_output=True, env=strict
    )
    assert run.returncode == 0, run.stderr
    assert Path(f"out/{NOT_UTF8}.csv").exists()
