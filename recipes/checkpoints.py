"""Results that are kept on disk, so that a long run resumes where it stopped.

A checkpoint is a pickle, so use only a work folder that your own runs have filled.
"""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pdmcore._base.files import write_file

T = TypeVar("T")


def save(path: Path, result: object) -> None:
    """Writes a checkpoint whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, pickle.dumps(result, pickle.HIGHEST_PROTOCOL))


def load(path: Path) -> Any:
    """What `save` wrote."""
    with path.open("rb") as file:
        return pickle.load(file)


def kept(path: Path, make: Callable[[], T]) -> T:
    """What `make` returns. It runs only if `path` does not hold its result yet."""
    result: T = load(path) if path.exists() else make()
    if not path.exists():
        save(path, result)
    return result
