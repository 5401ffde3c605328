"""Pictures, sets and clips of rendered hands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array, Box
from pdmcore._base.boxes import bounding_box
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.synthetic.anatomy import CENTRE, CONTOUR, HEIGHT, Build, Figure, Posture, figure
from pdmcore.synthetic.backdrop import DEFAULT_SIZE, add_noise, clutter
from pdmcore.synthetic.painting import Appearance, paint

_MAX_TILT = 25.0  # degrees
_SCALES = (0.56, 0.7)  # the hand's length over the picture's shorter side


@dataclass(frozen=True)
class Scene:
    """One rendered picture of a hand.

    Attributes:
        image: (height, width, 3) BGR uint8.
        points: (56, 2) in pixels, along the outline from the thumb's side of the wrist.
    """

    image: Array
    points: Array

    @property
    def box(self) -> Box:
        """The landmarks' bounding box: (left, top, right, bottom)."""
        return bounding_box(self.points)


def hand(
    seed: int = 0,
    *,
    size: tuple[int, int] = DEFAULT_SIZE,
    rotation: float | None = None,
    scale: float | None = None,
    position: tuple[float, float] | None = None,
    tone: float | None = None,
    spread: float | None = None,
    fold: float = 0.0,
    sleeve: bool | None = None,
    left: bool = False,
    noise: float = 2.0,
    background: Array | None = None,
) -> Scene:
    """Renders one hand before a cluttered background.

    The seed decides each option that is left as None, in the same way whichever others are given.

    Args:
        size: (width, height) in pixels.
        rotation: degrees clockwise from upright; within 25 if not given.
        scale: the hand's length as a share of the picture's shorter side; 0.56 to 0.7 if not given.
        position: the hand's centre (x, y) in pixels; near the middle if not given.
        tone: from 0, very dark skin, to 1, very light.
        spread: from 0, fingers just apart, to 1, wide apart. At about -2 they overlap.
        fold: how far fingers may fold away from the viewer, from 0 to 1. Each does so by chance.
        sleeve: a sleeve in place of a bare forearm.
        left: a left hand, the mirror image of the default right one.
        noise: the sensor noise's standard deviation in grey levels.
        background: a BGR uint8 picture to paint on a copy of; it overrides `size`.
    """
    rng = np.random.default_rng(seed)
    if background is not None:
        size = (background.shape[1], background.shape[0])
    build, appearance = _person(rng, tone, sleeve)
    posture = Posture(_given(spread, rng.uniform()), rng.uniform(-1, 1, 5), rng.uniform(-1, 1, 5))
    posture = replace(posture, fold=fold * _folding(_fold_phases(seed)))
    nearby = np.array(size) / 2 + rng.uniform(-1, 1, 2) * _room(size)
    placement = _placement(
        nearby if position is None else np.array(position),
        _given(rotation, rng.uniform(-_MAX_TILT, _MAX_TILT)),
        _given(scale, rng.uniform(*_SCALES)) * min(size),
        left,
    )
    backdrop = clutter(rng, size) if background is None else background
    return _render(backdrop, figure(build, posture), appearance, placement, rng, noise)


def hands(
    n: int, *, seed: int = 0, size: tuple[int, int] = DEFAULT_SIZE, **options: Any
) -> Dataset:
    """A labelled set of `n` different hands. Sets with different seeds share no picture.

    The set has the contour `CONTOUR`. `size` and `options` are as for `hand`.
    """
    seeds = np.random.default_rng(seed).integers(2**62, size=n)
    scenes = [hand(int(one), size=size, **options) for one in seeds]
    return Dataset(
        [scene.image for scene in scenes],
        np.array([scene.points for scene in scenes]),
        contours=[CONTOUR],
        names=[f"hand_{index:02d}" for index in range(n)],
    )


def clip(
    n_frames: int,
    *,
    seed: int = 0,
    size: tuple[int, int] = DEFAULT_SIZE,
    tone: float | None = None,
    fold: float = 0.0,
    left: bool = False,
    noise: float = 2.0,
) -> Iterator[Scene]:
    """Yields the frames, at 30 a second, of one hand that drifts, turns and flexes.

    It stays within the poses that `hand` draws by default. The options are those of `hand`.
    """
    rng = np.random.default_rng(seed)
    build, appearance = _person(rng, tone, None)
    backdrop = clutter(rng, size)
    periods = rng.uniform(50, 110, 15)  # frames, for each thing that moves
    phases = rng.uniform(0, 2 * np.pi, 15)
    for index in range(n_frames):
        swing = np.sin(2 * np.pi * index / periods + phases)
        shift, (tilt, scale, spread), sway, bend = np.split(swing, [2, 5, 10])
        folds = fold * _folding(_fold_phases(seed) + 2 * np.pi * index / periods[-5:])
        posture = Posture(spread=0.5 + 0.5 * spread, sway=sway, bend=bend, fold=folds)
        length = float(np.interp(scale, (-1, 1), _SCALES)) * min(size)
        centre = np.array(size) / 2 + shift * _room(size)
        placement = _placement(centre, 0.8 * _MAX_TILT * tilt, length, left)
        yield _render(backdrop, figure(build, posture), appearance, placement, rng, noise)


def _fold_phases(seed: int) -> Array:
    """From a generator of their own, so that folding changes nothing else in a picture."""
    return np.random.default_rng([seed, 2]).uniform(0, 2 * np.pi, 5)


def _folding(phases: Array) -> Array:
    """A digit is straight for half of its cycle, and folds and unfolds in the rest."""
    return np.asarray(np.clip(1.5 * np.sin(phases), 0, 1))


def _given(value: float | None, drawn: float) -> float:
    return drawn if value is None else value


def _room(size: tuple[int, int]) -> Array:
    """How far the largest default hand may stray from the middle and stay in the picture."""
    return np.asarray(0.06 * min(size) + 0.3 * (np.array(size) - min(size)))


def _person(
    rng: np.random.Generator, tone: float | None, sleeve: bool | None
) -> tuple[Build, Appearance]:
    tone = _given(tone, rng.uniform())
    if not 0 <= tone <= 1:
        raise InputError(f"tone must be from 0 (dark) to 1 (light), not {tone}")
    drawn = bool(rng.uniform() < 0.5)
    clothed = drawn if sleeve is None else sleeve
    return Build.random(rng), Appearance.random(rng, tone, clothed)


def _placement(centre: Array, degrees: float, length: float, left: bool) -> Array:
    if length <= 0:
        raise InputError("scale must be positive")
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    linear = length / HEIGHT * np.array([[cos, -sin], [sin, cos]]) * (-1 if left else 1, 1)
    return np.column_stack([linear, centre - linear @ CENTRE])


def _render(
    backdrop: Array,
    posed: Figure,
    appearance: Appearance,
    placement: Array,
    rng: np.random.Generator,
    noise: float,
) -> Scene:
    image = backdrop.copy()
    paint(image, posed, appearance, placement)
    return Scene(add_noise(image, rng, noise), posed.points @ placement[:, :2].T + placement[:, 2])
