"""Running one function over many items, here or on any `concurrent.futures.Executor`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from pdmcore._base.progress import progress_bar
from pdmcore.errors import Error

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Outcome(Generic[Item]):
    """What became of one item: the function's `value`, or the `error` that it raised."""

    item: Item
    value: Any = None
    error: Exception | None = None


def map_with(
    function: Callable[[Item], Value], items: Iterable[Item], executor: Executor | None
) -> Iterator[Value]:
    """`map`, in order, on `executor` if there is one. Work not yet begun is dropped on an error."""
    if executor is None:
        yield from map(function, items)
        return
    futures = deque(executor.submit(function, item) for item in items)
    try:
        while futures:
            # Each is let go of as it is given, so that the results need not all stay in memory.
            yield futures.popleft().result()
    finally:
        for future in futures:
            future.cancel()


def run_batch(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    label: str = "",
    progress: bool = False,
) -> Iterator[Outcome[Item]]:
    """Yields each item's outcome in order, and goes on past bad input and unreadable files.

    The work runs on `executor`, or else on `jobs` threads; 0 means one for each core.
    """
    listed = list(items)
    with ThreadPoolExecutor(jobs or os.cpu_count()) as threads:
        chosen = executor or (None if jobs == 1 else threads)
        results = map_with(partial(_attempt, function), listed, chosen)
        shown = progress_bar(results, label, progress, len(listed))
        try:
            for item, (value, error) in zip(listed, shown, strict=True):
                yield Outcome(item, value, error)
        finally:
            threads.shutdown(cancel_futures=True)


def _attempt(
    function: Callable[[Item], Value], item: Item
) -> tuple[Value | None, Exception | None]:
    try:
        return function(item), None
    except (Error, OSError) as error:
        return None, error
