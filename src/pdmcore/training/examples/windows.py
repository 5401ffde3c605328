"""A network's examples: windows that are moved, warped, occluded and relit, never twice alike.

The constants were chosen on a clip of a hand. Lengths are shares of the window.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.examples.augmentation import Augmentation, Picture, augment
from pdmcore.training.examples.backgrounds import central_piece
from pdmcore.training.examples.batches import LandmarkBatch
from pdmcore.training.examples.crops import HALF_PIXEL
from pdmcore.training.examples.sources import FILL, Derived, Source, sampling_weights
from pdmcore.training.states import as_pairs


@dataclass(frozen=True, kw_only=True)
class Jitter:
    """How a window differs from its source's. The lengths and angles are standard deviations."""

    shift: float
    zoom: float  # of the logarithm
    degrees: float
    stretch: float
    warp: float  # the height of each of a few smooth bumps
    nudge: float  # the height of narrow bumps that move single points, so that each is looked at
    # A window is mirrored with its shape, so that one network serves left and right. This share has
    # the wrong handedness, so that the network can tell when the object has turned over.
    wrong_handed: float = 0.25


_FAR_SHARE = 0.2  # of windows, which are off by twice as much, as those from a poor box are
# The share of the examples that show no object, by the number of backgrounds. A few are soon
# learned, but many can teach what else looks like the object.
_EMPTY_SHARE_BY_BACKGROUNDS = (1000, 10_000), (0.07, 0.16)
_DECOY_SHARE = 0.7  # of those examples, if there are decoys

_BUMPS = 4
_BUMP_RADIUS = 0.25
_BUMP_REACH = 0.4  # of their centres from the middle
_NUDGES = 4
_NUDGE_RADIUS = 0.1
_WARP_STRENGTH_RANGE = (0.2, 1.2)
_INVERSION_ROUNDS = 8  # each takes a point about three times nearer to where the warp puts it
_NODE_SPACING = 4  # pixels between the places where a warp is computed

_NO_MAP: Any = None  # OpenCV's stubs lack the form of `remap` with a single map


@dataclass(frozen=True, kw_only=True)
class WindowSampler:
    """Draws examples of `sources`."""

    sources: Sequence[Source]
    derived: Sequence[Derived] = ()  # from the sources: splices of pairs, or close-ups
    derived_share: float = 0  # of the examples
    backgrounds: Sequence[Array]  # BGR pictures with no object
    decoys: Sequence[Source] = ()  # windows on those, which look like the object
    jitter: Jitter
    augmentations: Sequence[Augmentation]
    mirror: Sequence[int] | None  # the points' order after a flip, for a symmetric object
    mirror_turn: complex  # the rotation of the window in which the mean shape is its own twin
    reflect: bool  # whether the object comes in both handednesses
    grows: bool  # whether a point outside is taught at the edge, so that the next window is larger
    side: int
    planes: int

    def with_derived(self, derived: Sequence[Derived], share: float) -> Self:
        """The same, with this share of its examples from those sources."""
        return replace(self, derived=derived, derived_share=share)

    def without(self, is_left_out: Array) -> Self:
        """The same, with nothing of the sources that are marked."""
        return replace(
            self,
            sources=[self.sources[index] for index in np.flatnonzero(~is_left_out).tolist()],
            derived=[one for one in self.derived if not is_left_out[list(one.parents)].any()],
        )

    def draw(self, count: int, rng: np.random.Generator) -> LandmarkBatch:
        """Examples to learn from."""
        sources = self._chosen(count, rng)
        empty = rng.random(count) < np.interp(len(self.backgrounds), *_EMPTY_SHARE_BY_BACKGROUNDS)
        is_decoy = empty & (rng.random(count) < _DECOY_SHARE) & bool(self.decoys)
        for at in np.flatnonzero(is_decoy).tolist():
            sources[at] = self.decoys[int(rng.integers(len(self.decoys)))]
        points, visible, depths, attributes = (
            np.array([getattr(source, name) for source in sources])
            for name in ("points", "visible", "depths", "attributes")
        )
        centres, linears, mirrored = self._windows(sources, rng)
        depths *= abs(np.array([[source.linear] for source in sources]) / linears)
        if not self.reflect and self.mirror is not None:
            twins = rng.random(count) < 0.5
            mirrored ^= twins
            linears[twins] *= self.mirror_turn
            for field in (points, visible, depths):
                field[twins] = field[twins][:, self.mirror]
            attributes[twins] = np.nan  # a mirror image may have others

        points = _flipped((points - centres) / linears, mirrored)
        warp = _Warp(points, self.jitter, rng)
        axis = (np.arange(-1, self.side // _NODE_SPACING + 1) + 0.5) * _NODE_SPACING / self.side
        reads = centres + linears * _flipped(warp.grid(axis - 0.5), mirrored)
        reads = reads.astype(np.complex64).reshape(count, len(axis), len(axis))
        points = warp.inverse(points)

        images = np.empty((count, self.side, self.side, 3), np.uint8)
        for index, source in enumerate(sources):
            if empty[index] and not is_decoy[index]:
                image = central_piece(self.backgrounds, self.side, rng)
            else:
                image = _resampled(source.image, reads[index])
            # Both kinds are augmented alike, or a blur or an occluder would betray the object.
            pixels = (points[index] + HALF_PIXEL) * self.side - HALF_PIXEL
            picture = picture_of(image, pixels, FILL * self.side)
            images[index] = augment(picture, self.augmentations, rng).image
            visible[index] &= picture.cover <= 0

        placed = ~np.isnan(points) & ~empty[:, None]
        inside = (abs(points.real) < 0.5) & (abs(points.imag) < 0.5)
        if not self.grows:
            placed &= inside
        # The head has two channels for each attribute: for a plain window, and a mirrored one.
        is_taught = (mirrored[:, None] == [False, True]) & ~empty[:, None]
        by_channel = np.where(is_taught[:, None], attributes[..., None], np.nan)
        return LandmarkBatch(
            crops=_core.network_crops(images, self.planes),
            points=as_pairs(np.nan_to_num(points)).clip(-0.5, 0.5).astype(np.float32),
            placed=placed.astype(np.float32),
            visible=(visible & placed & inside).astype(np.float32),
            empty=empty.astype(np.float32),
            depths=np.where(placed, depths, np.nan).astype(np.float32),
            attributes=by_channel.reshape(count, -1).astype(np.float32),
        )

    def _chosen(self, count: int, rng: np.random.Generator) -> list[Source]:
        n_derived = rng.binomial(count, self.derived_share) if self.derived else 0
        real = rng.choice(len(self.sources), count - n_derived, p=self._sampling_weights)
        chosen = [self.sources[index] for index in real]
        chosen += [
            self.derived[int(rng.integers(len(self.derived)))].source for _ in range(n_derived)
        ]
        return [chosen[index] for index in rng.permutation(count)]

    @cached_property
    def _sampling_weights(self) -> Array:
        return sampling_weights(self.sources)

    def _windows(
        self, sources: Sequence[Source], rng: np.random.Generator
    ) -> tuple[Array, Array, Array]:
        """Each source's window, somewhat off: centres (n, 1), linear parts and mirrorings."""
        jitter = self.jitter
        count = len(sources)
        centres = np.array([source.centre for source in sources])
        linears = np.array([source.linear for source in sources])
        is_wrong_handed = self.reflect & (rng.random(count) < jitter.wrong_handed)
        shifts, changes = np.array([source.wrong_handed_window for source in sources]).T
        centres = np.where(is_wrong_handed, centres + linears * shifts, centres)
        linears = np.where(is_wrong_handed, linears * changes, linears)
        mirrored = np.array([source.mirrored for source in sources]) ^ is_wrong_handed
        x, y, zoom, turn = rng.normal(size=(4, count)) * np.where(
            rng.random(count) < _FAR_SHARE, 2, 1
        )
        centres = centres + linears * jitter.shift * (x + 1j * y)
        linears = linears * np.exp(jitter.zoom * zoom + 1j * np.radians(jitter.degrees) * turn)
        return centres[:, None], linears[:, None], mirrored


def picture_of(image: Array, points: Array, size: float) -> Picture:
    """A piece of a source's image, whose fourth channel, if it has one, is the object's mask."""
    if image.shape[2] == 3:
        return Picture(image, points, size)
    return Picture(cv2.cvtColor(image, cv2.COLOR_BGRA2BGR), points, size, image[..., 3])


class _Warp:
    """Smooth random fields. An example shows at z what its window has at z + offset."""

    def __init__(self, points: Array, jitter: Jitter, rng: np.random.Generator) -> None:
        count, n_points = points.shape

        def normal(*size: int) -> Array:
            return rng.normal(size=size) + 1j * rng.normal(size=size)

        x, y = rng.uniform(-_BUMP_REACH, _BUMP_REACH, (2, count, _BUMPS, 1))
        nudged = np.take_along_axis(points, rng.integers(n_points, size=(count, _NUDGES)), axis=1)
        self._centres = np.concatenate([x + 1j * y, np.nan_to_num(nudged)[..., None]], axis=1)
        self._radii = np.repeat([_BUMP_RADIUS, _NUDGE_RADIUS], [_BUMPS, _NUDGES])[:, None]
        heights = np.repeat([jitter.warp, jitter.nudge], [_BUMPS, _NUDGES])[:, None]
        strengths = rng.uniform(*_WARP_STRENGTH_RANGE, (count, 1, 1))
        self._heights = strengths * heights * normal(count, _BUMPS + _NUDGES, 1)
        self._stretches = jitter.stretch * normal(count, 1)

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
