"""Which landmarks form a curve."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, init=False)
class Contour:
    """The indices of the landmarks along one curve, in order; `closed` joins its two ends."""

    points: tuple[int, ...]
    closed: bool

    def __init__(self, points: Iterable[int], closed: bool = False) -> None:
        object.__setattr__(self, "points", tuple(int(point) for point in points))
        object.__setattr__(self, "closed", bool(closed))
