"""A network's examples: windows that are moved, warped, occluded and relit, never twice alike.

The constants were chosen on a clip of a hand. Lengths are shares of the window.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.augment.crops import GREY_WEIGHTS, HALF_PIXEL
from pdmcore.training.augment.occluders import Occluder
from pdmcore.training.augment.relighting import relight
from pdmcore.training.network.cutouts import OPAQUE
from pdmcore.training.network.sources import FILL, Source, rarities
from pdmcore.training.states import as_pairs


@dataclass(frozen=True, kw_only=True)
class Variety:
    """How examples differ from their source. The lengths and angles are standard deviations."""

    shift: float
    zoom: float  # of the logarithm
    degrees: float
    stretch: float
    warp: float  # the height of each of a few smooth bumps
    nudge: float  # the height of narrow bumps that move single points
    swapped_share: float  # of a cutout's examples, which get another background
    grey_share: float  # of examples, beside those that relighting turns grey
    occluder_radii: tuple[float, float]
    grows: bool  # whether a point outside is taught at the edge, so that the next window is larger

    def softened(self, share: float) -> Self:
        """The same, with this share of the changes that are hardest to learn."""
        return replace(
            self,
            nudge=share * self.nudge,
            swapped_share=share * self.swapped_share,
            grey_share=share * self.grey_share,
        )


ROUND_OBJECT = Variety(
    shift=0.05,
    zoom=0.12,
    degrees=15,
    stretch=0.06,
    warp=0.05,
    nudge=0.03,
    swapped_share=0.5,
    grey_share=0.24,
    occluder_radii=(0.04, 0.13),
    grows=True,
)
WHOLE_IMAGE = Variety(
    shift=0.05,
    zoom=0.12,
    degrees=4,
    stretch=0.04,
    warp=0.025,
    nudge=0,
    swapped_share=0,
    grey_share=0.12,
    occluder_radii=(0.02, 0.07),
    grows=False,
)

_FAR_SHARE = 0.2  # of windows, which are off by twice as much, as those from a poor box are
# A window is mirrored with its shape, so that one network serves left and right. This share has
# the wrong handedness, so that the network can tell when the object has turned over.
_WRONG_HANDED_SHARE = 0.25
_OCCLUDED_SHARE = 0.3
_EMPTY_SHARE = 0.07  # of examples, which show no object
_EMPTY_ZOOM_RANGE = (0.3, 1.0)  # the share of a background picture that such an example shows

_BUMPS = 4
_BUMP_RADIUS = 0.25
_BUMP_REACH = 0.4  # of their centres from the middle
_NUDGES = 4
_NUDGE_RADIUS = 0.1
_WARP_STRENGTH_RANGE = (0.2, 1.2)
_INVERSION_ROUNDS = 8  # each takes a point about three times nearer to where the warp puts it
_NODE_SPACING = 4  # pixels between the places where a warp is computed

_NO_MAP: Any = None  # OpenCV's stubs lack the form of `remap` with a single map


class Batch(NamedTuple):
    """What the loss reads. The masks are (examples, points), and 1 or 0."""

    crops: Array  # (examples, side, side, 4) as the core samples them
    points: Array  # (examples, points, 2) in the window
    placed: Array  # the points whose place is known
    visible: Array
    empty: Array  # (examples,) those with no object


class Pictures(NamedTuple):
    """Examples as BGR pictures, with their points in shares of the side from the middle."""

    images: Array
    points: Array  # (examples, points) complex; NaN where missing
    visible: Array


@dataclass(frozen=True, kw_only=True)
class ExampleMaker:
    """Draws examples of `sources`."""

    sources: Sequence[Source]
    made: Sequence[Source] = ()  # from the sources: splices of pairs, or close-ups
    made_share: float = 0  # of the examples
    backgrounds: Sequence[Array]  # BGR pictures with no object
    variety: Variety
    mirror: Sequence[int] | None  # the points' order after a flip, for a symmetric object
    reflect: bool  # whether the object comes in both handednesses
    side: int
    planes: int
    favours_rare_poses: bool = True

    def batch(self, count: int, rng: np.random.Generator) -> Batch:
        """Examples to learn from."""
        images, points, visible = self.pictures(count, rng, side=self.side)
        empty = rng.random(count) < _EMPTY_SHARE
        for index in np.flatnonzero(empty):
            images[index] = self.empty_picture(rng, self.side)
        placed = ~np.isnan(points) & ~empty[:, None]
        inside = (abs(points.real) < 0.5) & (abs(points.imag) < 0.5)
        if not self.variety.grows:
            placed &= inside
        return Batch(
            crops=_core.network_crops(images, self.planes),
            points=as_pairs(np.nan_to_num(points)).clip(-0.5, 0.5).astype(np.float32),
            placed=placed.astype(np.float32),
            visible=(visible & placed & inside).astype(np.float32),
            empty=empty.astype(np.float32),
        )

    def pictures(
        self, count: int, rng: np.random.Generator, *, side: int, windows: float = 1
    ) -> Pictures:
        """Examples of `side` pixels, which are this many `windows` wide."""
        sources = self._chosen(count, rng)
        points = np.array([source.points for source in sources])
        visible = np.array([source.visible for source in sources])
        centres, linears, mirrored = self._windows(sources, rng)
        if not self.reflect and self.mirror is not None:
            twins = rng.random(count) < 0.5
            mirrored ^= twins
            points[twins] = points[twins][:, self.mirror]
            visible[twins] = visible[twins][:, self.mirror]

        points = _flipped((points - centres) / linears, mirrored)
        warp = _Warp(points, self.variety, rng)
        axis = (np.arange(-1, side // _NODE_SPACING + 1) + 0.5) * _NODE_SPACING / side - 0.5
        reads = centres + linears * _flipped(warp.grid(windows * axis), mirrored)
        reads = reads.astype(np.complex64).reshape(count, len(axis), len(axis))
        points = warp.inverse(points) / windows

        images = np.empty((count, side, side, 3), np.uint8)
        for index, source in enumerate(sources):
            image = _resampled(source.image, reads[index])
            if image.shape[2] > 3:
                image = self.on_background(image, rng)
            if rng.random() < _OCCLUDED_SHARE:
                visible[index] &= ~self.occlude(image, points[index], side / windows, rng)
            if self.planes == 1 or rng.random() < self.variety.grey_share:
                image = cv2.transform(image, GREY_WEIGHTS)
            images[index] = np.atleast_3d(relight(image, FILL * side / windows, rng))
        return Pictures(images, points, visible)

    def empty_picture(self, rng: np.random.Generator, side: int) -> Array:
        """A square of one of the backgrounds."""
        background = self.backgrounds[int(rng.integers(len(self.backgrounds)))]
        length = max(1, int(min(background.shape[:2]) * rng.uniform(*_EMPTY_ZOOM_RANGE)))
        top, left = (rng.integers(whole - length + 1) for whole in background.shape[:2])
        return cv2.resize(background[top : top + length, left : left + length], (side, side))

    def _chosen(self, count: int, rng: np.random.Generator) -> list[Source]:
        n_made = rng.binomial(count, self.made_share) if self.made else 0
        real = rng.choice(len(self.sources), count - n_made, p=self._rarities)
        chosen = [self.sources[index] for index in real]
        chosen += [self.made[int(rng.integers(len(self.made)))] for _ in range(n_made)]
        return [chosen[index] for index in rng.permutation(count)]

    @cached_property
    def _rarities(self) -> Array | None:
        return rarities(self.sources) if self.favours_rare_poses else None

    def _windows(
        self, sources: Sequence[Source], rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Each source's window, somewhat off: centres (n, 1), linear parts and mirrorings."""
        variety = self.variety
        count = len(sources)
        centres = np.array([source.centre for source in sources])
        linears = np.array([source.linear for source in sources])
        is_wrong_handed = self.reflect & (rng.random(count) < _WRONG_HANDED_SHARE)
        shifts, changes = np.array([source.turned_over for source in sources]).T
        centres = np.where(is_wrong_handed, centres + linears * shifts, centres)
        linears = np.where(is_wrong_handed, linears * changes, linears)
        mirrored = np.array([source.mirrored for source in sources]) ^ is_wrong_handed
        x, y, zoom, turn = rng.normal(size=(4, count)) * np.where(
            rng.random(count) < _FAR_SHARE, 2, 1
        )
        centres = centres + linears * variety.shift * (x + 1j * y)
        linears = linears * np.exp(variety.zoom * zoom + 1j * np.radians(variety.degrees) * turn)
        return centres[:, None], linears[:, None], mirrored

    def on_background(self, cutout: Array, rng: np.random.Generator) -> Array:
        """A BGR picture of a BGRA cutout, on its own background or on another."""
        image = cv2.cvtColor(cutout, cv2.COLOR_BGRA2BGR)
        if rng.random() >= self.variety.swapped_share:
            return image
        share = cutout[..., 3] / np.float32(OPAQUE)
        return cv2.blendLinear(image, self.empty_picture(rng, len(image)), share, 1 - share)

    def occlude(
        self, image: Array, points: Array, window_pixels: float, rng: np.random.Generator
    ) -> Array:
        """Paints over one of the points, and marks all those that are hidden."""
        pixels = (points + HALF_PIXEL) * len(image) - HALF_PIXEL
        radius = rng.uniform(*self.variety.occluder_radii) * window_pixels
        occluder = Occluder.over(rng.choice(pixels[~np.isnan(pixels)]), radius, rng)
        occluder.paint(image, zoom=1, shift=0)
        return np.asarray(occluder.depth(pixels) > 0)


class _Warp:
    """Smooth random fields. An example shows at z what its window has at z + offset."""

    def __init__(self, points: Array, variety: Variety, rng: np.random.Generator) -> None:
        count, n_points = points.shape

        def normal(*size: int) -> Array:
            return rng.normal(size=size) + 1j * rng.normal(size=size)

        x, y = rng.uniform(-_BUMP_REACH, _BUMP_REACH, (2, count, _BUMPS, 1))
        nudged = np.take_along_axis(points, rng.integers(n_points, size=(count, _NUDGES)), axis=1)
        self._centres = np.concatenate([x + 1j * y, np.nan_to_num(nudged)[..., None]], axis=1)
        self._radii = np.repeat([_BUMP_RADIUS, _NUDGE_RADIUS], [_BUMPS, _NUDGES])[:, None]
        heights = np.repeat([variety.warp, variety.nudge], [_BUMPS, _NUDGES])[:, None]
        strengths = rng.uniform(*_WARP_STRENGTH_RANGE, (count, 1, 1))
        self._heights = strengths * heights * normal(count, _BUMPS + _NUDGES, 1)
        self._stretches = variety.stretch * normal(count, 1)

    def offsets(self, places: Array) -> Array:
        """(count, m) at places (count, m)."""
        apart = places[:, None] - self._centres
        bumps = self._bell(apart.real) * self._bell(apart.imag)
        return np.asarray(self._stretches * places.conj() + (self._heights * bumps).sum(axis=1))

    def grid(self, axis: Array) -> Array:
        """Places plus their offsets (count, rows × columns), on the grid with these x and y."""
        across = self._heights * self._bell(axis - self._centres.real)
        down = self._bell(axis - self._centres.imag)
        bumps = (down.transpose(0, 2, 1) @ across).reshape(len(down), -1)
        places = (axis + 1j * axis[:, None]).ravel()
        return np.asarray(places + self._stretches * places.conj() + bumps)

    def inverse(self, points: Array) -> Array:
        """Where points (count, m) of the window come to lie in the example."""
        places = points
        for _ in range(_INVERSION_ROUNDS):
            places = points - self.offsets(places)
        return places

    def _bell(self, offsets: Array) -> Array:
        return np.asarray(np.exp((offsets / self._radii) ** 2 / -2))


def _flipped(places: Array, mirrored: Array) -> Array:
    return np.where(mirrored[:, None], -places.conj(), places)


def _resampled(image: Array, nodes: Array) -> Array:
    """Reads between a grid of complex places, whose outer ring lies just outside the result."""
    dense = cv2.resize(nodes[..., None].view(np.float32), None, fx=_NODE_SPACING, fy=_NODE_SPACING)
    inner = dense[_NODE_SPACING:-_NODE_SPACING, _NODE_SPACING:-_NODE_SPACING]
    return cv2.remap(image, inner, _NO_MAP, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
