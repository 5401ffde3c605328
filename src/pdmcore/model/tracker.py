"""Following objects through video."""

import statistics
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdmcore import _core
from pdmcore._base.arrays import Array, Box, CoreImage, ImageLike
from pdmcore._base.checks import as_number, check_choice, check_count
from pdmcore._base.warnings import warn
from pdmcore.errors import InputError, InputTypeError
from pdmcore.images import Yuv, as_pixels
from pdmcore.images.depth import is_read_in_place
from pdmcore.images.levels import SteadyRange
from pdmcore.model.arguments import (
    Detector,
    Pins,
    as_box,
    as_flag,
    as_list,
    as_pins,
    as_start,
    deep_frame,
    detected_boxes,
)
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model

# Frames that have no timestamps are taken to come this many to the second.
_DEFAULT_FPS = 30
# Times are plainly milliseconds if the first few lie as far apart as frames of 14 to 125 a second
# would, unless that is one of the round numbers of seconds which a time-lapse has.
_TIMES_CHECKED = 5
_MILLISECONDS_APART = (8, 70)
_TIME_LAPSES = (10, 15, 20, 30, 45, 60)


class Track:
    """One object in one frame.

    Attributes:
        id: the same for as long as the object is followed, and across short losses. It never
            passes to another object.
        fit: this frame's fit, not smoothed, with its pose, parameters and uncertainty.
    """

    __slots__ = ("_smoothed", "fit", "id")

    def __init__(self, id: int, fit: Fit, smoothed: Array) -> None:
        self.id = id
        self.fit = fit
        self._smoothed = smoothed

    @property
    def points(self) -> Array:
        """(points, 2) in pixels, smoothed."""
        return self._smoothed.reshape(-1, 2)

    @property
    def raw_points(self) -> Array:
        """(points, 2) in pixels, as fitted in this frame."""
        return self.fit.points

    @property
    def confidence(self) -> float:
        """The chance that this frame's fit is right, from 0 to 1."""
        return self.fit.confidence

    @property
    def visibility(self) -> Array:
        """(points,): the chance that each point is in view in this frame, from 0 to 1."""
        return self.fit.visibility

    @property
    def depth(self) -> Array | None:
        """(points,): this frame's `Fit.depth`, not smoothed."""
        return self.fit.depth

    @property
    def attributes(self) -> dict[str, float]:
        """This frame's `Fit.attributes`, not smoothed."""
        return self.fit.attributes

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
        max_objects: the most objects held at once; by default 1. It searches while it holds fewer,
            and now and then while one of them is doubtful.
        objects: says instead that exactly so many are there. The best so many are always given,
            however doubtful, and they keep their ids for the whole video.
        smoothing: 0 is off, and larger values trade lag for steadiness.
        rotate, min_size, min_confidence, detector: how objects are found, as in `Model.find`. Once
            held, an object is followed through any rotation.
        memory: how many seconds a lost object keeps its id.
        channels: "bgr" or "rgb", the order of the frames' colours.
    """

    def __init__(
        self,
        model: Model,
        *,
        max_objects: int | None = None,
        objects: int | None = None,
        smoothing: float = 1.0,
        rotate: bool = False,
        min_size: float | None = None,
        min_confidence: float | None = None,
        detector: Detector | None = None,
        memory: float = 3.0,
        channels: str = "bgr",
    ) -> None:
        if not isinstance(model, Model):
            raise InputTypeError(f"a tracker needs a trained model, not {type(model).__name__}")
        if detector is not None and not callable(detector):
            raise InputTypeError(f"detector must be a function, not {detector!r}")
        check_choice("channels", channels, ("bgr", "rgb"))
        if objects is not None and max_objects is not None:
            raise InputError("give either objects= or max_objects=, not both")
        name, count = ("max_objects", max_objects) if objects is None else ("objects", objects)
        self.model = model
        self._detector = detector
        self._rgb = channels == "rgb"
        self._range = SteadyRange()
        self._first_times: list[Any] = []
        self._needs_start = detector is None and not model.has_detector
        self._core = _core.Tracker(
            model._core,
            max_objects=check_count(name, 1 if count is None else count, 1, _core.MAX_OBJECTS),
            exact=objects is not None,
            smoothing=_as_amount("smoothing", smoothing),
            search=detector is None and model.has_detector,
            rotate=as_flag("rotate", rotate),
            min_size=as_number("min_size", min_size),
            memory=_as_amount("memory", memory),
            min_confidence=as_number("min_confidence", min_confidence),
        )

    def start(
        self,
        frame: ImageLike,
        box: Box | None = None,
        *,
        start: ArrayLike | None = None,
        deadline: float | None = None,
    ) -> Track | None:
        """Begins a track from a box or from (points, 2). Gives None if there is no object there.

        If the tracker is full, the least confident track makes way. If the `deadline`, in seconds,
        comes before the fit is judged, the track has that status, and later frames judge it.
        """
        if (box is None) == (start is None):
            raise InputError("give either box= or start=")
        pixels, rgb = self._pixels(frame)
        sides = None if box is None else as_box(box)
        points = None if start is None else as_start(start, self.model.n_points)
        packed = self._core.start(pixels, rgb, sides, points, as_number("deadline", deadline))
        self._needs_start = False
        return next(iter(self._unpack(packed)), None)

    def update(
        self,
        frame: ImageLike,
        time: float | None = None,
        *,
        pinned: Pins | None = None,
        deadline: float | None = None,
        whole_search: bool = False,
    ) -> list[Track]:
        """Takes the next frame, and gives the objects held in it, in order of id.

        Args:
            time: the frame's timestamp in seconds; by default, frames come 30 to the second.
            pinned: point index -> (x, y), for the object that lies nearest to those places.
            deadline: seconds allowed, after which the best results so far are returned. A search
                goes on in the next frame from where it stopped.
            whole_search: if objects are wanted, search all of this frame, and not just a share
                that keeps it under about a millisecond. For recordings and stills.
        """
        if self._needs_start:
            raise InputError("this model has no detector: call start() first, or pass detector=")
        pixels, rgb = self._pixels(frame)
        pins = () if pinned is None else as_pins(pinned, self.model.n_points)
        # The usual frame has none of these options, and skips the cost of checking them.
        if time is not None:
            time = as_number("time", time)
            if len(self._first_times) < _TIMES_CHECKED:
                self._check_unit(time)
        if deadline is not None:
            deadline = as_number("deadline", deadline)
        if whole_search is not False:
            whole_search = as_flag("whole_search", whole_search)
        boxes = []
        if self._detector is not None and self._core.wants_candidates():
            boxes = detected_boxes(self._detector, pixels)
        packed = self._core.update(pixels, rgb, time, pins, deadline, boxes, whole_search)
        return self._unpack(packed)

    @property
    def hidden(self) -> list[Track]:
        """The tracks lost lately, whose ids are still kept, as they were last seen."""
        return self._unpack(self._core.hidden())

    @property
    def searching(self) -> bool:
        """Whether a search is still under way, so that an object may be in view and not yet found.

        It is false after a frame that ends a pass over the whole picture, and while no object is
        wanted.
        """
        return self._core.searching()

    def _check_unit(self, time: float | None) -> None:
        self._first_times.append(time)
        if len(self._first_times) < _TIMES_CHECKED:
            return
        step, (least, most) = statistics.median(np.diff(self._first_times)), _MILLISECONDS_APART
        if least <= step <= most and not np.isclose(step, _TIME_LAPSES, rtol=0.005).any():
            warn(
                f"the frames' times are {step:.3g} apart, as milliseconds would be: time= is in "
                "seconds, and smoothing and ids depend on it"
            )

    def _pixels(self, frame: ImageLike) -> tuple[CoreImage, bool]:
        """A frame as the core reads it, and whether red comes first."""
        if not isinstance(frame, np.ndarray):
            return frame if isinstance(frame, Yuv) else as_pixels(frame, steady=self._range), False
        if frame.dtype.char == "B" and frame.ndim > 1:
            return frame, self._rgb  # The core checks its shape.
        if is_read_in_place(frame):
            return deep_frame(frame, self._range.levels_for(frame)), self._rgb
        return as_pixels(frame, steady=self._range), self._rgb

    def _unpack(self, packed: list[tuple[int, Array]]) -> list[Track]:
        # The smoothed points follow the fit in the core's array.
        split = -2 * self.model.n_points
        return [
            Track(id, Fit(values[:split], self.model._layout), values[split:])
            for id, values in packed
        ]


def smooth(
    points: ArrayLike, times: Iterable[float] | None = None, *, smoothing: float = 1.0
) -> Array:
    """Smooths a recorded track, (frames, points, 2), forwards and backwards, so with no lag.

    `times` are the frames' timestamps in seconds; by default, frames come 30 to the second.
    """
    try:
        track = np.asarray(points, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a track must be (frames, points, 2) numbers: {error}") from error
    if track.ndim != 3 or track.shape[2] != 2:
        raise InputError(f"a track must have the shape (frames, points, 2), not {track.shape}")
    if times is None:
        times = np.arange(len(track)) / _DEFAULT_FPS
    seconds = [_as_amount("each time", time) for time in as_list("times", times)]
    if len(seconds) != len(track):
        raise InputError(f"there are {len(seconds)} times for {len(track)} frames")
    return _core.smooth(track, seconds, _as_amount("smoothing", smoothing)).astype(float)


def _as_amount(name: str, value: object) -> float:
    """A number, for an argument that cannot be None."""
    number = as_number(name, value)
    if number is None:
        raise InputError(f"{name} must be a number, not None")
    return number
