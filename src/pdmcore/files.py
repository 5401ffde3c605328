"""Writing a file whole or not at all."""

import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pdmcore.arrays import PathLike
from pdmcore.errors import Error, FileError, InputError


@contextmanager
def whole_file(path: PathLike) -> Iterator[Path]:
    """Yields a temporary path with the same suffix, which replaces `path` if the block succeeds."""
    target = Path(path)
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except Error:
        raise
    except OSError as error:
        raise FileError(f"cannot write {target}: {error.strerror or error}") from error


def refuse_overwrite(output: PathLike, inputs: Iterable[PathLike]) -> None:
    """Raises if `output` is one of `inputs`."""
    target = Path(output)
    if target.exists() and any(Path(one).exists() and target.samefile(one) for one in inputs):
        raise InputError(f"{target} is an input, and would be overwritten: choose another output")
