"""Frames from a video file or a stream, through PyAV."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from pdmcore._base.arrays import Array
from pdmcore._base.pyav import av
from pdmcore._base.warnings import warn
from pdmcore.errors import FileError, FormatError
from pdmcore.images.levels import SteadyRange
from pdmcore.video.conversion import Converter, deep_pixels, is_deep
from pdmcore.video.coverage import kind_of
from pdmcore.video.cut_off import is_cut_off
from pdmcore.video.decoding import DamageInThreadsError, Decoding
from pdmcore.video.frame import RANGE_FRAMES, Frame, Frames, Reader
from pdmcore.video.numbering import Place

# Makes a decoder fail on a damaged picture, which it would otherwise patch up in silence.
_STRICT = {"err_detect": "crccheck+explode"}
# An RTSP camera is asked for TCP before UDP, whose packets a router or a firewall may drop unseen.
_TCP_FIRST = {"rtsp_flags": "prefer_tcp"}
# A URL or a pipe, whose bytes cannot be checked, is cut off if it ends this many seconds early.
_MOST_SECONDS_UNREAD = 0.5
# A stated frame rate above this is the resolution of the container's clock.
_HIGHEST_FPS = 10_000
# The most pixels that a frame may have. 8K has 33 million.
_MAX_PIXELS = 40_000_000
# FFmpeg is told the limit too, as it decodes a frame on opening a file.
_LIMIT = {"max_pixels": str(_MAX_PIXELS)}
# Given options for the decoders, PyAV crashes on a container whose streams show up only later.
_WITH_FIXED_STREAMS = {"format_whitelist": "mov,matroska,avi,h264,hevc,ivf,gif,apng"}
# The containers that index their key frames.
_SEEKABLE = ("mov", "matroska", "avi")


class ContainerReader(Reader):
    """The main video of a file, given as a Path, or of a URL, given as text."""

    def __init__(self, source: Path | str, name: str, timeout: float) -> None:
        self._source = source
        self._name = name
        self._timeout = timeout
        # A URL or a pipe can be read only once.
        self._file = source if isinstance(source, Path) and source.is_file() else None
        self._container, self._stream = self._open()
        stated = [self._stream.average_rate, self._stream.guessed_rate]
        if self._container.format.flags & av.format.Flags.no_timestamps.value:
            # A raw stream has no clock, and FFmpeg makes up a rate for it. Its codec may state one.
            stated = [self._stream.codec_context.framerate]
        if rates := [float(rate) for rate in stated if rate and rate < _HIGHEST_FPS]:
            # AVI counts its empty frames in the average, so that is not always the lower.
            self.fps = min(rates)
            self.peak_fps = rates[-1]
        self.count = round(self._seconds() * self.fps) or None

    def frames(self) -> Frames:
        is_live = self.count is None and isinstance(self._source, str)
        given = 0
        for picture, place in self._pictures():
            self.bad_frames += len(place.lost)
            # A stream is joined between key frames, and loses packets as a matter of course.
            if place.lost and not is_live:
                self._warn_of(place.lost, spreads=not picture.key_frame)
            duration = None
            if picture.duration and self._stream.time_base:
                # AVI's clock may tick many times a frame, and it calls one tick a duration.
                shortest = 1 / (self.peak_fps or self.fps)
                duration = max(float(picture.duration * self._stream.time_base), shortest)
            image: Any = (self._convert.in_place if self.is_for_model else self._convert)(picture)
            yield Frame(image, place.index, place.time, duration=duration)
            given += 1
        if not is_live:
            self._check_end(given)

    def key_frames(self) -> list[int]:
        """The frames at which `frames_from` can start: none, unless timestamps tell every frame."""
        packets = [
            (packet.pts, packet.is_keyframe)
            for packet in self._container.demux(self._stream)
            if packet.size and not packet.is_discard
        ]
        self._stamps = sorted({stamp for stamp, _ in packets if stamp is not None})
        is_reordered = kind_of(self._container) == "avi" and self._stream.codec_context.has_b_frames
        if (
            len(self._stamps) < len(packets)
            or is_reordered
            or kind_of(self._container) not in _SEEKABLE
        ):
            return []
        return sorted(
            {0, *(bisect_left(self._stamps, at or 0) for at, is_key in packets if is_key)}
        )

    def frames_from(self, key_frame: int) -> Frames:
        """The frames of an undamaged file, from one of its `key_frames`."""
        self._container.seek(self._stamps[key_frame], stream=self._stream)
        for picture in self._container.decode(self._stream):
            stamp = picture.pts or 0
            time = float((stamp - self._stamps[0]) * (self._stream.time_base or 0))
            yield Frame(self._convert(picture), bisect_left(self._stamps, stamp), time)

    def close(self) -> None:
        self._container.close()

    @cached_property
    def _convert(self) -> Converter:
        return Converter(SteadyRange(self._deep_samples(), self.levels), self._name)

    def _open(self) -> tuple[av.container.InputContainer, av.VideoStream]:
        container = self._open_container({})
        if self._file and container.format.name == "avi" and not is_cut_off(self._file, "avi"):
            # This makes FFmpeg follow the index, at the end. Without it, a hole renumbers frames.
            container.close()
            container = self._open_container({"fflags": "+sortdts"})
        stream = container.streams.best("video")
        # FFmpeg would play any text file, as a terminal shows it.
        is_text = container.format.name == "tty"
        if is_text or not isinstance(stream, av.VideoStream) or stream.codec_context is None:
            container.close()
            raise FormatError(f"cannot read {self._name}: it is not a video that can be decoded")
        codec = stream.codec_context
        if codec.width * codec.height > _MAX_PIXELS:
            container.close()
            raise FormatError(f"{self._name} is too large: a frame may have {_MAX_PIXELS:,} pixels")
        codec.options = dict(_LIMIT)
        return container, stream

    def _open_container(self, options: dict[str, str]) -> av.container.InputContainer:
        is_url = isinstance(self._source, str)
        if is_url and str(self._source).startswith("rtsp:"):
            options = options | _TCP_FIRST
        if self._file:
            with suppress(av.FFmpegError):
                return _open_input(
                    str(self._file.absolute()),
                    options=dict(_LIMIT),
                    container_options=options | _WITH_FIXED_STREAMS,
                )
        try:
            return _open_input(
                # FFmpeg would take the "a" of a relative "a:b.mp4" for a protocol.
                str(self._source if is_url else Path(self._source).absolute()),
                container_options=options,
                timeout=self._timeout if is_url else None,
            )
        except av.FFmpegError as error:
            # FFmpeg's own message holds the whole URL, with its password.
            if is_url:
                raise FileError(
                    f"cannot open {self._name}: it is not there, is busy, or sends no video"
                ) from None
            if isinstance(error, PermissionError):
                raise FileError(f"cannot read {self._name}: {error.strerror}") from error
            raise FormatError(
                f"cannot read {self._name}: it is not a video, or is cut off or damaged"
            ) from error

    def _seconds(self) -> float:
        """The stated length, or 0."""
        stream = self._stream
        if not stream.time_base:
            return 0.0
        if self._container.format.name == "avi":
            # FFmpeg shortens the duration of an AVI file that is cut off, but not this count.
            return float(stream.frames * stream.time_base)
        if stream.duration:
            return float(stream.duration * stream.time_base)
        # Matroska's own duration is its longest stream's. Most writers note each in a tag.
        with suppress(KeyError, ValueError):
            hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
            return 3600 * hours + 60 * minutes + seconds
        return (self._container.duration or 0) / av.time_base

    def _pictures(self) -> Iterator[tuple[av.VideoFrame, Place]]:
        """Decodes a file on all cores. If that loses a picture, goes on one picture at a time."""
        strict = self._file is not None and self._starts_without_fault()
        last_index = -1
        try:
            for picture, place in self._start(strict=strict, threaded=self._file is not None):
                last_index = place.index
                yield picture, place
        except DamageInThreadsError:
            self._container.close()
            self._container, self._stream = self._open()
            for picture, place in self._start(strict=strict, threaded=False):
                if place.index > last_index:
                    yield picture, place

    def _start(self, *, strict: bool, threaded: bool) -> Decoding:
        if strict:
            self._stream.codec_context.options = {**_STRICT, **_LIMIT}
        self._decoding = Decoding(self._container, self._stream, fps=self.fps, threaded=threaded)
        return self._decoding

    def _starts_without_fault(self) -> bool:
        """False for the files of cameras that break the standard, harmlessly, in every frame."""
        container, stream = self._open()
        with container:
            stream.codec_context.options = {**_STRICT, **_LIMIT}
            try:
                next(container.decode(stream), None)
            except av.FFmpegError:
                return False
        return True

    def _deep_samples(self) -> Iterator[Array]:
        """Key frames from all through a deep file; none from any other source."""
        if self._file is None or not is_deep(self._stream.codec_context.format):
            return
        container, stream = self._open()
        with container:
            for step in range(RANGE_FRAMES):
                seconds = self._seconds() * step / (RANGE_FRAMES - 1)
                with suppress(av.FFmpegError):
                    if step:
                        container.seek((container.start_time or 0) + int(seconds * av.time_base))
                    yield from map(deep_pixels, islice(container.decode(stream), 1))

    def _warn_of(self, lost: range, *, spreads: bool) -> None:
        which = f"frames {lost[0]} to {lost[-1]} are" if len(lost) > 1 else f"frame {lost[0]} is"
        later = "; those up to the next key frame may be smeared" if spreads else ""
        warn(f"{self._name}: {which} damaged, and passed over{later}")

    def _check_end(self, given: int) -> None:
        decoding = self._decoding
        progress = f"{given} of {self.count}" if given < (self.count or 0) else str(given)
        if self._file:
            is_short = is_cut_off(self._file, kind_of(self._container))
        else:
            is_short = self._seconds() - decoding.coverage.seconds > _MOST_SECONDS_UNREAD
        if is_short or decoding.ends_in_mid_packet:
            raise FormatError(f"{self._name} is cut off: it ends after {progress} frames")
        if decoding.read_error or decoding.coverage.ends_in_hole(self._seconds(), self.fps):
            raise FormatError(
                f"{self._name} is cut off or damaged: nothing can be read after {progress} frames"
            )
        if given == 0:
            raise FormatError(f"cannot read {self._name}: it has no frames that can be decoded")
        if lost := decoding.numbering.lost_at_end():
            self.bad_frames += len(lost)
            self._warn_of(lost, spreads=False)


def _open_input(name: str, **settings: Any) -> av.container.InputContainer:
    # Before version 19, PyAV must be told to accept a title that is not UTF-8.
    if int(av.__version__.split(".")[0]) < 19:
        settings["metadata_errors"] = "replace"
    container: av.container.InputContainer = av.open(name, **settings)
    return container
