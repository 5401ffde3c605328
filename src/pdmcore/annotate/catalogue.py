"""The pictures that were given. The page asks for them by number, and never by path."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pdmcore.annotate.videos import Video
from pdmcore.data.placing import reference
from pdmcore.errors import MissingFileError


@dataclass(frozen=True, kw_only=True)
class Photo:
    key: str  # how labels refer to it: its path from the output folder
    path: Path

    @property
    def name(self) -> str:
        return self.path.name


@dataclass(frozen=True, kw_only=True)
class VideoFrame:
    video: Video
    frame: int

    @property
    def key(self) -> str:
        return self.video.key(self.frame)

    @property
    def path(self) -> Path:
        return self.video.file(self.frame)

    @property
    def name(self) -> str:
        return f"{self.video.path.name}, frame {self.frame}"


class Catalogue:
    """Photos, then frames. A picture's number is its place in `pictures`, which only grows."""

    def __init__(self, photos: Iterable[Path], videos: Iterable[Path], folder: Path) -> None:
        home = folder.resolve()
        self.pictures: list[Photo | VideoFrame] = []
        self._numbers: dict[str, int] = {}
        for path in photos:
            self.add(Photo(key=reference(path, home), path=path.absolute()))
        self.videos = [Video(path, home) for path in dict.fromkeys(videos)]
        for video in self.videos:
            for frame in video.frames():
                self.add(VideoFrame(video=video, frame=frame))

    def __getitem__(self, number: int) -> Photo | VideoFrame:
        if not 0 <= number < len(self.pictures):
            raise MissingFileError(f"there is no picture {number}")
        return self.pictures[number]

    def video(self, number: int) -> Video:
        if not 0 <= number < len(self.videos):
            raise MissingFileError(f"there is no video {number}")
        return self.videos[number]

    def add(self, picture: Photo | VideoFrame) -> int:
        """The picture's number, which is new unless the picture was there already."""
        if picture.key not in self._numbers:
            self._numbers[picture.key] = len(self.pictures)
            self.pictures.append(picture)
        return self._numbers[picture.key]

    def in_turn(self) -> list[int]:
        """The numbers in the order of showing: a frame that was added late is among its own."""

        def place(number: int) -> tuple[int, int]:
            picture = self.pictures[number]
            if isinstance(picture, Photo):
                return -1, number
            return self.videos.index(picture.video), picture.frame

        return sorted(range(len(self.pictures)), key=place)
