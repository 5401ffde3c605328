"""A video's frames as picture files, so that they can be opened in any order."""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from pdmcore._base.arrays import Array
from pdmcore._base.files import write_file
from pdmcore._base.opencv import cv2
from pdmcore._base.progress import progress_bar
from pdmcore._base.warnings import warn
from pdmcore.errors import FileError, FormatError
from pdmcore.video import read_frames
from pdmcore.video.recording import Recording

CACHE = ".cache"
"""The folder, within the output, of what can be made again."""
KEPT = "frames"
"""The folder, within the output, of the frames that labels refer to."""

_MOST_FRAMES = 600  # that are offered, evenly spread; playing a video reaches the others
_JPEG_QUALITY = 97
_PIECES = 256  # of a video's file, evenly spread, that go into its digest with its size
_PIECE_BYTES = 1 << 16
_FIRST_FORMAT_BYTES = 1 << 20  # of a video's start, by which a version 1 store identifies it


def digest_of_video(path: Path) -> str:
    """It stays the same when the file is renamed or copied."""
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            digest = hashlib.sha256(b"%d:" % size)
            for start in range(0, size, max(_PIECE_BYTES, size // _PIECES)):
                file.seek(start)
                digest.update(file.read(_PIECE_BYTES))
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from error
    return digest.hexdigest()


def first_prefix(path: Path, digest: str, keys: Iterable[str]) -> str:
    """What the frames' names begin with: as in `keys` from a version 1 store, or else anew."""
    with path.open("rb") as file:
        start = b"%d:%s" % (path.stat().st_size, file.read(_FIRST_FORMAT_BYTES))
    pattern = re.compile(rf"(?s){KEPT}/(.*_{hashlib.sha256(start).hexdigest()[:6]}_)\d+\.jpg")
    earlier = Counter(match[1] for match in map(pattern.fullmatch, keys) if match)
    stem = path.stem.replace("\\", "_")
    return max(
        earlier, key=lambda one: (one[:-8] == stem, earlier[one]), default=f"{stem}_{digest[:6]}_"
    )


class Video:
    """One video. Making one decodes it, unless the output folder has its frames already.

    Attributes:
        times: of every frame, in seconds.
        offered: the frames that are evenly spread over it.
    """

    def __init__(
        self,
        path: Path,
        folder: Path,
        digest: str,
        prefix: str,
        levels: Sequence[float] | None = None,
    ) -> None:
        self.path, self.digest, self.levels = path.absolute(), digest, levels
        self._prefix = prefix
        self._kept = folder / KEPT
        self._cache = folder / CACHE / "_".join([digest[:16], *map(str, levels or ())])
        summary = self._cache / "video.json"
        if not summary.exists():
            write_file(summary, json.dumps(self._decode()).encode())
        facts = json.loads(summary.read_bytes())
        self.times: list[float] = facts["times"]
        self.fps: float = facts["fps"]
        self.offered: list[int] = facts["offered"]
        self.recording = Recording(self.path, levels, is_intact=facts["is_sound"])

    @property
    def length(self) -> int:
        """One more than the number of its last frame."""
        return len(self.times)

    def key(self, frame: int) -> str:
        """How labels refer to a frame."""
        return f"{KEPT}/{self._name(frame)}"

    def frame_of(self, key: str) -> int | None:
        """The frame that has this key, if it is one of this video's."""
        number = key.removeprefix(f"{KEPT}/{self._prefix}").removesuffix(".jpg")
        return int(number) if number.isdecimal() else None

    def file(self, frame: int) -> Path:
        """Where a frame's picture is, once it has been offered or added."""
        kept = self._kept / self._name(frame)
        return kept if kept.exists() else self._cached(frame)

    def add(self, frame: int) -> Path:
        """Makes sure that a frame has a file, and gives that."""
        if not self.file(frame).exists():
            write_file(self._cached(frame), as_jpeg(self.recording.image(frame)))
        return self.file(frame)

    def keep(self, frame: int) -> None:
        """Puts a frame where its key says, before labels refer to it."""
        kept = self._kept / self._name(frame)
        if not kept.exists():
            write_file(kept, self.add(frame).read_bytes())

    def _name(self, frame: int) -> str:
        return f"{self._prefix}{frame:06d}.jpg"

    def _cached(self, frame: int) -> Path:
        return self._cache / f"{frame}.jpg"

    def _decode(self) -> dict[str, object]:
        times: list[float] = []
        offered: list[int] = []
        with read_frames(self.path, levels=self.levels) as frames:
            stride = math.ceil((frames.count or 1) / _MOST_FRAMES)
            try:
                for frame in progress_bar(frames, f"reading {self.path.name}", total=frames.count):
                    times += [frame.time] * (frame.index + 1 - len(times))
                    if frame.index >= _MOST_FRAMES * stride:  # It is longer than it says.
                        stride *= 2
                        for number in offered:
                            if number % stride:
                                self._cached(number).unlink()
                        offered = [number for number in offered if number % stride == 0]
                    if frame.index % stride == 0:
                        write_file(self._cached(frame.index), as_jpeg(frame.image))
                        offered.append(frame.index)
            except FormatError as error:
                if not times:
                    raise
                warn(str(error))
            is_intact = not frames.dropped
            return {"times": times, "fps": frames.fps, "offered": offered, "is_sound": is_intact}


def as_jpeg(image: Array) -> bytes:
    """A picture with little loss, and quickly."""
    return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].tobytes()
