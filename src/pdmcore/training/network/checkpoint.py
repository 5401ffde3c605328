"""A network's unfinished training, on disk."""

import hashlib
import time
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore._base.files import whole_file
from pdmcore.errors import FormatError, InputError
from pdmcore.training.network.plan import Plan

SECONDS_APART = 30.0
"""A checkpoint is due this long after the last."""


class Checkpoint:
    """One file, which serves only the same plan and the same `inputs`."""

    def __init__(self, path: Path, plan: Plan, inputs: Iterable[ArrayLike]) -> None:
        self._path = path
        digest = hashlib.sha256(repr(plan).encode())
        for values in inputs:
            digest.update(np.asarray(values).tobytes())
        self._digest = digest.hexdigest()
        self._saved_at = time.monotonic()

    @property
    def is_due(self) -> bool:
        """Whether it is time to save."""
        return time.monotonic() >= self._saved_at + SECONDS_APART

    def save(self, rounds: int, arrays: list[Array]) -> None:
        """Writes the state after so many rounds, whole or not at all."""
        with whole_file(self._path) as temporary, temporary.open("wb") as file:
            np.savez(file, *arrays, rounds=rounds, digest=self._digest)
        self._saved_at = time.monotonic()

    def load(self) -> tuple[int, list[Array]] | None:
        """What was last saved, if anything was."""
        if not self._path.exists():
            return None
        try:
            with np.load(self._path) as stored:
                digest, rounds = str(stored["digest"]), int(stored["rounds"])
                arrays = [stored[name] for name in stored if name.startswith("arr_")]
        except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
            raise FormatError(f"{self._path} is damaged, or is no checkpoint: {error}") from error
        if digest != self._digest:
            raise InputError(
                f"{self._path} is of a training with other pictures, labels or options: "
                "give checkpoint= another folder, or delete that file to begin again"
            )
        return rounds, arrays
