"""One file's new contents, and the steps that put them in place or take them back."""

import errno
import os
import re
import shutil
import stat
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path

from pdmcore._base.arrays import PathLike
from pdmcore.errors import InputError

# These name a file that the process already has open, such as the shell's `>> log.csv`.
_OPEN_DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/[^/]+/fd/\d+")


def is_stream(path: PathLike) -> bool:
    """Whether `path` is a pipe, a device or an open descriptor: written to, never replaced."""
    place = Path(path).absolute()
    if _OPEN_DESCRIPTOR.fullmatch(str(place)):
        return True
    return place.exists() and not place.is_file() and not place.is_dir()


class PendingFile:
    """The new contents of one file, kept in a temporary file until they are complete.

    Attributes:
        target: the path that the caller gave, for messages.
        place: where the contents will go, which is `target` with its links resolved.
        path: the temporary file.
    """

    def __init__(self, target: Path) -> None:
        if "\0" in str(target):
            raise InputError(f"{str(target)!r} is not a file name")
        self.target = target
        self.is_stream = is_stream(target)
        self.place = target if self.is_stream else Path(os.path.realpath(target))
        folder = Path(tempfile.gettempdir()) if self.is_stream else self.place.parent
        self.path = folder / f".{uuid.uuid4().hex}{target.suffix}"
        self._backup = folder / f".{uuid.uuid4().hex}.old"
        self._new_folders = [one for one in self.path.parents if not one.exists()]
        self._old: os.stat_result | None = None

    def create(self) -> None:
        """Makes the empty temporary file. Nobody may read it who could not read the old file."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.is_stream:
            self.path.touch(0o600)
            return
        with suppress(FileNotFoundError):
            self._old = self.place.stat()
        if self._old is None:
            self.path.touch()
        elif stat.S_ISDIR(self._old.st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        elif not os.access(self.place, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            self.path.touch(0o600)

    def flush(self) -> None:
        """Before a file is replaced, syncs the new one and gives it the old owner and permissions.

        Some disks report being full only when a file is synced.
        """
        if self._old is None:
            return
        with self.path.open("rb+") as file:
            os.fsync(file.fileno())
        # Only root can give a file away, and some disks have no owners or permissions.
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(self.path, -1, self._old.st_gid)
                os.chown(self.path, self._old.st_uid, -1)
        with suppress(OSError):
            self.path.chmod(stat.S_IMODE(self._old.st_mode))

    def send(self) -> None:
        """Copies the contents into the pipe or device."""
        with self.path.open("rb") as source, self.place.open("ab") as stream:
            shutil.copyfileobj(source, stream)

    def put_in_place(self) -> None:
        """Renames the temporary file to its place, and keeps the old file for `undo`."""
        if self.place.is_file():
            try:
                self._backup.hardlink_to(self.place)
            except OSError:
                self.place.rename(self._backup)  # FAT and some network disks have no links
        self.path.replace(self.place)

    def undo(self) -> None:
        """Takes back as much of `put_in_place` as was done."""
        if self._backup.exists():
            self.restore_backup()
        elif not self.path.exists():
            self.place.unlink()

    def restore_backup(self) -> None:
        """Brings back the old file, if there was one."""
        if self._backup.exists():
            self._backup.replace(self.place)
            # A rename between two links to one file leaves both.
            self.drop_backup()

    def drop_backup(self) -> None:
        """Deletes the old file, once it is certain not to be needed."""
        self._backup.unlink(missing_ok=True)

    def clear_away(self) -> None:
        """Deletes the temporary file, and the folders that were made for it if they are empty."""
        with suppress(OSError):
            self.path.unlink()
        with suppress(OSError):
            for folder in self._new_folders:
                folder.rmdir()
