"""The output folder: a database of all the work, and the label files that are written from it.

A change is one transaction, which takes in the label files. So after a crash or on a full disk,
all that was reported as saved is there, and no file is half written.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from pdmcore._base.files import all_or_none, write_file, writing
from pdmcore._base.warnings import warn
from pdmcore.annotate.export import label_files
from pdmcore.annotate.records import Scheme, Work
from pdmcore.errors import FileError, FormatError

DATABASE = "annotate.sqlite"
_VERSION = 1


class Store:
    """One folder's work, which no other process can open meanwhile. One thread at a time may write.

    Attributes:
        works: by the picture's key, the latest accepted last. A change replaces the whole mapping.
    """

    works: Mapping[str, Work]
    scheme: Scheme

    def __init__(self, folder: Path) -> None:
        self.folder = folder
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

    def save(self, works: Mapping[str, Work], scheme: Scheme | None = None) -> None:
        """Records new work on these pictures, and a new scheme: all of it, or if it raises none."""
        relabelled = {key: work for key, work in works.items() if self._relabels(key, work)}
        others = {key: work for key, work in self.works.items() if key not in relabelled}
        updated = others | dict(works)
        with self._naming_errors(), self._database:
            # The rows keep the order of `works`, as a row that is deleted comes back as the last.
            self._database.executemany(
                "DELETE FROM works WHERE key = ?", [(os.fsencode(key),) for key in relabelled]
            )
            self._database.executemany(
                "INSERT INTO works VALUES (?, ?) "
                "ON CONFLICT (key) DO UPDATE SET work = excluded.work",
                [(os.fsencode(key), json.dumps(work.to_json())) for key, work in works.items()],
            )
            if scheme is not None:
                self._put_note("scheme", scheme.to_json())
            if relabelled or scheme is not None:
                _write(label_files(self.folder, self.scheme if scheme is None else scheme, updated))
        self.works = updated
        self.scheme = self.scheme if scheme is None else scheme

    def note(self, name: str, value: object) -> None:
        """Keeps a value that JSON can hold, in `notes`."""
        with self._naming_errors(), self._database:
            self._put_note(name, value)
        self.notes[name] = value

    def _relabels(self, key: str, work: Work) -> bool:
        return work.labels is not (self.works[key].labels if key in self.works else None)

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
        self.works = {
            os.fsdecode(key): Work.from_json(json.loads(text))
            for key, text in query("SELECT key, work FROM works ORDER BY rowid")
        }
        self.notes: dict[str, Any] = {
            name: json.loads(text) for name, text in query("SELECT name, value FROM notes")
        }
        stored = self.notes.pop("scheme", None)
        self.scheme = Scheme() if stored is None else Scheme.from_json(stored)

    def _mend_label_files(self) -> None:
        """Writes the label files again if they differ, and keeps a copy of what they held."""
        for path, contents in label_files(self.folder, self.scheme, self.works).items():
            found = path.read_bytes() if path.exists() else None
            if found == contents:
                continue
            if found is not None:
                copies = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
                copy = next(one for one in copies if not one.exists())
                write_file(copy, found)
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
