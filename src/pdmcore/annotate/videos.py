"""A video's frames as picture files, so that they can be opened in any order."""

import hashlib
import json
import math
from pathlib import Path

from pdmcore._base.arrays import Array
from pdmcore._base.files import write_file
from pdmcore._base.opencv import cv2
from pdmcore._base.progress import progress_bar
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.video import read_frames

CACHE = ".cache"
"""The folder, within the output, of what can be made again."""

_KEPT = "frames"  # likewise, of the frames that labels refer to
_MOST_FRAMES = 600  # that are offered, evenly spread; playing a video reaches the others
_JPEG_QUALITY = 97
_HASHED_BYTES = 1 << 20  # with the file's size, these tell videos apart


class Video:
    """One video. Making one decodes it, unless the output folder has its frames already.

    Attributes:
        length: one more than the number of its last frame.
    """

    def __init__(self, path: Path, folder: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            mark = hashlib.sha256(b"%d:%s" % (path.stat().st_size, file.read(_HASHED_BYTES)))
        # Two videos may have one name, and one video may be moved.
        self._prefix = f"{path.stem}_{mark.hexdigest()[:6]}_".replace("\\", "_")
        self._kept = folder / _KEPT
        self._cache = folder / CACHE / self._prefix
        summary = self._cache / "video.json"
        if not summary.exists():
            write_file(summary, json.dumps(self._decode()).encode())
        facts = json.loads(summary.read_bytes())
        self.length: int = facts["length"]
        self.fps: float = facts["fps"]

    def frames(self) -> list[int]:
        """The numbers of the frames that have files."""
        files = [*self._cache.glob("*.jpg"), *self._kept.glob("*.jpg")]
        ends = (file.stem.removeprefix(self._prefix) for file in files)
        return sorted({int(end) for end in ends if end.isdecimal()})

    def key(self, frame: int) -> str:
        """How labels refer to a frame."""
        return f"{_KEPT}/{self._name(frame)}"

    def file(self, frame: int) -> Path:
        """Where a frame's picture is."""
        kept = self._kept / self._name(frame)
        return kept if kept.exists() else self._cache / self._name(frame)

    def add(self, frame: int, jpeg: bytes) -> None:
        """Gives a frame a file."""
        write_file(self._cache / self._name(frame), jpeg)

    def keep(self, frame: int) -> None:
        """Puts a frame where its key says, before labels refer to it."""
        kept = self._kept / self._name(frame)
        if not kept.exists():
            write_file(kept, self.file(frame).read_bytes())

    def _name(self, frame: int) -> str:
        return f"{self._prefix}{frame:06d}.jpg"

    def _decode(self) -> dict[str, float]:
        length = 0
        with read_frames(self.path.absolute()) as frames:
            stride = math.ceil((frames.count or 1) / _MOST_FRAMES)
            try:
                for frame in progress_bar(frames, f"reading {self.path.name}", total=frames.count):
                    if frame.index % stride == 0:
                        self.add(frame.index, as_jpeg(frame.image))
                    length = frame.index + 1
            except FormatError as error:
                if length == 0:
                    raise
                warn(str(error))
            return {"length": length, "fps": frames.fps}


def as_jpeg(image: Array) -> bytes:
    """A picture with little loss, and quickly."""
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].tobytes()
