"""Sharing a training's work among threads, with the same result however many there are.

The work is cut into pieces whose number and order depend on the data alone. Each piece has its own
random numbers, and results are put together in order.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_THREADS = 16  # by default; more would only wait for Python's lock
_BATCH = 16  # items that share a generator, which takes as long to make as a small image


class Workers:
    """Runs functions on threads. Progress is reported on the thread that calls.

    Args:
        monitor: is checked before each piece of work, and told of those that have a phase.
        threads: by default, one for each core.
    """

    def __init__(self, monitor: Monitor, threads: int | None = None) -> None:
        self.monitor = monitor
        self.threads = threads or min(os.cpu_count() or 1, _MOST_THREADS)

    def map(
        self, function: Callable[[Item], Value], items: Sequence[Item], phase: str | None = None
    ) -> list[Value]:
        """The function's value for each item. An error drops the work that has not begun."""

        def checked(item: Item) -> Value:
            self.monitor.check()
            return function(item)

        if self.threads == 1:
            return self._gather([partial(checked, item) for item in items], phase)
        pool = ThreadPoolExecutor(self.threads, thread_name_prefix="pdmcore-training")
        try:
            return self._gather([pool.submit(checked, item).result for item in items], phase)
        finally:
            pool.shutdown(cancel_futures=True)

    def map_random(
        self,
        function: Callable[[int, np.random.Generator], Value],
        count: int,
        rng: np.random.Generator,
        phase: str | None = None,
    ) -> list[Value]:
        """`function(number, generator)` for each number below `count`, with children of `rng`."""
        batches = blocks_of(count, _BATCH)
        generators = rng.spawn(len(batches))

        def run(batch: int) -> list[Value]:
            return [function(number, generators[batch]) for number in range(count)[batches[batch]]]

        return [value for values in self.map(run, range(len(batches)), phase) for value in values]

    def stack_random(
        self,
        function: Callable[[int, np.random.Generator], Array],
        count: int,
        rng: np.random.Generator,
    ) -> Array:
        """`map_random` for arrays of one shape, which are stacked without being held twice."""
        first = function(0, rng)
        stacked = np.empty((count, *first.shape), first.dtype)
        stacked[0] = first

        def fill(number: int, rng: np.random.Generator) -> None:
            stacked[number + 1] = function(number + 1, rng)

        self.map_random(fill, count - 1, rng)
        return stacked

    def _gather(self, results: list[Callable[[], Value]], phase: str | None) -> list[Value]:
        each = results if phase is None else self.monitor.each(phase, results)
        return [result() for result in each]


ONE_THREAD = Workers(Monitor({}), threads=1)
"""For work that nobody follows or cancels."""


def blocks_of(count: int, size: int) -> list[slice]:
    """Cuts `count` items into blocks of `size`. The last may be shorter."""
    return [slice(first, first + size) for first in range(0, count, size)]
