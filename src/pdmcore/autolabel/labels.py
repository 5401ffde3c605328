"""What a labeller returns, and what it can show of its work."""

from collections.abc import Sequence
from dataclasses import dataclass

from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour


@dataclass(frozen=True)
class Labels:
    """The automatic landmarks of one image, in pixels.

    Attributes:
        points: (n, 2) landmarks.
        contours: the curves that they form.
        keypoints: named places, such as "thumb_tip" or "mouth", each (x, y).
        outline: (m, 2), the densely traced edge of the hand, or of the jaw.
        mirror: the order of the points after a left-right flip; None for a hand.
    """

    points: Array
    contours: tuple[Contour, ...]
    keypoints: dict[str, tuple[float, float]]
    outline: Array
    mirror: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Stage:
    """One step of a labeller, which `draw_stages` draws.

    Attributes:
        title: the step's name.
        picture: a BGR image, or a map of any range.
        curves: lines to draw over the picture, each (m, 2).
        dots: points (n, 2) to draw over the picture.
    """

    title: str
    picture: Array
    curves: Sequence[Array] = ()
    dots: Array | None = None


def named(names: Sequence[str], points: Array) -> dict[str, tuple[float, float]]:
    """Pairs each name with a row of `points` (n, 2)."""
    return {name: (x, y) for name, (x, y) in zip(names, points.tolist(), strict=True)}
