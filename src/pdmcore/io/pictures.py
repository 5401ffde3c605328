"""Pictures that have no file of their own: those within labels, and the frames of a video."""

import io
import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

from pdmcore._base.arrays import Array
from pdmcore._base.files import existing
from pdmcore.errors import FormatError
from pdmcore.images import as_pixels
from pdmcore.images.levels import Levels

if TYPE_CHECKING:
    from pdmcore.video.recording import Recording

_OPEN_RECORDINGS = 4  # videos that stay open, so that reading the next frame needs no seek
_VIDEO_FOLDERS = ("", "videos", "..", "../videos")  # as seen from the labels


class StoredPicture(ABC):
    """A picture that has no image file of its own, and is decoded on use."""

    @abstractmethod
    def pixels(self, levels: Levels | None = None) -> Array:
        """The picture as uint8, grey or BGR."""


@dataclass(frozen=True)
class EmbeddedImage(StoredPicture):
    """The contents of an image file that a label file holds."""

    contents: bytes = field(repr=False)
    where: str

    def pixels(self, levels: Levels | None = None) -> Array:
        from PIL import Image

        try:
            with Image.open(io.BytesIO(self.contents)) as picture:
                return as_pixels(picture, levels=levels and levels[:2])
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise FormatError(f"{self.where}: the image within it cannot be read") from error


@dataclass(frozen=True)
class VideoFrame(StoredPicture):
    """One frame of a video file or a stack."""

    path: Path
    index: int

    def pixels(self, levels: Levels | None = None) -> Array:
        version = existing(self.path).stat().st_mtime_ns, os.getpid()
        return _recording(self.path, levels, version).image(self.index)


@lru_cache(_OPEN_RECORDINGS)
def _recording(path: Path, levels: Levels | None, version: object) -> "Recording":
    """`version` keeps a changed file, or a forked process, from using an earlier decoder."""
    from pdmcore.video.recording import Recording

    return Recording(path, levels and levels[:2])


def frame_name(video: str, index: int) -> str:
    """What a frame is called, such as clip_000012."""
    return f"{PureWindowsPath(video).stem}_{index:06}"


def find_video(stated: str, labels: Path, folder: Path | None) -> Path | None:
    """A video where the labels say, or else by its name near them or in the user's `folder`."""
    parts = PureWindowsPath(stated).parts
    homes = [folder] if folder else [labels.parent / name for name in _VIDEO_FOLDERS]
    places = [] if folder else [labels.parent / stated]
    places += [home.joinpath(*parts[start:]) for start in range(len(parts)) for home in homes]
    return next((place.absolute() for place in places if os.path.isfile(place)), None)  # noqa: PTH113
