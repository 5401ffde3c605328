"""A save replaces no input, no labels of its pictures without force, and is whole or absent."""

import errno
import signal
from pathlib import Path

import numpy as np
import pytest

import pdmcore
from pdmcore import Contour, Dataset

SHAPES = np.arange(1.0, 13).reshape(3, 2, 2)


@pytest.fixture
def photos(tmp_path, photo):
    for level, name in enumerate("abc"):
        photo(f"images/{name}.png", level)
    return sorted((tmp_path / "images").iterdir())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mine.tps", {}),
        ("far/away/mine.csv", {}),
        ("mine.json", {}),
        ("images", {}),
        ("labels", {"images": False}),
        ("elsewhere", {"images": False}),
        ("with_copies", {}),
        ("set", {"format": "yolo"}),
    ],
)
def test_labels_of_the_same_pictures_are_replaced_only_by_force(tmp_path, photos, name, options):
    Dataset(photos, SHAPES).save(tmp_path / name, **options)
    before = contents(tmp_path)
    (tmp_path / "link").symlink_to(tmp_path / "images")
    guesses = Dataset([tmp_path / "link" / photo.name for photo in photos], SHAPES + 1)
    with pytest.raises(pdmcore.Error, match=r"is there already.*--force"):
        guesses.save(tmp_path / name, **options)
    assert {path: path.read_bytes() for path in before} == before
    guesses.save(tmp_path / name, force=True, **options)
    assert np.allclose(Dataset.load(tmp_path / name).shapes, SHAPES + 1)


def test_a_file_that_is_there_is_kept_whatever_it_holds(tmp_path):
    (tmp_path / "a.csv").write_text("notes")
    with pytest.raises(pdmcore.Error, match=r"a\.csv is there already.*force"):
        Dataset(None, SHAPES).save(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == "notes"


def test_force_never_replaces_an_input(tmp_path, photos):
    Dataset(photos, SHAPES).save(tmp_path / "a.csv")
    data = Dataset.load(tmp_path / "a.csv")
    (tmp_path / "link.csv").symlink_to("a.csv")
    for target in (tmp_path / "a.csv", tmp_path / "link.csv", photos[0]):
        with pytest.raises(pdmcore.Error, match="is an input"):
            data.subset([0]).save(target, format="csv", force=True)


def test_the_scheme_of_other_labels_is_theirs(tmp_path, photos):
    Dataset(photos, SHAPES, contours=[Contour([0, 1])]).save(tmp_path / "images")
    with pytest.raises(pdmcore.Error, match=r"scheme\.json is there already"):
        Dataset(photos, SHAPES).save(tmp_path / "images", format="ljson")


def test_a_link_and_permissions_survive_a_save(tmp_path):
    (tmp_path / "real.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    Dataset(None, SHAPES).save(tmp_path / "link.csv")
    assert (tmp_path / "link.csv").is_symlink()
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600
    assert len(Dataset.load(tmp_path / "real.csv")) == 3


def test_a_full_disk_leaves_the_old_set_and_names_the_file(tmp_path, photos, monkeypatch):
    def no_room(path, contents):
        if path.suffix == ".png":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, contents)

    write_bytes = Path.write_bytes
    Dataset(photos, SHAPES).save(tmp_path / "out", images=False)
    before = contents(tmp_path)
    monkeypatch.setattr(Path, "write_bytes", no_room)
    with pytest.raises(pdmcore.Error, match=r"a\.png: No space"):
        Dataset(photos, SHAPES + 1).save(tmp_path / "out", force=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("step", "n_left"), [("write_bytes", 0), ("replace", 3)])
def test_ctrl_c_leaves_all_of_a_set_or_none(tmp_path, monkeypatch, step, n_left):
    real = getattr(Path, step)

    def interrupted(*arguments):
        result = real(*arguments)
        signal.raise_signal(signal.SIGINT)
        return result

    monkeypatch.setattr(Path, step, interrupted)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            Dataset(None, SHAPES).save(tmp_path / "out")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert len(contents(tmp_path)) == n_left
