"""Writing a video file, through PyAV."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array, ImageLike, PathLike
from pdmcore._base.checks import as_number
from pdmcore._base.files import whole_file
from pdmcore._base.pyav import av
from pdmcore._base.warnings import warn
from pdmcore.errors import CancelledError, FileError, InputError
from pdmcore.images import as_pixels
from pdmcore.images.levels import SteadyRange

# The fewest ticks a second of the clock that times the frames, where the container has a choice.
_CLOCK_RATE = 30_000
# Frame rates are written as fractions, such as NTSC's 30000/1001.
_LARGEST_DENOMINATOR = 1001
# Frames that come faster than the clock ticks are shown late. Beyond this, the user is told.
_MOST_TICKS_LATE = 2
# FFmpeg's number for BT.601, the matrix that it converts with. Untagged, players guess by size.
_BT_601 = 6


@dataclass(frozen=True, kw_only=True)
class _Encoding:
    container: str
    codec: str
    pixel_format: str
    codec_options: dict[str, str] = field(default_factory=dict)
    container_options: dict[str, str] = field(default_factory=dict)
    has_own_clock: bool = True  # AVI's only clock is its frame rate


def _h264(container: str) -> _Encoding:
    """What every browser plays. With no B-frames, the stated length holds at a varying rate."""
    return _Encoding(
        container=container,
        codec="libx264",
        pixel_format="yuv420p",
        codec_options={"crf": "18", "preset": "veryfast", "bf": "0", "g": "30"},
        container_options={"movflags": "+faststart"},
    )


_ENCODINGS = {
    ".mp4": _h264("mp4"),
    ".mov": _h264("mov"),
    ".avi": _Encoding(
        container="avi",
        codec="mjpeg",
        pixel_format="yuvj420p",
        codec_options={"qmin": "3", "qmax": "3"},
        has_own_clock=False,
    ),
    ".mkv": _Encoding(
        container="matroska",
        codec="ffv1",
        pixel_format="bgr0",
        # Every frame stands alone and has a checksum, so damage is found and does not spread.
        codec_options={"level": "3", "slicecrc": "1", "g": "1"},
    ),
}


class VideoWriter:
    """Writes a video file with no sound. It must be used in a `with` block.

    The file appears when the block ends, unless it ends with an exception or had no frames. It
    replaces a file that is there already. An odd size gains a row or a column, which the codecs
    need. Later frames are scaled to the size of the first.

    Args:
        path: The file, whose suffix gives the format. `.mp4` and `.mov` are H.264, which a browser
            plays. `.mkv` is FFV1, which is lossless. `.avi` is Motion JPEG, whose times are rounded
            to the frame rate.
        fps: The frames a second, unless `write` is given their times.
    """

    def __init__(self, path: PathLike, fps: float = 30.0) -> None:
        self.path = Path(path)
        self.fps = fps
        if self.path.suffix.lower() not in _ENCODINGS:
            raise InputError(f"cannot write a video as {path}: use {', '.join(_ENCODINGS)}")
        if not 0 < (as_number("fps", fps) or 0) < math.inf:
            raise InputError(f"fps must be a positive number, not {fps}")
        self._steady = SteadyRange()
        self._pending = ExitStack()
        self._encoder: _Encoder | None = None
        self._last_time = self._next_time = 0.0
        self._clip_start = 0.0  # what is added to the times that are given

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            with self._pending, self._naming_errors():
                if self._encoder:
                    self._encoder.finish()
        else:
            # Any error discards the file. The block's own would be reported as a failed write.
            with suppress(CancelledError), self._pending:
                raise CancelledError

    def write(
        self, image: ImageLike, *, time: float | None = None, duration: float | None = None
    ) -> None:
        """Appends a frame, which is shown until the next one is.

        Args:
            image: Grey, BGR or BGRA. Deep frames share the range of the first that shows something.
            time: When it is shown, in seconds. The default is when the frame before ends. A time
                that goes back starts a new clip, which follows on from the last.
            duration: The seconds for which it is shown. The default is `1 / fps`.
        """
        for name, value in (("time", time), ("duration", duration)):
            if not 0 <= (as_number(name, value) or 0) < math.inf:
                raise InputError(f"{name} must be 0 or more seconds, not {value}")
        if time is not None and time + self._clip_start < self._last_time:
            self._clip_start = self._next_time - time
        time = self._last_time = self._next_time if time is None else time + self._clip_start
        duration = duration or 1 / self.fps
        pixels = _even_bgr(as_pixels(image, steady=self._steady))
        with self._naming_errors():
            if self._encoder is None:
                temporary = self._pending.enter_context(whole_file(self.path))
                self._encoder = _Encoder(temporary, self.fps, pixels)
                self._pending.callback(self._encoder.abandon)
            self._encoder.add(pixels, time, duration)
        self._next_time = time + duration

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise FileError(f"cannot write {self.path}: {error.strerror}") from error
        except av.codec.codec.UnknownCodecError as error:
            raise FileError(
                f"cannot write {self.path}: this build of PyAV lacks {error}; use .avi or .mkv"
            ) from error


class _Encoder:
    """One open file, whose frames have the size of `first`."""

    def __init__(self, path: Path, fps: float, first: Array) -> None:
        encoding = _ENCODINGS[path.suffix.lower()]
        rate = Fraction(float(fps)).limit_denominator(_LARGEST_DENOMINATOR * math.ceil(1 / fps))
        ticks_a_frame = math.ceil(_CLOCK_RATE / rate) if encoding.has_own_clock else 1
        self._tick = 1 / (rate * ticks_a_frame)
        self._last_stamp = -1
        self._is_late = False
        self._durations: dict[int, int] = {}  # by timestamp, of the frames inside the encoder
        self._reformatter = av.video.reformatter.VideoReformatter()
        self._container = av.open(
            str(path), "w", encoding.container, container_options=encoding.container_options
        )
        stream = self._container.add_stream(encoding.codec, rate, dict(encoding.codec_options))
        assert isinstance(stream, av.VideoStream)
        codec = stream.codec_context
        codec.height, codec.width = first.shape[:2]
        codec.pix_fmt = encoding.pixel_format
        stream.time_base = codec.time_base = self._tick
        if encoding.pixel_format == "yuv420p":
            codec.colorspace = _BT_601
            codec.color_range = av.video.reformatter.ColorRange.MPEG
        self._stream = stream

    def add(self, pixels: Array, time: float, duration: float) -> None:
        """Encodes one BGR frame."""
        due = round(time / self._tick)
        stamp = max(due, self._last_stamp + 1)
        if stamp - due > _MOST_TICKS_LATE and not self._is_late:
            self._is_late = True
            warn(
                "frames come faster than this video can show them, so it plays slower than they "
                "were timed: give a higher fps, or write an .mp4 or .mkv"
            )
        codec = self._stream.codec_context
        picture = self._reformatter.reformat(
            av.VideoFrame.from_ndarray(pixels, format="bgr24"),
            width=codec.width,
            height=codec.height,
            format=codec.pix_fmt,
        )
        picture.pts = self._last_stamp = stamp
        picture.time_base = self._tick
        self._durations[stamp] = max(1, round(duration / self._tick))
        self._encode(picture)

    def finish(self) -> None:
        """Writes the frames that the encoder still holds, and the index."""
        self._encode(None)
        self._container.close()

    def abandon(self) -> None:
        """Closes the file, if `finish` has not."""
        with suppress(av.FFmpegError):
            self._container.close()

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            assert packet.pts is not None
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)


def _even_bgr(pixels: Array) -> Array:
    bgr = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels[..., :3]
    height, width = bgr.shape[:2]
    if height % 2 or width % 2:
        bgr = np.pad(bgr, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
    return np.ascontiguousarray(bgr)
