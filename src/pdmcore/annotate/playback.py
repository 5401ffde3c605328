"""Playing a video with a model's tracks on it."""

import base64
from contextlib import suppress

from pdmcore.annotate.records import Json
from pdmcore.annotate.videos import Video, as_jpeg
from pdmcore.errors import FormatError, MissingFileError
from pdmcore.model.model import Model
from pdmcore.model.tracker import Tracker
from pdmcore.video import read_frames

_KEPT_FRAMES = 150  # so that the user can step back to one that has just gone by


class Playback:
    """One pass through a video, forwards. One thread at a time."""

    def __init__(self, video: Video, model: Model, max_objects: int) -> None:
        self.video = video
        self.model = model
        self._frames = read_frames(video.path.absolute())
        self._tracker = Tracker(model, max_objects=max_objects)
        self._played: dict[int, tuple[bytes, list[Json]]] = {}
        self._next = 0

    def close(self) -> None:
        self._frames.close()

    def can_reach(self, number: int) -> bool:
        return number >= self._next or number in self._played

    def show(self, number: int) -> Json | None:
        """This frame, or the next that can be decoded, with its tracks. None after the last."""
        if number not in self._played:
            found = self._advance(number)
            if found is None:
                return None
            number = found
        jpeg, tracks = self._played[number]
        return {"frame": number, "jpeg": base64.b64encode(jpeg).decode(), "tracks": tracks}

    def jpeg(self, number: int) -> bytes:
        """The picture of a frame that was shown lately."""
        if number not in self._played:
            raise MissingFileError(f"frame {number} has not just been played")
        return self._played[number][0]

    def _advance(self, number: int) -> int | None:
        # A video that is cut off was named when it was first read. Here it just ends.
        with suppress(FormatError):
            for frame in self._frames:
                self._next = frame.index + 1
                if frame.index < number:
                    continue
                tracks = self._tracker.update(frame.image, frame.time, whole_search=True)
                shapes = [
                    {"points": track.points.tolist(), "doubt": track.fit.uncertainty.tolist()}
                    for track in tracks
                ]
                self._played[frame.index] = as_jpeg(frame.image), shapes
                if len(self._played) > _KEPT_FRAMES:
                    del self._played[next(iter(self._played))]
                return frame.index
        return None
