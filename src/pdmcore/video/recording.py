"""Any frame of a recording, by its number."""

import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from pdmcore._base.arrays import Array
from pdmcore._base.pyav import av
from pdmcore.errors import FormatError
from pdmcore.video.container import ContainerReader
from pdmcore.video.frame import Frame, Reader
from pdmcore.video.reading import open_reader
from pdmcore.video.stills import Stills

# Frames that were decoded lately are kept in this many bytes, which makes going backwards cheap.
_KEPT_BYTES = 48 << 20
# Going backwards first decodes this many frames at once. Later blocks grow by this factor.
_FIRST_BLOCK = 4


class Recording:
    """A video file, a stack or a folder. It is quickest in order, and threads take turns.

    Args:
        is_intact: false if some frames are known to be damaged. Seeking would then miscount them,
            so the video is decoded from its start.
    """

    def __init__(
        self, path: Path, levels: Sequence[float] | None = None, *, is_intact: bool = True
    ) -> None:
        self._path, self._levels, self._is_intact = path, levels, is_intact
        self._lock = threading.Lock()
        self._following: Iterator[Frame] = iter(())
        self._position: int | None = None  # the last frame that `_following` gave
        self._kept: dict[int, Array] = {}
        self._room = 1  # how many frames fit in `_KEPT_BYTES`

    def image(self, index: int) -> Array:
        """The pixels that `read_frames` gives for this frame."""
        with self._lock:
            if index not in self._kept:
                self._decode_up_to(index)
            if index not in self._kept:
                raise FormatError(f"{self._path} has no frame {index} that can be read")
            return self._kept[index]

    def walk(self, first: int, step: int, stop: int) -> Iterator[tuple[int, Array]]:
        """The frames from `first`, on to `stop` or back to the start, up to any that is damaged."""
        block = _FIRST_BLOCK
        with suppress(FormatError):
            for index in range(first, stop if step > 0 else -1, step):
                if step < 0 and index not in self._kept and not isinstance(self._reader, Stills):
                    with suppress(FormatError):
                        self.image(max(0, index + 1 - min(block, self._room)))
                    block *= _FIRST_BLOCK
                yield index, self.image(index)

    @cached_property
    def _reader(self) -> Reader:
        return open_reader(self._path, levels=self._levels)

    @cached_property
    def _key_frames(self) -> list[int]:
        can_seek = self._is_intact and isinstance(self._reader, ContainerReader)
        return cast(ContainerReader, self._reader).key_frames() if can_seek else []

    def _decode_up_to(self, index: int) -> None:
        self._go_towards(index)
        self._position = None
        # Damage is named when a source is read through. Here it only leaves a frame out.
        with suppress(av.FFmpegError, FormatError):
            for frame in self._following:
                self._room = max(2, _KEPT_BYTES // frame.image.nbytes)
                self._kept.pop(frame.index, None)
                self._kept[frame.index] = frame.image
                while len(self._kept) > self._room:
                    del self._kept[next(iter(self._kept))]
                if frame.index >= index:
                    self._position = frame.index
                    return

    def _go_towards(self, index: int) -> None:
        """Goes on from the latest frame, unless that is past this one or a key frame is nearer."""
        reader, keys = self._reader, self._key_frames
        if isinstance(reader, Stills):
            self._following = reader.frames(index)
            return
        start = keys[bisect_right(keys, index) - 1] if keys else 0
        if self._position is not None and start - 1 <= self._position < index:
            return
        if keys:
            self._following = cast(ContainerReader, reader).frames_from(start)
        else:
            self._following = open_reader(self._path, levels=self._levels).frames()
