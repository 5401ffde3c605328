"""Timing a model on this machine, and choosing which build of the kernels runs."""

from collections.abc import Callable, Iterable, Sequence
from time import perf_counter
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._core import instruction_set, instruction_sets, use_instruction_set
from pdmcore.model.arguments import as_box
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model

__all__ = [
    "instruction_set",
    "instruction_sets",
    "time_calls",
    "time_fits",
    "time_stages",
    "time_steps",
    "use_instruction_set",
]

Answer = TypeVar("Answer")


def time_calls(
    work: Callable[..., Answer], calls: Iterable[Sequence[object]]
) -> tuple[list[Answer], Array]:
    """Calls `work` with each set of arguments: its answers, and the seconds that each took."""
    answers, seconds = [], []
    for arguments in calls:
        begun = perf_counter()
        answer = work(*arguments)
        seconds.append(perf_counter() - begun)
        answers.append(answer)
    return answers, np.array(seconds)


def time_stages(
    model: Model, work: Callable[..., object], calls: Iterable[Sequence[object]]
) -> Array:
    """The seconds (calls, steps + 2) in each of the model's steps, in judging, and in its detector.

    `work` must make one call of `model.fit`, `model.find` or a tracker's `update`, on this thread.
    """
    rows = []
    _core.watch_steps(model._core.step_count() + 2)
    try:
        for arguments in calls:
            work(*arguments)
            rows.append(_core.watched_seconds())
    finally:
        _core.watch_steps(0)
    return np.array(rows)


def time_fits(
    model: Model, images: Sequence[Array], boxes: Iterable[ArrayLike], *, passes: int = 10
) -> tuple[list[Fit], Array]:
    """Fits each image from its box: the fits, and the seconds (passes, images) that they took.

    Each pass goes over all the images, so that none is timed while still in the nearest cache.
    """
    pairs = list(zip(images, map(as_box, boxes), strict=True))
    fits = [model.fit(*pair) for pair in pairs]
    seconds = [time_calls(model.fit, pairs)[1] for _ in range(passes)]
    return fits, np.reshape(seconds, (passes, len(pairs)))


def time_steps(
    model: Model, images: Sequence[Array], boxes: Iterable[ArrayLike], *, passes: int = 3
) -> Array:
    """The median seconds in each step of a fit, coarse to fine, and last in judging."""
    pairs = list(zip(images, map(as_box, boxes), strict=True)) * passes
    return np.asarray(np.median(time_stages(model, model.fit, pairs)[:, :-1], axis=0))
