"""Frames from a video file, a folder of images, a camera or a stream."""

import math
import re
import threading
import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pdmcore.arrays import Array, PathLike
from pdmcore.errors import FileError, FormatError, InputError
from pdmcore.images import list_images, read_image
from pdmcore.io.limits import existing
from pdmcore.io.text import warn
from pdmcore.opencv import cv2
from pdmcore.video.backend import quiet_backend

DEFAULT_FPS = 30.0
_STOP_POLL = 0.1  # seconds between looks at the stop event, while a live source is silent
_URL = re.compile(r"([a-z][a-z0-9+.-]+://)(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)
# Containers that state their frame count. For others OpenCV guesses it from the duration.
_COUNTED = (".mp4", ".m4v", ".mov", ".avi")
# A file is cut off if this share of its frames, and its running time, is not reached. Edit lists
# and sound that outlasts the picture account for small shortfalls.
_WHOLE_COUNTED, _WHOLE_GUESSED = 0.98, 0.9


@dataclass(frozen=True)
class Frame:
    """One picture of a source."""

    image: Array  # uint8: BGR, or grey from a folder of grey images
    index: int  # from 0; frames that a live source dropped leave gaps
    time: float  # seconds from the first frame
    decoding: float = 0.0  # seconds spent on decoding it


def is_live(source: PathLike | int) -> bool:
    """Whether `source` is a camera (an index or a device) or a stream's URL."""
    name = str(source)
    camera = isinstance(source, int) or (name.isdecimal() and not Path(name).exists())
    return camera or name.startswith("/dev/video") or bool(_URL.match(name))


def source_name(source: PathLike | int) -> str:
    """The source as messages show it. A URL loses its password and its query, which may be keys."""
    if url := _URL.match(str(source)):
        return url[1] + url[2]
    return f"camera {source}" if is_live(source) else str(source)


class FrameSource:
    """An open source, to iterate over once. Use it in a `with` block, or read it to its end.

    `fps` is its frame rate, `count` its number of frames if that is known, and `dropped` how many
    frames of a live source were passed over because a newer one had come.
    """

    def __init__(
        self,
        source: PathLike | int,
        *,
        fps: float | None = None,
        live: bool | None = None,
        timeout: float = 10.0,
        stop: threading.Event | None = None,
    ) -> None:
        for name, value in (("fps", fps), ("timeout", timeout)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a positive number, not {value}")
        self.name = source_name(source)
        self.live = is_live(source) if live is None else live
        self.fps = fps or DEFAULT_FPS
        self.count: int | None = None
        self.dropped = 0
        self._stop = stop or threading.Event()
        self._timeout, self._fixed_rate = timeout, fps is not None
        self._camera = is_live(source) and not _URL.match(str(source))
        self._frames: Generator[Frame, None, None]
        if not is_live(source) and existing(str(source)).is_dir():
            paths = list_images(str(source))
            if not paths:
                raise InputError(f"{source} has no images")
            self.count, self.live, self._frames = len(paths), False, self._stills(paths)
            return
        capture = self._open(source)
        rate, count = capture.get(cv2.CAP_PROP_FPS), capture.get(cv2.CAP_PROP_FRAME_COUNT)
        self.fps = fps or (rate if 0 < rate < 10_000 else DEFAULT_FPS)
        self.count = int(count) if 0 < count < 1e9 else None
        self._frames = self._decoded(capture)
        if live is None and self.count and not self._camera:
            self.live = False  # a recording behind a URL: every frame can be had
        if self.live:
            self._frames = self._newest(self._frames)

    def __iter__(self) -> Iterator[Frame]:
        return self

    def __next__(self) -> Frame:
        if self._stop.is_set():
            self.close()
        return next(self._frames)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the file, camera or stream."""
        self._frames.close()

    def _open(self, source: PathLike | int) -> "cv2.VideoCapture":
        with quiet_backend():
            if self._camera:
                name = str(source)
                capture = cv2.VideoCapture(int(name[:9]) if name.isdecimal() else name)
            else:
                wait = math.ceil(1000 * min(self._timeout, 1e6))
                limits = [
                    cv2.CAP_PROP_OPEN_TIMEOUT_MSEC,
                    wait,
                    cv2.CAP_PROP_READ_TIMEOUT_MSEC,
                    wait,
                ]
                name = str(source) if is_live(source) else str(Path(str(source)).absolute())
                capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, limits)
        if capture.isOpened():
            return capture
        if is_live(source):
            raise FileError(f"cannot open {self.name}: it is not there, is busy, or sends no video")
        raise FormatError(f"cannot read {self.name}: it is not a video, or is cut off or damaged")

    def _stills(self, paths: list[Path]) -> Generator[Frame, None, None]:
        for index, path in enumerate(paths):
            start = time.perf_counter()
            try:
                image = read_image(path)
            except FormatError as error:
                warn(f"{error}; this frame is passed over")
                self.dropped += 1
                continue
            yield Frame(image, index, index / self.fps, time.perf_counter() - start)
        if self.dropped == len(paths):
            raise FormatError(f"none of the images in {self.name} can be read")

    def _decoded(self, capture: "cv2.VideoCapture") -> Generator[Frame, None, None]:
        index, first, seconds = 0, 0.0, -1 / self.fps
        # A live source's waiting is not decoding, so there only the thread's own work is counted.
        clock = time.thread_time if self.live else time.perf_counter
        try:
            while True:
                start = clock()
                read, image = capture.read()
                if not read:
                    break
                stamp = time.monotonic() if self.live else capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                first = first if index else stamp
                if self._fixed_rate:
                    seconds = index / self.fps
                else:
                    seconds = stamp - first if stamp - first > seconds else seconds + 1 / self.fps
                yield Frame(image, index, seconds, clock() - start)
                index += 1
        finally:
            capture.release()
        if self.live:
            raise FileError(f"{self.name} stopped sending after {index} frames")
        if index == 0:
            raise FormatError(f"cannot read {self.name}: it has no frames that can be decoded")
        whole = _WHOLE_COUNTED if self.name.lower().endswith(_COUNTED) else _WHOLE_GUESSED
        if self.count and max(index, seconds * self.fps + 1) + 1 < whole * self.count:
            raise FormatError(
                f"{self.name} is cut off or damaged: it ends after {index} of {self.count} frames"
            )

    def _newest(self, frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
        """Reads `frames` on a thread of their own, and yields only the latest each time."""
        changed, stop = threading.Condition(), threading.Event()
        waiting: list[Frame] = []
        failure: list[Exception] = []

        def read() -> None:
            try:
                for frame in frames:
                    if stop.is_set():
                        break
                    with changed:
                        self.dropped += len(waiting)
                        waiting[:] = [frame]
                        changed.notify()
            except Exception as error:
                with changed:
                    failure.append(error)
                    changed.notify()
            finally:
                frames.close()

        reader = threading.Thread(target=read, name="pdmcore frames", daemon=True)
        reader.start()
        try:
            while True:
                deadline = time.monotonic() + self._timeout
                with changed:
                    while not changed.wait_for(lambda: waiting or failure, _STOP_POLL):
                        if self._stop.is_set():
                            return
                        if time.monotonic() > deadline:
                            raise FileError(f"{self.name} has sent nothing for {self._timeout:g} s")
                    if not waiting:
                        raise failure[0]
                    frame = waiting.pop()
                yield frame
        finally:
            stop.set()
            reader.join(1.0)  # a read that hangs is left to its own time limit


def read_frames(
    source: PathLike | int,
    *,
    fps: float | None = None,
    live: bool | None = None,
    timeout: float = 10.0,
    stop: threading.Event | None = None,
) -> FrameSource:
    """Opens a video file, a folder of frames (in natural order), a camera's index or a URL.

    A live source is read on its own thread, and gives the newest frame each time; when it ends,
    or is silent for `timeout` seconds, that is a `FileError`. A file that is cut off gives its
    frames and then a `FormatError`. `fps` replaces the source's own times; a folder has 30 by
    default. `live` overrides the guess that cameras, and streams of unknown length, are live.
    Setting `stop`, from any thread or a signal handler, ends the frames with no error.
    """
    return FrameSource(source, fps=fps, live=live, timeout=timeout, stop=stop)
