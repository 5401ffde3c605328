"""Training the final model, from the very label file that `pdmcore train` would read."""

import warnings
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from pdmcore.annotate.records import Json
from pdmcore.annotate.worker import Worker
from pdmcore.data.dataset import Dataset
from pdmcore.errors import Error
from pdmcore.fitters import train
from pdmcore.model.model import Model
from pdmcore.reports.model_facts import held_out_summary


class FinalTraining:
    """One training at a time.

    Args:
        save: writes a model, and gives the path.

    Attributes:
        status: its "state" is "idle", "running" (with "phase" and "share"), "done" (with "path"
            and "lines") or "failed" (with "lines").
    """

    def __init__(self, save: Callable[[Model], Path]) -> None:
        self._save = save
        self._worker: Worker | None = None
        self.status: Json = {"state": "idle"}

    def start(self, labels: Path, levels: Sequence[float] | None) -> None:
        """Returns at once. A training that is running is cancelled."""
        self.cancel()
        self.status = {"state": "running", "phase": "starting", "share": 0}
        self._worker = Worker(_train, labels, levels, on_message=self._hear, on_end=self._end)

    def cancel(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.stop()
        self.status = {"state": "idle"}

    def _hear(self, status: Json) -> None:
        if status["state"] == "done":
            try:
                status["path"] = str(self._save(status.pop("model")))
            except Error as error:
                status = {"state": "failed", "lines": [str(error)]}
        self.status = status

    def _end(self) -> None:
        if self.status["state"] == "running":
            self.status = {"state": "failed", "lines": ["training stopped: is memory short?"]}


class _ServerGone:
    """A flag for `cancel`. Nothing is sent to a training, so what arrives is the pipe's end."""

    def __init__(self, connection: Connection) -> None:
        self.is_set = connection.poll


def _train(connection: Connection, labels: Path, levels: Sequence[float] | None) -> None:
    def report(phase: str, share: float) -> None:
        connection.send({"state": "running", "phase": phase, "share": share})

    try:
        with warnings.catch_warnings(record=True, action="default", category=UserWarning) as caught:
            data = Dataset.load(labels, levels=levels)
            placed = np.count_nonzero(~np.isnan(data.shapes[..., 0]), axis=1)
            usable = [at for at in range(len(data)) if data.has_image(at) and placed[at] > 1]
            model = train(data.subset(usable), progress=report, cancel=_ServerGone(connection))
    except Error as error:
        connection.send({"state": "failed", "lines": [str(error)]})
        return
    lines = [*held_out_summary(model.training), model.training["choice"]]
    lines += [str(one.message) for one in caught or () if one.category is UserWarning]
    connection.send({"state": "done", "model": model, "lines": lines})
