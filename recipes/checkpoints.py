"""Results that are kept on disk, so that a long run resumes where it stopped.

A checkpoint is a pickle, so use only a work folder that your own runs have filled.
"""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def kept(path: Path, make: Callable[[], T]) -> T:
    """What `make` returns. It runs only if `path` does not hold its result yet."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        draft.write_bytes(pickle.dumps(make(), pickle.HIGHEST_PROTOCOL))
        draft.replace(path)
    result: T = pickle.loads(path.read_bytes())
    return result
