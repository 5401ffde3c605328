"""The output folder: a database of all the work, and the label files that are written from it.

A change is one transaction, which takes in the label files. So after a crash or on a full disk,
all that was reported as saved is there, and no file is half written. Large label files may be
left to `catch_up`, since writing them would delay a key press. Opening mends them too.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from pdmcore._base.files import all_or_none, write_file, writing
from pdmcore._base.warnings import warn
from pdmcore.annotate.export import LabelFiles
from pdmcore.annotate.records import Scale, Scheme, Work
from pdmcore.errors import FileError, FormatError

DATABASE = "annotate.sqlite"
_VERSION = 2  # Version 1 is still read. Its rows lack marks and scales, and it has no tracks.
_MOST_WRITTEN_AT_ONCE = 200  # pictures, whose label files take a few milliseconds


class Steps(NamedTuple):
    """Changes to one video's tracks."""

    video: str  # its digest
    packed: list[bytes]
    afresh: bool = False  # they replace all earlier ones


class Store:
    """One folder's work, which no other process can open meanwhile. One thread at a time may write.

    Attributes:
        works: by the picture's key, the latest accepted last. A change replaces the whole mapping.
    """

    works: Mapping[str, Work]
    scheme: Scheme
    notes: dict[str, Any]

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files = LabelFiles(folder)
        self.is_behind = False
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        with self._naming_errors():
            self._database = sqlite3.connect(folder / DATABASE, timeout=0, check_same_thread=False)
        try:
            with self._naming_errors():
                self._load()
            self._mend_label_files()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._database.close()

    @property
    def usual_scale(self) -> Scale | None:
        """That of the pictures which have none of their own."""
        return Scale.from_json(self.notes.get("scale"))

    def save(
        self,
        works: Mapping[str, Work | None],
        scheme: Scheme | None = None,
        *,
        notes: Mapping[str, object] = {},
        steps: Steps | None = None,
        may_lag: bool = False,
    ) -> None:
        """Records all of these changes, or if it raises none. None takes a key's work away."""
        relabelled = {key for key, work in works.items() if self._relabels(key, work)}
        kept = {key: work for key, work in works.items() if work is not None}
        updated = dict(self.works)
        for key in relabelled:
            updated.pop(key, None)
        updated |= kept
        changes_files = bool(relabelled) or scheme is not None or "scale" in notes
        lags = may_lag and len(updated) > _MOST_WRITTEN_AT_ONCE
        with self._naming_errors(), self._database:
            # The rows keep the order of `works`, as a row that is deleted comes back as the last.
            self._database.executemany(
                "DELETE FROM works WHERE key = ?", [(os.fsencode(key),) for key in relabelled]
            )
            self._database.executemany(
                "INSERT INTO works VALUES (?, ?) "
                "ON CONFLICT (key) DO UPDATE SET work = excluded.work",
                [(os.fsencode(key), json.dumps(work.to_json())) for key, work in kept.items()],
            )
            for name, value in notes.items():
                self._put_note(name, value)
            if scheme is not None:
                self._put_note("scheme", scheme.to_json())
            if steps is not None:
                self._put_steps(steps)
            if changes_files and not lags:
                scale = Scale.from_json(notes.get("scale", self.usual_scale))
                _write(
                    self._files.contents(self.scheme if scheme is None else scheme, updated, scale)
                )
        self.works = updated
        self.scheme = self.scheme if scheme is None else scheme
        self.notes = self.notes | dict(notes)
        self.is_behind = lags if changes_files else self.is_behind

    def catch_up(self) -> None:
        """Writes the label files, if they lag."""
        if self.is_behind:
            _write(self._files.contents(self.scheme, self.works, self.usual_scale))
            self.is_behind = False

    def note(self, name: str, value: object) -> None:
        """Keeps a value that JSON can hold, in `notes`."""
        self.save({}, notes={name: value})

    def steps_of(self, video: str) -> list[bytes]:
        """All that has been done to a video's tracks, in order."""
        with self._naming_errors():
            query = "SELECT step FROM steps WHERE video = ? ORDER BY rowid"
            return [step for (step,) in self._database.execute(query, (video,))]

    def keep_copy(self, path: Path) -> Path:
        """Copies a file to the first .bak name that is free."""
        copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
        copy = next(one for one in copies if not one.exists())
        write_file(copy, path.read_bytes())
        return copy

    def _relabels(self, key: str, work: Work | None) -> bool:
        before = self.works.get(key)
        if work is None or before is None:
            return work is None or work.labels is not None
        return work.labels is not before.labels or work.scale != before.scale

    def _put_steps(self, steps: Steps) -> None:
        if steps.afresh:
            self._database.execute("DELETE FROM steps WHERE video = ?", (steps.video,))
        rows = [(steps.video, step) for step in steps.packed]
        self._database.executemany("INSERT INTO steps VALUES (?, ?)", rows)

    def _put_note(self, name: str, value: object) -> None:
        self._database.execute("REPLACE INTO notes VALUES (?, ?)", (name, json.dumps(value)))

    def _load(self) -> None:
        query = self._database.execute
        # The lock of the first write is then held until this process ends, however it does.
        query("PRAGMA locking_mode = EXCLUSIVE")
        query("PRAGMA synchronous = FULL")
        if query("PRAGMA user_version").fetchone()[0] > _VERSION:
            raise FormatError(f"{self.folder} was labelled with a newer pdmcore: upgrade this one")
        query(f"PRAGMA user_version = {_VERSION}")
        query("CREATE TABLE IF NOT EXISTS works (key BLOB PRIMARY KEY, work TEXT)")
        query("CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT)")
        query("CREATE TABLE IF NOT EXISTS steps (video TEXT, step BLOB)")
        self.works = {
            os.fsdecode(key): Work.from_json(json.loads(text))
            for key, text in query("SELECT key, work FROM works ORDER BY rowid")
        }
        self.notes = {
            name: json.loads(text) for name, text in query("SELECT name, value FROM notes")
        }
        stored = self.notes.pop("scheme", None)
        self.scheme = Scheme() if stored is None else Scheme.from_json(stored)

    def _mend_label_files(self) -> None:
        """Writes the label files again if they differ, and keeps a copy of what they held."""
        for path, contents in self._files.contents(
            self.scheme, self.works, self.usual_scale
        ).items():
            found = path.read_bytes() if path.exists() else None
            if found == contents:
                continue
            if found is not None:
                copy = self.keep_copy(path)
                warn(f"{path} is not as it was last saved here: what it held is now in {copy.name}")
            _write({path: contents})

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise FileError(f"another pdmcore annotate is using {self.folder}") from error
            raise FileError(f"cannot write {self.folder / DATABASE}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise FormatError(f"{self.folder / DATABASE} is damaged: {error}") from error


def _write(files: Mapping[Path, bytes | None]) -> None:
    with all_or_none():
        for path, contents in files.items():
            if contents is not None:
                write_file(path, contents)
            else:
                with writing(path):
                    path.unlink(missing_ok=True)
