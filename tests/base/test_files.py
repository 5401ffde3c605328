"""Writes are whole or absent, and never replace what they should not."""

import errno
import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import pdmcore
from pdmcore._base.files import all_or_none, refuse_overwrite, whole_file, write_file

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, pipes and permissions")


def contents(folder):
    return {one.name: one.is_file() and one.read_text() for one in folder.iterdir()}


def write_three(folder):
    with all_or_none():
        for name in ("a", "new/b", "c"):
            write_file(folder / name, b"new")


@pytest.fixture
def folder(tmp_path):
    for name in "ac":
        (tmp_path / name).write_text("old")
    return tmp_path


def test_a_failed_write_keeps_the_old_file_and_names_it(folder):
    def fill_the_disk():
        with all_or_none():
            write_file(folder / "a", b"new")
            write_file(folder / "new/deeper/b", b"new")
            with whole_file(folder / "c") as draft:
                draft.write_text("ha")
                raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(pdmcore.Error, match=r"cannot write .*c: No space"):
        fill_the_disk()
    assert contents(folder) == {"a": "old", "c": "old"}


@pytest.mark.parametrize("failure", [OSError(errno.EIO, "failed"), KeyboardInterrupt()])
def test_a_failure_while_renaming_brings_back_every_old_file(folder, monkeypatch, failure):
    replace = Path.replace

    def fail_on_the_last(draft, place):
        if place.name == "c" and draft.suffix != ".old":
            raise failure
        return replace(draft, place)

    monkeypatch.setattr(Path, "replace", fail_on_the_last)
    with pytest.raises(type(failure)):
        write_three(folder)
    assert contents(folder) == {"a": "old", "c": "old"}


def test_ctrl_c_while_renaming_waits_for_the_whole_set(folder, monkeypatch):
    replace = Path.replace

    def interrupted(draft, place):
        signal.raise_signal(signal.SIGINT)
        return replace(draft, place)

    monkeypatch.setattr(Path, "replace", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        write_three(folder)
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert contents(folder) == {"a": "new", "c": "new", "new": False}
    assert contents(folder / "new") == {"b": "new"}


def test_a_folder_in_the_way_stops_the_set(folder):
    (folder / "new/b").mkdir(parents=True)
    with pytest.raises(pdmcore.Error, match="b: Is a directory"):
        write_three(folder)
    assert contents(folder) == {"a": "old", "c": "old", "new": False}


@posix
@pytest.mark.parametrize("target", ["a", "not_yet"])
def test_a_link_is_written_through(folder, target):
    (folder / "link").symlink_to(target)
    write_file(folder / "link", b"new")
    assert (folder / "link").is_symlink()
    assert (folder / target).read_text() == "new"


@posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_file(tmp_path / "pipe", b"new")
    assert os.read(reader, 9) == b"new"
    assert (tmp_path / "pipe").is_fifo()
    os.close(reader)


@posix
def test_standard_output_is_added_to_when_it_is_a_file(folder):
    program = "from pdmcore._base.files import write_file; write_file('/dev/stdout', b' new')"
    with (folder / "a").open("a") as log:
        subprocess.run([sys.executable, "-c", program], stdout=log, check=True)
    assert (folder / "a").read_text() == "old new"


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_permissions_are_kept(folder, mode):
    (folder / "a").chmod(mode)
    with whole_file(folder / "a") as draft:
        assert stat.S_IMODE(draft.stat().st_mode) & ~mode == 0
    assert stat.S_IMODE((folder / "a").stat().st_mode) == mode


@posix
def test_the_guard_knows_a_file_under_any_name(folder):
    (folder / "link").symlink_to("a")
    (folder / "twin").hardlink_to(folder / "a")
    for name in ("a", "link", "twin", f"../{folder.name}/a", "not_yet/../a"):
        with pytest.raises(pdmcore.Error, match="is an input"):
            refuse_overwrite([None, folder / name], [None, folder / "a"], force=True)
        with pytest.raises(pdmcore.Error, match="--force"):
            refuse_overwrite(folder / name, [], keep=[folder / "a"])
        refuse_overwrite(folder / name, [folder / "c"], keep=[folder / "a"], force=True)
