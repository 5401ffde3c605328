"""Frames from a video file, a folder of images, a camera or a stream."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from pdmcore._base.arrays import PathLike
from pdmcore._base.checks import as_number
from pdmcore._base.files import existing
from pdmcore.errors import InputError
from pdmcore.images.decoders.kinds import kind_of_file
from pdmcore.images.levels import Levels
from pdmcore.video.camera import CameraReader
from pdmcore.video.container import ContainerReader
from pdmcore.video.frame import Frame, Frames, Reader
from pdmcore.video.live import NewestFrame, as_they_arrive
from pdmcore.video.stills import FolderReader, PagesReader

# The groups are the scheme, and the host with the path. A user and a password lie between them.
_URL = re.compile(r"([a-z][a-z0-9+.-]+://)(?:[^/?#]*@)?([^?#]*)", re.IGNORECASE)
# The image formats that FFmpeg reads in part or not at all.
_PAGED_KINDS = ("Tiff", "Dicom", "Heif")


def is_live(source: PathLike | int) -> bool:
    """Whether `source` is a camera (an index or a device) or a stream's URL."""
    return _is_camera(source) or bool(_URL.match(str(source)))


def source_name(source: PathLike | int) -> str:
    """The source as messages show it. A URL loses its password and its query, which may be keys."""
    if url := _URL.match(str(source)):
        return url[1] + url[2]
    return f"camera {source}" if is_live(source) else str(source)


class FrameSource:
    """An open source of frames, as `read_frames` gives it. It takes the same arguments.

    Iterate over it once, for each `Frame`. Use it in a `with` block, or read it to its end.

    Attributes:
        name: The source as messages show it, without a URL's password or query.
        fps: Its frames a second, or their mean if the rate varies.
        peak_fps: Its highest rate, which is `fps` unless the rate varies.
        count: About how many frames it has, or None if that is unknown.
        live: Whether it gives the newest frame each time, and not every frame.
    """

    def __init__(
        self,
        source: PathLike | int,
        *,
        fps: float | None = None,
        live: bool | None = None,
        timeout: float = 10.0,
        stop: threading.Event | None = None,
        levels: Sequence[float] | None = None,
    ) -> None:
        for name, value in (("fps", fps), ("timeout", timeout)):
            number = as_number(name, value)
            if number is not None and not 0 < number < math.inf:
                raise InputError(f"{name} must be a positive number, not {value}")
        self.name = source_name(source)
        self._stop = stop or threading.Event()
        self._reader = reader = open_reader(source, timeout=timeout, levels=levels)
        self.fps = fps or reader.fps
        self.peak_fps = fps or reader.peak_fps or reader.fps
        self.count = reader.count
        # A URL with a length is a recording, of which every frame can be had.
        seems_live = is_live(source) and reader.count is None
        self.live = seems_live if live is None else live and not isinstance(reader, FolderReader)

        # A live source's waiting is not decoding, so there only the thread's own work is counted.
        frames = _timed(reader.frames(), time.thread_time if self.live else time.perf_counter)
        if self.live:
            frames = as_they_arrive(frames, self.name)
        if fps is not None:
            frames = (replace(frame, time=frame.index / fps, duration=None) for frame in frames)
        self._newest = NewestFrame(frames, reader.close) if self.live else None
        self._frames = (
            self._newest.frames(self.name, timeout, self._stop) if self._newest else frames
        )

    @property
    def dropped(self) -> int:
        """How many frames were passed over, as damaged or as stale frames of a live source."""
        return self._reader.bad_frames + (self._newest.dropped if self._newest else 0)

    def _for_model(self) -> Self:
        """The same frames, for a model alone to read. Their images may then be `Yuv`s."""
        self._reader.is_for_model = True
        return self

    def __iter__(self) -> Iterator[Frame]:
        return self

    def __next__(self) -> Frame:
        if self._stop.is_set():
            self.close()
        try:
            return next(self._frames)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __del__(self) -> None:
        # A loop that ends with `break` must not leave a camera on.
        if hasattr(self, "_frames"):
            self.close()

    def close(self) -> None:
        """Lets go of the file, camera or stream."""
        self._frames.close()
        (self._newest or self._reader).close()


def read_frames(
    source: PathLike | int,
    *,
    fps: float | None = None,
    live: bool | None = None,
    timeout: float = 10.0,
    stop: threading.Event | None = None,
    levels: Sequence[float] | None = None,
) -> FrameSource:
    """Opens a video, a TIFF or DICOM file of several pages, a folder, a camera or a stream.

    A recording gives every frame. A video has its own times. A stack has those that ImageJ, OME or
    DICOM state, or else 30 frames a second, as a folder of images has. A hyperstack gives each
    moment of its first channel. Colours follow the stated matrix; with none, BT.709 is taken for HD
    and BT.601 below it. A video's frame may have 40 million pixels.

    A damaged frame is named in a warning and passed over, and later frames keep their true numbers
    and times. A file that is cut off gives its frames and then a `FormatError`.

    A live source is read on its own thread, and gives the newest frame each time, with the time of
    its arrival. Stale frames are counted in `FrameSource.dropped`. When it ends or falls silent,
    that is a `FileError`.

    Args:
        source: A path, a URL, or a camera's index or device. A folder is read in natural order.
        fps: A frame rate that replaces the source's own times.
        live: Overrides the guess that cameras, and streams of unknown length, are live. A folder
            is never live.
        timeout: The seconds for which a camera or a URL may be silent.
        stop: Setting this, from any thread or a signal handler, ends the frames with no error.
        levels: (black, white), the values of deep frames that become 0 and 255. By default a
            recording takes one range from eight frames spread through it, and a stream from its
            first frame that shows something. That range widens only to keep a later picture.
    """
    return FrameSource(source, fps=fps, live=live, timeout=timeout, stop=stop, levels=levels)


def open_reader(
    source: PathLike | int, *, timeout: float = 10.0, levels: Sequence[float] | None = None
) -> Reader:
    """The reader that suits a source."""
    given = Levels.given(levels)
    reader = _open(source, source_name(source), timeout)
    reader.levels = given
    return reader


def _is_camera(source: PathLike | int) -> bool:
    name = str(source)
    is_index = isinstance(source, int) or (name.isdecimal() and not Path(name).exists())
    return is_index or name.startswith(("/dev/video", "/dev/v4l/"))


def _open(source: PathLike | int, name: str, timeout: float) -> Reader:
    if _is_camera(source):
        return CameraReader(str(source), name)
    if is_live(source):
        return ContainerReader(str(source), name, timeout)
    assert not isinstance(source, int)
    path = existing(source)
    if path.is_dir():
        return FolderReader(path)
    if kind_of_file(path) in _PAGED_KINDS:
        return PagesReader(path)
    return ContainerReader(path, name, timeout)


def _timed(frames: Frames, clock: Callable[[], float]) -> Frames:
    """Notes on each frame how long it took to get."""
    start = clock()
    for frame in frames:
        yield replace(frame, decoding=clock() - start)
        start = clock()
