"""Following objects through video."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from pdmcore import _core
from pdmcore.arguments import (
    Detector,
    Pins,
    as_box,
    as_frame,
    as_number,
    as_pins,
    as_start,
    check_count,
)
from pdmcore.arrays import Array, Box
from pdmcore.errors import InputError, InputTypeError
from pdmcore.fit import Fit
from pdmcore.model import Model


class Track:
    """One object in one frame.

    Attributes:
        id: the same for as long as the object is followed, and across short losses.
        fit: this frame's fit, not smoothed, with its pose, parameters and uncertainty.
    """

    __slots__ = ("fit", "id")

    def __init__(self, id: int, fit: Fit) -> None:
        self.id = id
        self.fit = fit

    @property
    def points(self) -> Array:
        """(points, 2) in pixels, smoothed."""
        return np.asarray(self.fit._extra_shapes()[0])

    @property
    def raw_points(self) -> Array:
        """(points, 2) in pixels, as fitted in this frame."""
        return self.fit.points

    @property
    def confidence(self) -> float:
        """The chance that this frame's fit is right, from 0 to 1."""
        return self.fit.confidence

    @property
    def status(self) -> str:
        """One of "ok", "deadline" (time ran out in this frame) and "lost" (a hidden track)."""
        return self.fit.status

    def __repr__(self) -> str:
        return f"<Track {self.id}: {self.status}, confidence {self.confidence:.2f}>"


class Tracker:
    """Finds objects, holds them from frame to frame, and finds them again when they are lost.

    A tracker serves one video and one thread at a time; the model may be shared.

    Args:
        max_objects: the most objects held at once. It searches only while it holds fewer.
        smoothing: 0 is off, and larger values trade lag for steadiness.
        rotate, min_size, detector: how objects are found, as in `Model.find`. Once held, an object
            is followed through any rotation.
        memory: how many seconds a lost object keeps its id.
        channels: "bgr" or "rgb", the order of the frames' colours.
    """

    def __init__(
        self,
        model: Model,
        *,
        max_objects: int = 1,
        smoothing: float = 1.0,
        rotate: bool = False,
        min_size: float | None = None,
        detector: Detector | None = None,
        memory: float = 3.0,
        channels: str = "bgr",
    ) -> None:
        if not isinstance(model, Model):
            raise InputTypeError(f"a tracker needs a trained model, not {type(model).__name__}")
        self.model = model
        self._room = self._most = check_count("max_objects", max_objects, 1, _core.MAX_OBJECTS)
        self._detector = detector
        self._channels = channels
        search = detector is None and model.has_detector
        self._blind = not search and detector is None
        self._core = _core.Tracker(
            model._core, self._most, smoothing, search, rotate, min_size, memory
        )

    def start(self, frame: Any, box: Box | None = None, *, start: Any = None) -> Track | None:
        """Begins a track from a box or from (points, 2). Gives None if there is no object there.

        If the tracker is full, the least confident track makes way.
        """
        if (box is None) == (start is None):
            raise InputError("give either box= or start=")
        pixels, rgb = as_frame(frame, self._channels)
        if start is None:
            packed = self._core.start(pixels, rgb, as_box(box), None)
        else:
            packed = self._core.start(pixels, rgb, None, as_start(start, self.model.n_points))
        self._blind = False
        return next(iter(self._unpack(packed)), None)

    def update(
        self,
        frame: Any,
        time: float | None = None,
        *,
        pinned: Pins | None = None,
        deadline: float | None = None,
    ) -> list[Track]:
        """Takes the next frame, and gives the objects held in it, in order of id.

        Args:
            time: the frame's timestamp in seconds; by default, frames come 30 to the second.
            pinned: point index -> (x, y), for the object that lies nearest to those places.
            deadline: seconds allowed, after which the best results so far are returned.
        """
        if self._blind:
            raise InputError("this model has no detector: call start() first, or pass detector=")
        pixels, rgb = as_frame(frame, self._channels)
        pins = as_pins(pinned, self.model.n_points) if pinned else ()
        boxes = (
            [as_box(box) for box in self._detector(pixels)] if self._detector and self._room else ()
        )
        time, deadline = as_number("time", time), as_number("deadline", deadline)
        tracks = self._unpack(self._core.update(pixels, rgb, time, pins, deadline, boxes))
        self._room = self._most - len(tracks)
        return tracks

    @property
    def hidden(self) -> list[Track]:
        """The tracks lost lately, whose ids are still kept, as they were last seen."""
        return self._unpack(self._core.hidden())

    def _unpack(self, packed: list[tuple[int, Array]]) -> list[Track]:
        model = self.model
        return [Track(id, Fit(values, model.n_points, model._n_modes)) for id, values in packed]


def smooth(points: Any, times: Iterable[float] | None = None, *, smoothing: float = 1.0) -> Array:
    """Smooths a recorded track, (frames, points, 2), forwards and backwards, so with no lag.

    `times` are the frames' timestamps in seconds; by default, frames come 30 to the second.
    """
    track = np.asarray(points, float)
    if track.ndim != 3 or track.shape[2] != 2:
        raise InputError(f"a track must have the shape (frames, points, 2), not {track.shape}")
    seconds = [frame / 30 for frame in range(len(track))] if times is None else list(times)
    if len(seconds) != len(track):
        raise InputError(f"there are {len(seconds)} times for {len(track)} frames")
    return _core.smooth(track, seconds, smoothing).astype(float)
