"""Writing files so that nothing is lost: the overwrite guard, and writes that are whole or absent.

A file is written under a hidden name beside its place, and then renamed. A link is written through,
and a pipe or a device is written to. A file that is replaced hands on its owner and permissions.
"""

import os
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from pdmcore._base.arrays import PathLike
from pdmcore._base.pending_file import PendingFile, is_stream
from pdmcore._base.signals import uninterrupted
from pdmcore.errors import Error, FileError, FormatError, InputError, MissingFileError

__all__ = [
    "all_or_none",
    "existing",
    "growing_file",
    "is_stream",
    "refuse_overwrite",
    "regular_file",
    "whole_file",
    "write_file",
    "writing",
]

_PIECE_BYTES = 1 << 20
# The pending files of the innermost `all_or_none` block of this thread.
_open_set: ContextVar[list[PendingFile] | None] = ContextVar("open_set", default=None)


def existing(path: PathLike) -> Path:
    """Gives `path`, or raises if nothing is there."""
    try:
        Path(path).stat()
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise MissingFileError(f"{path} does not exist") from error
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    return Path(path)


@contextmanager
def regular_file(path: Path, limit: int, kind: str) -> Iterator[Path]:
    """Yields `path`, or a copy of what a pipe holds. Raises for a device, or past `limit` bytes."""
    too_large = FormatError(f"{path} is too large: {kind} may have {limit:,} bytes")
    if path.is_char_device() or path.is_block_device():
        raise FileError(f"{path} is a device, and not {kind}")
    if not path.is_fifo():
        if path.stat().st_size > limit:
            raise too_large
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        with path.open("rb") as pipe, copy.open("wb") as file:
            while piece := pipe.read(_PIECE_BYTES):
                if file.write(piece) and file.tell() > limit:
                    raise too_large
        yield copy


def refuse_overwrite(
    outputs: PathLike | Iterable[PathLike | None],
    inputs: Iterable[PathLike | None],
    *,
    keep: Iterable[PathLike] = (),
    force: bool = False,
) -> None:
    """Raises if an output is one of `inputs` or, without `force`, one of `keep` that is not empty.

    Files are compared by identity, so a link or another spelling is the same file. None stands for
    no file. `inputs` and `keep` are iterated only if some output exists already.
    """
    if isinstance(outputs, str | os.PathLike):
        outputs = [outputs]
    at_risk = dict(_identities(outputs))
    if not at_risk:
        return
    for identity, _ in _identities(inputs):
        if identity in at_risk:
            raise InputError(
                f"{at_risk[identity]} is an input, and would be overwritten: choose another output"
            )
    for identity, path in _identities(() if force else keep):
        if identity in at_risk and Path(os.path.realpath(path)).stat().st_size:
            raise InputError(
                f"{at_risk[identity]} is there already, and would be overwritten: "
                "choose another output, or replace it with --force (force=True)"
            )


def write_file(path: PathLike, contents: bytes) -> None:
    """Writes a file whole or not at all."""
    with whole_file(path) as temporary:
        temporary.write_bytes(contents)


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yields an empty file with the same suffix, which becomes `path` if the block succeeds."""
    with _completing() as batch, writing(path):
        pending = PendingFile(Path(path))
        batch.append(pending)
        pending.create()
        yield pending.path
        pending.flush()


@contextmanager
def all_or_none() -> Iterator[None]:
    """Makes one set of every `whole_file` that this thread writes in the block.

    They all appear when the block ends. After an error or Ctrl-C, every old file is as it was.
    """
    with _completing() as batch:
        token = _open_set.set(batch)
        try:
            yield
        finally:
            _open_set.reset(token)


@contextmanager
def growing_file(path: PathLike) -> Iterator[Callable[[bytes], None]]:
    """Yields a function that appends a record to `path`, where another program can see it at once.

    If the block fails, a file that was there before comes back. A new one keeps its whole records.
    """
    with writing(path):
        pending = PendingFile(Path(path))
    if pending.is_stream:
        with _appending(path) as append:
            yield append
        return
    try:
        with writing(path):
            pending.create()
            pending.flush()
            pending.put_in_place()
        with _appending(path) as append:
            yield append
    except BaseException:
        with uninterrupted(), suppress(OSError):
            pending.restore_backup()
        raise
    else:
        pending.drop_backup()
    finally:
        pending.clear_away()


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turns the system's errors in the block into a `FileError` that names `path`."""
    try:
        yield
    except Error:
        raise
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _appending(path: PathLike) -> Iterator[Callable[[bytes], None]]:
    with writing(path):
        file = Path(path).open("ab", buffering=0)  # noqa: SIM115 (closed below)

    def append(record: bytes) -> None:
        written = 0
        try:
            while written < len(record):
                written += file.write(record[written:])
        except BrokenPipeError:
            raise  # the reader has what it wanted, which the caller may not count as a failure
        except OSError:
            with suppress(OSError):
                file.truncate(file.tell() - written)
            with writing(path):
                raise

    try:
        yield append
    finally:
        with writing(path):
            file.close()


def _identities(paths: Iterable[PathLike | None]) -> Iterator[tuple[tuple[int, int], PathLike]]:
    """The device and inode of each regular file among `paths`, with its path."""
    for path in filter(None, paths):
        try:
            # A write to "new/../a" reaches "a", though the system cannot follow that path yet.
            status = Path(os.path.realpath(path)).stat()
        except (OSError, ValueError):
            continue
        if stat.S_ISREG(status.st_mode):
            yield (status.st_dev, status.st_ino), path


@contextmanager
def _completing() -> Iterator[list[PendingFile]]:
    """Yields a list for pending files. On success they join the open set, or are put in place."""
    batch: list[PendingFile] = []
    enclosing = _open_set.get()
    try:
        yield batch
        if enclosing is None:
            _complete(batch)
        else:
            enclosing += batch
            batch = []
    finally:
        with uninterrupted():
            for pending in reversed(batch):
                pending.clear_away()


def _complete(batch: list[PendingFile]) -> None:
    files: dict[Path, PendingFile] = {}
    for pending in batch:
        if not pending.is_stream and files.setdefault(pending.place, pending) is not pending:
            raise InputError(f"two outputs would both be written to {pending.target}")
    # Streams go first: they cannot be taken back, and a pipe may wait long for its reader.
    for pending in batch:
        if pending.is_stream:
            with writing(pending.target):
                pending.send()
    with uninterrupted():
        begun: list[PendingFile] = []
        try:
            for pending in files.values():
                begun.append(pending)
                with writing(pending.target):
                    pending.put_in_place()
        except BaseException:
            for pending in begun:
                with suppress(OSError):
                    pending.undo()
            raise
        for pending in begun:
            pending.drop_backup()
