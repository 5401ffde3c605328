"""Showing how far long work has come, and stopping it."""

import copy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Protocol, Self, TypeAlias, TypeVar, runtime_checkable

from pdmcore.errors import CancelledError

T = TypeVar("T")

ProgressCallback: TypeAlias = Callable[[str, float], object]
"""Is given the name of the current phase, and the share of the whole work that is done."""


@runtime_checkable
class CancelFlag(Protocol):
    """A `threading.Event`, or anything else that can say whether it is set."""

    def is_set(self) -> bool: ...


def progress_bar(
    items: Iterable[T], label: str, show: bool = True, total: int | None = None
) -> Iterable[T]:
    """Wraps `items` in a bar on standard error, if `show` is set and that is a terminal."""
    if not (show and sys.stderr and sys.stderr.isatty()):
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, leave=False)


class Monitor:
    """Follows one piece of work through its phases.

    Args:
        phases: each phase's name and relative cost, in the order in which they run.
        progress: True for bars on a terminal, or a callback.
        cancel: once this is set, the next `check` raises.
    """

    def __init__(
        self,
        phases: Mapping[str, float],
        progress: bool | ProgressCallback = False,
        cancel: CancelFlag | None = None,
    ) -> None:
        self._phases = phases
        self._callback = progress if callable(progress) else None
        self._shows_bars = bool(progress) and not callable(progress)
        self._cancel = cancel
        self._span = (0.0, 1.0)
        # The share that was last reported. It is in a list so that the parts of a monitor share it.
        self._shares = [0.0]

    def part(self, phases: Mapping[str, float], begin: float, end: float) -> Self:
        """A monitor of other phases, which take the work from the share `begin` to `end`."""
        part = copy.copy(self)
        part._phases, part._span = phases, (begin, end)
        return part

    def check(self) -> None:
        """Raises CancelledError if the work has been cancelled."""
        if self._cancel is not None and self._cancel.is_set():
            raise CancelledError("the work was cancelled")

    def each(self, phase: str, items: Sequence[T]) -> Iterator[T]:
        """Yields the items of a phase, and reports and checks before each."""
        for index, item in enumerate(progress_bar(items, phase, self._shows_bars)):
            self._report(phase, index / len(items))
            self.check()
            yield item

    def finish(self) -> None:
        """Reports that all the work is done."""
        self._report(list(self._phases)[-1], 1.0)

    def _report(self, phase: str, share_of_phase: float) -> None:
        if self._callback is None:
            return
        costs = list(self._phases.values())
        position = list(self._phases).index(phase)
        done = sum(costs[:position]) + share_of_phase * costs[position]
        # A phase may be run again, and the share must not go back.
        begin, end = self._span
        self._shares[0] = max(self._shares[0], begin + (end - begin) * done / sum(costs))
        self._callback(phase, self._shares[0])
