"""Which landmarks form a curve."""

from collections.abc import Iterable
from dataclasses import dataclass

from pdmcore.errors import InputTypeError


@dataclass(frozen=True, init=False)
class Contour:
    """The landmarks that lie along one curve, such as `Contour(range(36, 42), closed=True)`.

    Args:
        points: Their indices from 0, in order along the curve. They are kept as a tuple.
        closed: Whether the last point joins the first.
    """

    points: tuple[int, ...]
    closed: bool

    def __init__(self, points: Iterable[int], closed: bool = False) -> None:
        try:
            indices = tuple(int(point) for point in points)
        except (TypeError, ValueError) as error:
            raise InputTypeError(f"a contour takes the indices of its points: {error}") from error
        object.__setattr__(self, "points", indices)
        object.__setattr__(self, "closed", bool(closed))

    @property
    def path(self) -> tuple[int, ...]:
        """The points in drawing order, in which a closed curve ends where it began."""
        return self.points + self.points[:1] if self.closed else self.points
