"""The result of fitting a model."""

import math

from pdmcore.arrays import Array, Box
from pdmcore.shape.pose import Pose

_STATUSES = ("ok", "lost", "deadline")
_HEAD = 7  # status, confidence, and five numbers for the pose


class Fit:
    """Where a model's landmarks lie in an image, and how far to trust them."""

    __slots__ = ("_modes", "_points", "_values")

    def __init__(self, values: Array, points: int, modes: int) -> None:
        # The core hands over one array, and each field is cut from it when asked for.
        self._values = values
        self._points = points
        self._modes = modes

    @property
    def points(self) -> Array:
        """(points, 2): x and y in pixels. A finite best estimate, whatever the status."""
        return self._values[_HEAD : _HEAD + 2 * self._points].reshape(-1, 2)

    @property
    def uncertainty(self) -> Array:
        """(points,): the expected error of each point, in pixels."""
        return self._values[_HEAD + 2 * self._points : _HEAD + 3 * self._points]

    @property
    def parameters(self) -> Array:
        """(modes,): the shape model's parameters."""
        return self._values[_HEAD + 3 * self._points :][: self._modes]

    @property
    def pose(self) -> Pose:
        """The similarity that takes the shape model's instance into the image."""
        a, b, x, y, mirrored = self._values[2:_HEAD]
        return Pose.from_angle(math.hypot(a, b), math.atan2(b, a), (x, y), mirrored=bool(mirrored))

    @property
    def confidence(self) -> float:
        """The chance that the fit is right, from 0 to 1."""
        return float(self._values[1])

    @property
    def status(self) -> str:
        """One of "ok", "lost" (the confidence is under 0.15) and "deadline" (time ran out)."""
        return _STATUSES[int(self._values[0])]

    @property
    def box(self) -> Box:
        """(left, top, right, bottom) of the points."""
        (left, top), (right, bottom) = self.points.min(0).tolist(), self.points.max(0).tolist()
        return left, top, right, bottom

    @property
    def history(self) -> Array:
        """(shapes, points, 2): the start, then each iteration. Empty unless it was asked for."""
        return self._extra_shapes()

    def _extra_shapes(self) -> Array:
        return self._values[_HEAD + 3 * self._points + self._modes :].reshape(-1, self._points, 2)

    def __repr__(self) -> str:
        return f"<Fit: {self._points} points, {self.status}, confidence {self.confidence:.2f}>"
