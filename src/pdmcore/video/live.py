"""Keeping up with a live source, by reading it on a thread of its own."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace

from pdmcore.errors import FileError
from pdmcore.video.frame import Frame, Frames

# Seconds between looks at the stop event, while the source is silent.
_STOP_POLL = 0.1
# Seconds to wait for the thread at the end. A read that hangs is left to its own time limit.
_JOIN_WAIT = 1.0


class NewestFrame:
    """Holds the latest of `frames`, and counts those that nobody took in time."""

    def __init__(self, frames: Frames, release: Callable[[], None]) -> None:
        self.dropped = 0
        self._frames = frames
        self._release = release
        self._changed = threading.Condition()
        self._closing = threading.Event()
        self._waiting: Frame | None = None
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._read, name="pdmcore frames", daemon=True)

    def frames(self, name: str, timeout: float, stop: threading.Event) -> Frames:
        """Yields the newest frame each time, until `stop` is set or the source fails."""
        self._thread.start()
        while True:
            deadline = time.monotonic() + timeout
            with self._changed:
                while not self._changed.wait_for(self._has_news, _STOP_POLL):
                    if stop.is_set():
                        return
                    if time.monotonic() > deadline:
                        raise FileError(f"{name} has sent nothing for {timeout:g} s")
                frame, self._waiting = self._waiting, None
            if frame is None:
                assert self._failure is not None
                raise self._failure
            yield frame

    def close(self) -> None:
        """Ends the thread, which lets go of the source once it is no longer reading it."""
        self._closing.set()
        if self._thread.ident is None:
            self._release()
        else:
            self._thread.join(_JOIN_WAIT)

    def _has_news(self) -> bool:
        return self._waiting is not None or self._failure is not None

    def _read(self) -> None:
        try:
            for frame in self._frames:
                if self._closing.is_set():
                    break
                with self._changed:
                    if self._waiting is not None:
                        self.dropped += 1
                    self._waiting = frame
                    self._changed.notify()
        except Exception as error:
            with self._changed:
                self._failure = error
                self._changed.notify()
        finally:
            self._frames.close()
            self._release()


def as_they_arrive(frames: Frames, name: str) -> Frames:
    """Gives each frame the time of its arrival. A live source's end is a failure."""
    first: float | None = None
    given = 0
    for frame in frames:
        now = time.perf_counter()
        first = now if first is None else first
        yield replace(frame, time=now - first, duration=None)
        given += 1
    raise FileError(f"{name} stopped sending after {given} frames")
