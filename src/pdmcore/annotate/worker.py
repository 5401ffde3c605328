"""A process that works in the background, so that the page never waits for it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

_NICENESS = 3  # so that a drag is served first, even on one core


class Worker:
    """Runs `work(connection, *arguments)`. It ends when it finds that the server has gone.

    Args:
        on_message: is called, on a thread of its own, with each thing that the process sends.
        on_end: is called on that thread if the process ends without being stopped.
    """

    def __init__(
        self,
        work: Callable[..., None],
        *arguments: object,
        on_message: Callable[[Any], None],
        on_end: Callable[[], None],
    ) -> None:
        # A fork would copy the server's threads' locks, its socket and its hold on the store.
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(work, theirs), daemon=True)
        self._process.start()
        theirs.close()
        self._stopped = False
        self._sender = ThreadPoolExecutor(1)
        self.send(arguments)
        threading.Thread(target=self._listen, args=(on_message, on_end), daemon=True).start()

    def send(self, message: object) -> None:
        """Returns at once, however busy the process is."""
        self._sender.submit(self._connection.send, message)

    def stop(self) -> None:
        """Ends the process, which has written nothing that could be left half done."""
        self._stopped = True
        self._process.kill()
        self._process.join()
        self._sender.shutdown(cancel_futures=True)

    def _listen(self, on_message: Callable[[Any], None], on_end: Callable[[], None]) -> None:
        with suppress(EOFError, OSError):
            while True:
                message = self._connection.recv()
                if not self._stopped:
                    on_message(message)
        if not self._stopped:
            on_end()


def _run(work: Callable[..., None], connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the server, which stops this.
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with suppress(EOFError, ConnectionError):
        work(connection, *connection.recv())
