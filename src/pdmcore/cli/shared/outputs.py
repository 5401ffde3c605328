"""The guard on a command's outputs: it replaces only what it has written itself, unless forced.

Each output leaves a receipt in the user's cache: an empty file that is named by a hash of the
command and of the output's name, size and time. A file that has been edited has no receipt.
"""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from pdmcore._base.arrays import PathLike
from pdmcore._base.files import refuse_overwrite


@contextmanager
def replacing(
    writer: str,
    outputs: Iterable[PathLike | None],
    inputs: Iterable[PathLike | None] = (),
    *,
    force: bool,
    also: str | None = None,
) -> Iterator[None]:
    """Raises if the outputs may not be written, and afterwards notes those that the block wrote.

    `also` is another writer whose files may be replaced.
    """
    paths = [Path(output) for output in outputs if output]
    writers = [writer, also] if also else [writer]
    others = (path for path in paths if not any(is_written_by(one, path) for one in writers))
    refuse_overwrite(paths, inputs, keep=others, force=force)
    before = [_receipt(writer, path) for path in paths]
    try:
        yield
    finally:
        for path, old in zip(paths, before, strict=True):
            new = _receipt(writer, path)
            if new is None or new == old:
                continue
            with suppress(OSError):  # With no receipt, the next run asks for --force.
                new.parent.mkdir(parents=True, exist_ok=True)
                new.touch()
                if old:
                    old.unlink()


def is_written_by(writer: str, path: Path) -> bool:
    """Whether the file is as that writer left it."""
    receipt = _receipt(writer, path)
    with suppress(OSError):
        return receipt is not None and receipt.exists()
    return False


def _receipt(writer: str, path: Path) -> Path | None:
    try:
        if not path.is_file():
            return None
        status = path.stat()
    except (OSError, ValueError):
        return None
    facts = ascii((writer, path.resolve().name, status.st_size, status.st_mtime_ns))
    return user_cache_path("pdmcore") / "outputs" / hashlib.sha256(facts.encode()).hexdigest()
