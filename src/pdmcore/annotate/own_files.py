"""Writing models and tables into the output folder, over nothing that was not written here."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from pdmcore.annotate.identity import digest_of
from pdmcore.annotate.store import Store


def write_own(
    store: Store, name: str, write: Callable[[Path], object], spared: Path | None = None
) -> str:
    """Writes under this name, or with a number added if another file has it. Gives the name.

    `spared` is an input, which stays even if it was written here.
    """
    written = store.notes.get("written", {})

    def is_free(name: str) -> bool:
        path = store.folder / name
        with suppress(OSError):
            is_spared = spared is not None and path.resolve() == spared.resolve()
            return not path.exists() or (not is_spared and digest_of(path) == written.get(name))
        return False

    stem, _, suffix = name.rpartition(".")
    name = next(filter(is_free, chain([name], (f"{stem}-{at}.{suffix}" for at in count(2)))))
    write(store.folder / name)
    store.note("written", written | {name: digest_of(store.folder / name)})
    return name
