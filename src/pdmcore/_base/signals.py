"""Catching Ctrl-C and SIGTERM for the length of a block."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def on_interrupt(
    handle: Callable[[int], None], signals: Iterable[int] = (signal.SIGINT, signal.SIGTERM)
) -> Iterator[None]:
    """Calls `handle` with the number of each of `signals` that comes during the block.

    Python gives signals to the main thread alone, so on any other this does nothing.
    """
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number in signals:
                # None is a handler that was set outside Python, and could not be put back.
                if signal.getsignal(number) is not None:
                    before = signal.signal(number, lambda number, _: handle(number))
                    restore.callback(signal.signal, number, before)
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back SIGINT and SIGTERM until the block ends. The block must be brief."""
    held: list[int] = []
    try:
        with on_interrupt(held.append):
            yield
    finally:
        if held:
            signal.raise_signal(held[0])
