"""The results of fitting a model."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from pdmcore import _core
from pdmcore._base.arrays import Array, Box
from pdmcore._base.boxes import bounding_box
from pdmcore.shape.pose import Pose

_STATUSES = ("ok", "lost", "deadline")

# The core packs a fit into one array, in this order: the status, the confidence, five numbers for
# the pose, the points, their uncertainty, their visibility, the parameters, the depth, the
# attributes, and the history.
_STATUS = 0
_CONFIDENCE = 1
_POSE = slice(2, _core.FIT_HEAD)
_POINTS_START = _core.FIT_HEAD


class FitLayout(NamedTuple):
    """What a model's fits hold."""

    n_points: int
    n_modes: int
    has_depth: bool = False
    attribute_names: tuple[str, ...] = ()


class Fit:
    """Where a model's landmarks lie in an image, and how far to trust them."""

    __slots__ = ("_layout", "_n_points", "_values")

    def __init__(self, values: Array, layout: FitLayout) -> None:
        # Each field is cut from the core's array only when it is asked for.
        self._values = values
        self._layout = layout
        self._n_points = layout.n_points

    @property
    def points(self) -> Array:
        """(points, 2): x and y in pixels. A finite best estimate, whatever the status."""
        return self._values[_POINTS_START : self._uncertainty_start].reshape(-1, 2)

    @property
    def uncertainty(self) -> Array:
        """(points,): the expected error of each point, in pixels."""
        return self._values[self._uncertainty_start : self._visibility_start]

    @property
    def visibility(self) -> Array:
        """(points,): the chance that each point is in view, from 0 to 1."""
        return self._values[self._visibility_start : self._parameters_start]

    @property
    def parameters(self) -> Array:
        """(modes,): the shape model's parameters. The points may lie a little off its instance."""
        return self._values[self._parameters_start : self._depth_start]

    @property
    def depth(self) -> Array | None:
        """(points,): in pixels behind their mean. None unless it was learned from 3-D labels."""
        if not self._layout.has_depth:
            return None
        return self._values[self._depth_start : self._attributes_start]

    @property
    def attributes(self) -> dict[str, float]:
        """The value of each attribute that the model learned. For labels of 0 and 1, a chance."""
        values = self._values[self._attributes_start : self._history_start]
        return dict(zip(self._layout.attribute_names, values.tolist(), strict=True))

    @property
    def pose(self) -> Pose:
        """The similarity that takes the shape model's instance into the image."""
        a, b, x, y, mirrored = self._values[_POSE]
        return Pose.from_angle(math.hypot(a, b), math.atan2(b, a), (x, y), mirrored=bool(mirrored))

    @property
    def confidence(self) -> float:
        """The chance that the fit is right, from 0 to 1."""
        return float(self._values[_CONFIDENCE])

    @property
    def status(self) -> str:
        """One of "ok", "lost" (an object is unlikely to be there) and "deadline" (time ran out)."""
        return _STATUSES[int(self._values[_STATUS])]

    @property
    def box(self) -> Box:
        """(left, top, right, bottom) of the points."""
        return bounding_box(self.points)

    @property
    def history(self) -> Array:
        """(shapes, points, 2): the start, then each iteration. Empty unless it was asked for."""
        return self._values[self._history_start :].reshape(-1, self._n_points, 2)

    @property
    def _uncertainty_start(self) -> int:
        return _POINTS_START + 2 * self._n_points

    @property
    def _visibility_start(self) -> int:
        return self._uncertainty_start + self._n_points

    @property
    def _parameters_start(self) -> int:
        return self._visibility_start + self._n_points

    @property
    def _depth_start(self) -> int:
        return self._parameters_start + self._layout.n_modes

    @property
    def _attributes_start(self) -> int:
        return self._depth_start + (self._n_points if self._layout.has_depth else 0)

    @property
    def _history_start(self) -> int:
        return self._attributes_start + len(self._layout.attribute_names)

    def __repr__(self) -> str:
        return f"<Fit: {self._n_points} points, {self.status}, confidence {self.confidence:.2f}>"


class Finds(list[Fit]):
    """The list that `Model.find` gives, best first.

    Attributes:
        truncated: whether `max_objects` or the deadline may have left objects out.
    """

    def __init__(self, fits: Iterable[Fit] = (), truncated: bool = False) -> None:
        super().__init__(fits)
        self.truncated = truncated
