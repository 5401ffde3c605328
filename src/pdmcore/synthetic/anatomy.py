"""The outline of an articulated hand, seen from the back.

Lengths are in palm widths. The wrist's centre is the origin, the fingers point up (towards
negative y) and the thumb is on the left, which makes this a right hand.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import Akima1DInterpolator

from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour

N_POINTS = 56
CONTOUR = Contour(range(N_POINTS), closed=False)
TIPS = (6, 17, 27, 37, 47)
VALLEYS = (11, 22, 32, 42)
CENTRE = np.array([-0.2, -1.1])  # the middle of the average hand's box
HEIGHT = 2.25  # from the wrist to the middle finger's tip

# An average hand, thumb first, set by eye. Angles are degrees clockwise from straight up.
_ROOTS = np.array([[-0.56, -0.6], [-0.375, -1.2], [-0.118, -1.27], [0.135, -1.22], [0.375, -1.08]])
_LENGTHS = np.array([0.62, 0.88, 0.98, 0.91, 0.72])
_RADII = np.array([0.135, 0.112, 0.112, 0.105, 0.097])
_CLOSED_ANGLES = np.array([-40.0, -9.0, 0.0, 8.0, 19.0])
_SPREAD_ANGLES = np.array([-62.0, -19.0, -1.0, 15.0, 36.0])
_ANGLE_PLAY = np.array([6.0, 2.0, 2.0, 2.0, 3.0])
_FOLDED_AWAY = np.array([0.4, 0.72, 0.75, 0.73, 0.68])  # of the length, when fully folded
_STATIONS = np.array([0.2, 0.48, 0.75, 1.0])  # along a digit, up to the centre of its round end
_TAPER = np.array([0.98, 0.97, 0.88, 0.8])
_FOREARM_LENGTH = 12.0  # far enough to leave any frame in which the hand is of use


@dataclass(frozen=True)
class Build:
    """What stays the same for one person: factors near 1 on the average hand's measures."""

    lengths: Array
    thickness: float
    palm_width: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Build":
        """Draws one person."""
        lengths = rng.uniform(0.93, 1.07) * rng.uniform(0.97, 1.03, 5)
        return cls(lengths, rng.uniform(0.92, 1.04), rng.uniform(0.96, 1.08))


@dataclass(frozen=True)
class Posture:
    """The joints: `spread` in 0..1, and for each digit `sway` and `bend` in -1..1.

    `fold`, in 0..1 for each digit, curls it away from the viewer until little of it shows.
    """

    spread: float
    sway: Array
    bend: Array
    fold: Array | float = 0.0


@dataclass(frozen=True)
class Figure:
    """A posed hand: landmarks (56, 2), the closed outline through them, forearm included,
    and each digit's centre line (5, 5, 2) from its root, with its radii (5, 4)."""

    points: Array
    outline: Array
    bones: Array
    radii: Array


def figure(build: Build, posture: Posture) -> Figure:
    """Poses a hand."""
    widen = np.array([build.palm_width, 1.0])
    roots = _ROOTS * widen
    angles = _CLOSED_ANGLES + posture.spread * (_SPREAD_ANGLES - _CLOSED_ANGLES)
    angles = angles + posture.sway * _ANGLE_PLAY
    # A finger bends away from the viewer and so looks shorter; the thumb bends in the plane.
    lengths = _LENGTHS * build.lengths * (0.96 - 0.05 * posture.bend)
    lengths = lengths * (1 - _FOLDED_AWAY * posture.fold)
    curl = np.array([16.0, 2.0, 1.0, -1.0, -2.0]) * posture.bend
    headings = np.radians(angles[:, None] + curl[:, None] * _STATIONS**2)
    along = np.stack([np.sin(headings), -np.cos(headings)], axis=-1)
    across = along[..., ::-1] * (-1, 1)
    radii = _RADII[:, None] * build.thickness * _TAPER
    steps = np.diff(_STATIONS * (lengths - radii[:, -1])[:, None], prepend=0.0)
    centres = roots[:, None] + np.cumsum(steps[..., None] * along, axis=1)
    left, right = centres - radii[..., None] * across, centres + radii[..., None] * across

    knots: list[Array] = []
    landmarks: list[int] = []

    def add(points: Array, marked: tuple[int, ...]) -> None:
        landmarks.extend(len(knots) + index for index in marked)
        knots.extend(points)

    add(np.array([[-0.36, 0.6], [-0.33, 0.25], [-0.34, 0.0], [-0.44, -0.21]]) * widen, (2, 3))
    arc = np.radians(np.linspace(-60, 60, 5))[:, None]
    for digit in range(5):
        add(left[digit], (0, 1, 2))
        end = np.sin(arc) * across[digit, -1] + np.cos(arc) * along[digit, -1]
        add(centres[digit, -1] + radii[digit, -1] * end, (0, 2, 4))
        add(right[digit, ::-1], (1, 2, 3))
        if digit == 0:
            web = np.array([[-0.535, -0.79], [-0.485, -0.88], [-0.482, -1.06]]) * widen
            add(web + np.array([[0.0, 0.04 * posture.spread], [0, 0], [0, 0]]), (0, 2))
        elif digit < 4:
            near = right[digit, 0] - 0.8 * steps[digit, 0] * along[digit, 0]
            far = left[digit + 1, 0] - 0.8 * steps[digit + 1, 0] * along[digit + 1, 0]
            add(np.array([(near + far) / 2]), (0,))
    edge = [[0.475, -0.92], [0.48, -0.6], [0.42, -0.28], [0.335, 0.0], [0.33, 0.25], [0.36, 0.6]]
    add(np.array(edge) * widen, (0, 1, 2, 3))

    path = np.array(knots)
    travelled = np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    samples = np.interp(np.arange(6 * len(path) - 5) / 6, np.arange(len(path)), travelled)
    curve = Akima1DInterpolator(travelled, path, method="makima", extrapolate=True)(samples)
    arm = np.array([[0.47, 2.0], [0.5, _FOREARM_LENGTH], [-0.5, _FOREARM_LENGTH], [-0.47, 2.0]])
    bones = np.concatenate([roots[:, None], centres], axis=1)
    return Figure(path[landmarks], np.vstack([curve, arm * widen]), bones, radii)
