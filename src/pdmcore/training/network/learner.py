"""The one loop by which every network learns."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from pdmcore.model.parts.network import Operation
from pdmcore.training.architecture import Graph
from pdmcore.training.examples.batches import Curriculum, Draw
from pdmcore.training.network.checkpoint import Checkpoint
from pdmcore.training.network.plan import ROUND, Plan
from pdmcore.training.network.process import RemoteDescent
from pdmcore.training.session import Session

_QUANTISING_EXAMPLES = 192  # enough to know each channel's mean and range
_FINISHING_SHARE = 0.35  # of the rounds


@dataclass(frozen=True)
class TrainedNetwork:
    """The network that has not seen the held-out pictures, and the one that has seen all."""

    held_out: tuple[Operation, ...]
    final: tuple[Operation, ...]


class Learner:
    """One network's training. Use it in a `with` block, while JAX loads in the background.

    Args:
        name: of its checkpoint, and of its random numbers.
    """

    def __init__(self, session: Session, name: str, graph: Graph, examples: int) -> None:
        seed = int(session.generator(name).integers(2**31))
        self._plan = Plan(graph=graph, examples=examples, seed=seed)
        self._monitor = session.monitor
        self._session, self._name = session, name
        self._descent = RemoteDescent(self._plan, session.workers.threads, session.monitor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._descent.__exit__(*exception)

    def train(
        self, curriculum: Curriculum, phase: str, start: Sequence[Operation] = ()
    ) -> TrainedNetwork:
        """Runs the rounds that are left. `start` are stored layers, for the first weights."""
        plan, descent = self._plan, self._descent
        early, late = (
            draw(_QUANTISING_EXAMPLES, np.random.default_rng(plan.seed)).crops
            for draw in (curriculum.without_held_out, curriculum.finishing)
        )
        done = 0
        checkpoint = self._checkpoint(early.shape)
        if checkpoint is not None and (saved := checkpoint.load()) is not None:
            done, arrays = saved
            descent.send("restore", arrays)
        elif start:
            descent.send("start_from", start, early)

        last: Future[Any] | None = None
        for number in self._monitor.each(phase, range(plan.rounds)):
            if number < done:
                continue
            # A round is drawn while the last is learned. Its own numbers let it be drawn again.
            rng = np.random.default_rng([plan.seed, number])
            examples = self._draw_for(number, curriculum)(ROUND, rng)
            if number == plan.held_out_rounds:
                descent.send("set_aside")
            waiting, last = last, descent.send("learn", examples)
            if waiting is not None:
                descent.result(waiting)
            self._save(checkpoint, number + 1)
        return TrainedNetwork(*descent.result(descent.send("finish", early, late)))

    def _draw_for(self, number: int, curriculum: Curriculum) -> Draw:
        if number < self._plan.held_out_rounds:
            return curriculum.without_held_out
        is_finishing = number >= (1 - _FINISHING_SHARE) * self._plan.rounds
        return curriculum.finishing if is_finishing else curriculum.everything

    def _checkpoint(self, crop_shape: tuple[int, ...]) -> Checkpoint | None:
        if (folder := self._session.options.checkpoint) is None:
            return None
        inputs = [crop_shape, *_learned_from(self._session)]
        return Checkpoint(Path(folder, f"{self._name}.npz"), self._plan, inputs)

    def _save(self, checkpoint: Checkpoint | None, rounds: int) -> None:
        if checkpoint is not None and (checkpoint.is_due or rounds in (1, self._plan.rounds)):
            checkpoint.save(rounds, self._descent.result(self._descent.send("arrays")))


def _learned_from(session: Session) -> Iterator[ArrayLike]:
    """What the user gave. Examples would not do, since another processor rounds them otherwise."""
    data, examples = session.data, session.examples
    yield from (data.shapes, data.visible, *data.attributes.values())
    if session.depths is not None:
        yield session.depths
    yield from (thumbnail.image for thumbnail in examples.photos.thumbnails)
    yield from examples.backgrounds.given
    if (start := session.options.start_model) is not None:
        yield np.frombuffer(start.to_bytes(), np.uint8)
