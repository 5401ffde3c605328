"""The pictures that were given. The page asks for them by number, and never by path."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pdmcore.annotate.store import Store
from pdmcore.annotate.videos import Video, digest_of_video, first_prefix
from pdmcore.data.placing import reference
from pdmcore.errors import FormatError, MissingFileError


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

    def __init__(
        self,
        photos: Iterable[Path],
        videos: Iterable[Path],
        store: Store,
        levels: Sequence[float] | None,
    ) -> None:
        self._home = store.folder.resolve()
        self.pictures: list[Photo | VideoFrame] = []
        self._numbers: dict[str, int] = {}
        for path in photos:
            self.add(self.photo(path))
        self.videos: list[Video] = []
        self._by_path: dict[Path, Video] = {}
        for path in videos:
            self._by_path[path.absolute()] = self._opened(path, store, levels)

    def __getitem__(self, number: int) -> Photo | VideoFrame:
        if not 0 <= number < len(self.pictures):
            raise MissingFileError(f"there is no picture {number}")
        return self.pictures[number]

    def photo(self, path: Path) -> Photo:
        return Photo(key=reference(path, self._home), path=path.absolute())

    def video(self, number: int) -> Video:
        if not 0 <= number < len(self.videos):
            raise MissingFileError(f"there is no video {number}")
        return self.videos[number]

    def video_at(self, path: Path) -> Video:
        """One of those that were given."""
        return self._by_path[path.absolute()]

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

    def _opened(self, path: Path, store: Store, levels: Sequence[float] | None) -> Video:
        """The video with these contents, whose frames keep the names that they were first given."""
        digest = digest_of_video(path)
        for video in self.videos:
            if video.digest == digest:
                return video
        prefixes = store.notes.get("videos", {})
        unclaimed = (key for key in store.works if not any(one in key for one in prefixes.values()))
        prefix = prefixes.get(digest) or first_prefix(path, digest, unclaimed)
        video = Video(path, self._home, digest, prefix, levels)
        store.note("videos", prefixes | {digest: prefix})
        self.videos.append(video)
        worked_on = (frame for frame in map(video.frame_of, store.works) if frame is not None)
        for frame in sorted({*video.offered, *worked_on}):
            with suppress(FormatError):
                video.add(frame)
                self.add(VideoFrame(video=video, frame=frame))
        return video
