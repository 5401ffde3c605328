"""A frame, and what every kind of source offers."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from dataclasses import dataclass
from typing import TypeAlias

from pdmcore._base.arrays import Array
from pdmcore.images.levels import Levels

# The frame rate of a source that states none, such as a folder.
DEFAULT_FPS = 30.0
# How many frames, from all through a deep recording, set its black and white.
RANGE_FRAMES = 8


@dataclass(frozen=True)
class Frame:
    """One picture of a source, as `read_frames` gives it.

    Attributes:
        image: uint8 BGR (H, W, 3), or grey (H, W) from a folder of grey images. It is turned and
            flipped as a player shows it. Pixels that are not square stay as they are stored.
        index: Its number from 0. Frames that were damaged, or that a live source dropped, leave
            gaps in the numbers.
        time: Seconds from the first frame.
        decoding: The seconds that were spent on decoding it.
        duration: The seconds for which it is shown, or None if the source does not say.
    """

    image: Array
    index: int
    time: float
    decoding: float = 0.0
    duration: float | None = None


Frames: TypeAlias = Generator[Frame, None, None]


class Reader(ABC):
    """One open file, folder, camera or stream."""

    fps: float = DEFAULT_FPS
    peak_fps: float | None = None  # of a source whose rate varies
    count: int | None = None  # of its frames, which some files give only roughly
    bad_frames: int = 0  # passed over so far
    levels: Levels | None = None  # of deep frames, if the user has given them
    is_for_model: bool = False  # Only a model will read the images, so each may be a `Yuv`.

    @abstractmethod
    def frames(self) -> Frames:
        """Yields each frame once."""

    @abstractmethod
    def close(self) -> None:
        """Lets go of the source."""
