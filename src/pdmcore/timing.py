"""Timing a model on this machine, and choosing the instruction set that it runs on.

The core's kernels are built for several instruction sets, and the best one is used by default.
`instruction_sets()` lists those that this processor can run, and `instruction_set()` names the one
in use. `use_instruction_set(name)` chooses another for the whole process.

`pdmcore bench` makes the same measurements from the command line.
"""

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
    """Times `work(*arguments)` for each tuple of arguments in `calls`.

    Returns:
        What each call returned, and the seconds (calls,) that each took.
    """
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
    """Times the stages within each call of `work`. The cost of the call itself is left out.

    Args:
        work: makes one call of `model.fit`, `model.find` or a tracker's `update`, on this thread.
        calls: a tuple of arguments for each call of `work`.

    Returns:
        Seconds (calls, steps + 2). The columns are each of the model's steps, then the judging
        that gives a fit its confidence, and last the detector.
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
    """Times `model.fit` on each image from its box, after one untimed pass.

    Each pass goes over all the images, so that none is timed while still in the nearest cache.

    Returns:
        The fit of each image, and the seconds (passes, images) that the fits took.
    """
    pairs = list(zip(images, map(as_box, boxes), strict=True))
    fits = [model.fit(*pair) for pair in pairs]
    seconds = [time_calls(model.fit, pairs)[1] for _ in range(passes)]
    return fits, np.reshape(seconds, (passes, len(pairs)))


def time_steps(
    model: Model, images: Sequence[Array], boxes: Iterable[ArrayLike], *, passes: int = 3
) -> Array:
    """Times the steps of `model.fit` on each image from its box.

    Returns:
        The median seconds (steps + 1,) of each step, coarse to fine, and last of the judging that
        gives a fit its confidence.
    """
    pairs = list(zip(images, map(as_box, boxes), strict=True)) * passes
    return np.asarray(np.median(time_stages(model, model.fit, pairs)[:, :-1], axis=0))
