"""The server's side of the learner: it sends each lesson, and holds the latest news."""

from collections.abc import Callable

from pdmcore.annotate import learner
from pdmcore.annotate.learner import Lesson, News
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
        self._start = start
        self._on_held_out = on_held_out
        self._worker: Worker | None = None
        self._sent = self._finished = self._learned = self._forgotten = 0  # numbers of lessons
        self._trouble: str | None = None
        self.version = 0
        self._forget()

    def close(self) -> None:
        if self._worker is not None:
            self._worker.stop()

    def warm_up(self) -> Worker:
        """Starts the worker if there is none, as it takes a second or two to load."""
        if self._worker is None:
            self._worker = Worker(
                learner.serve, self._start, on_message=self._hear, on_end=self._mourn
            )
        return self._worker

    def teach(self, lesson: Lesson) -> None:
        """Returns at once. Any lesson that is still being learned is abandoned."""
        self._sent += 1
        self._trouble = None
        if lesson.labels:
            self.warm_up().send((self._sent, lesson))
        else:
            self._forget()

    def status(self) -> Json:
        return {
            "version": self.version,
            "learning": self._learned < self._sent,
            "busy": self._finished < self._sent,
            "advice": self._advice,
            "trouble": self._trouble,
        }

    def _forget(self) -> None:
        self._finished = self._learned = self._forgotten = self._sent
        self.proposer = None if self._start is None else Proposer(self._start)
        self.order: list[int] = []
        self._advice: Json | None = None
        self._trouble = None

    def _hear(self, message: tuple[int, News]) -> None:
        number, news = message
        if number <= self._forgotten:
            return
        if "proposer" in news:
            self.proposer = news["proposer"]
            self.version += 1
            self._learned = number
        if "held_out" in news:
            self._on_held_out(*news["held_out"])
        self.order = news.get("order", self.order)
        self._advice = news.get("advice", self._advice)
        self._trouble = news.get("trouble", self._trouble)
        if "finished" in news:
            self._finished = self._learned = number

    def _mourn(self) -> None:
        self._worker = None
        self._finished = self._learned = self._sent
        self._trouble = "learning stopped unexpectedly; it starts again with the next label"
