"""Writing a video file."""

import math
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np

from pdmcore.arrays import PathLike
from pdmcore.errors import FileError, InputError
from pdmcore.files import whole_file
from pdmcore.images import as_pixels
from pdmcore.opencv import cv2
from pdmcore.video.backend import quiet_backend

_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".avi": "MJPG", ".mkv": "FFV1"}


class VideoWriter:
    """Writes .mp4 or .mov (MPEG-4), .avi (Motion JPEG) or .mkv (lossless), in a `with` block.

    The file appears when the block ends, unless it ends with an exception or had no frames. Odd
    sizes gain a row or a column, which the codecs need; later frames are scaled to the first's.
    """

    def __init__(self, path: PathLike, fps: float = 30.0) -> None:
        self.path, self.fps = Path(path), fps
        if self.path.suffix.lower() not in _CODECS:
            raise InputError(f"cannot write a video as {path}: use {', '.join(_CODECS)}")
        if not 0 < fps < math.inf:
            raise InputError(f"fps must be a positive number, not {fps}")
        self._open = ExitStack()
        self._writer: cv2.VideoWriter | None = None
        self._size = (0, 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._open.__exit__(kind, error, traceback)

    def write(self, image: Any) -> None:
        """Appends a grey, BGR or BGRA frame."""
        pixels = as_pixels(image)
        pixels = np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels[..., :3]
        height, width = pixels.shape[:2]
        if height % 2 or width % 2:
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), "edge")
        size = (pixels.shape[1], pixels.shape[0])
        writer = self._writer or self._start(size)
        pixels = np.ascontiguousarray(pixels)
        writer.write(pixels if size == self._size else cv2.resize(pixels, self._size))

    def _start(self, size: tuple[int, int]) -> "cv2.VideoWriter":
        draft = self._open.enter_context(whole_file(self.path))
        draft.touch()  # so that a folder which cannot be written gives its own reason
        codec = cv2.VideoWriter.fourcc(*_CODECS[self.path.suffix.lower()])
        with quiet_backend():
            # MPEG-4 takes no time base finer than 1/65535, which 120000/1001 frames a second needs.
            rate = round(self.fps, 2 if self.fps < 600 else 0) or self.fps
            writer = cv2.VideoWriter(str(draft.absolute()), cv2.CAP_FFMPEG, codec, rate, size)
        if not writer.isOpened():
            raise FileError(
                f"cannot write {self.path}: OpenCV cannot encode {size[0]}×{size[1]} so"
            )
        self._open.callback(writer.release)
        self._writer, self._size = writer, size
        return writer
