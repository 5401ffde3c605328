"""The server's side of the learner: it sends each request, and holds the latest update."""

from collections.abc import Callable

from pdmcore.annotate import learner
from pdmcore.annotate.learner import DraftRequest, DraftUpdate
from pdmcore.annotate.proposals import Proposer
from pdmcore.annotate.records import Json
from pdmcore.annotate.worker import Worker
from pdmcore.model.model import Model


class Learning:
    """Any thread may read the attributes, each of which is replaced whole.

    Attributes:
        proposer: None while there is no model.
        version: rises with each new proposer.
        order: the numbers of the pictures that would teach the most, best first.
    """

    def __init__(self, start: Model | None, on_held_out: Callable[[int, float], None]) -> None:
        self._on_held_out = on_held_out
        self._worker: Worker | None = None
        self._sent = 0  # the number of the latest request
        self._learned = 0  # the number of the latest request that has given a proposer
        self._finished = 0  # the number of the latest request that is wholly answered
        self._forgotten = 0  # answers to requests up to this number are ignored
        self._trouble: str | None = None
        self.version = 0
        self.forget(start)

    def close(self) -> None:
        if self._worker is not None:
            self._worker.stop()

    def warm_up(self) -> Worker:
        """Starts the worker if there is none, as it takes a second or two to load."""
        if self._worker is None:
            self._worker = Worker(learner.serve, on_message=self._apply, on_end=self._note_end)
        return self._worker

    def submit(self, request: DraftRequest) -> None:
        """Returns at once. Any request that is still being answered is abandoned."""
        self._sent += 1
        self._trouble = None
        if request.labels:
            self.warm_up().send((self._sent, request))
        else:
            self.forget(request.final or request.start)

    def status(self) -> Json:
        return {
            "version": self.version,
            "learning": self._learned < self._sent,
            "busy": self._finished < self._sent,
            "proposer": self.proposer and self.proposer.name,
            "trouble": self._trouble,
        }

    def forget(self, start: Model | None) -> None:
        """Drops all that was learned, and the answers that are on their way."""
        self._finished = self._learned = self._forgotten = self._sent
        self.proposer = None if start is None else Proposer(start)
        self.order: list[int] = []
        self._trouble = None

    def _apply(self, message: tuple[int, DraftUpdate]) -> None:
        number, update = message
        if number <= self._forgotten:
            return
        if update.proposer is not None:
            self.proposer = update.proposer
            self.version += 1
            self._learned = number
        if update.uncertainty_gain is not None and self.proposer is not None:
            self.proposer.uncertainty_gain = update.uncertainty_gain
        if update.held_out is not None:
            self._on_held_out(*update.held_out)
        if update.order is not None:
            self.order = update.order
        self._trouble = update.trouble or self._trouble
        if update.finished:
            self._finished = self._learned = number

    def _note_end(self) -> None:
        self._worker = None
        self._finished = self._learned = self._sent
        self._trouble = "learning stopped unexpectedly; it starts again with the next label"
