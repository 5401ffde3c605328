"""The training examples: each labelled object in many variants, drawn afresh whenever needed.

An example lives in the model's frame, upright and of unit size. Only its warp is stored, so memory
does not grow with the resolution at which a stage wants to see it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.dataset import Dataset
from pdmcore.opencv import cv2
from pdmcore.shape.model import ShapeModel
from pdmcore.train.bending import Grid, bend
from pdmcore.train.crops import CONTEXT, collect
from pdmcore.train.relighting import Cover, relight
from pdmcore.train.space import Space, as_complex, corners, transformed

FOLDS = 4
ZOOMS = (1.2, 2.0)
"""Examples are drawn with this many pixels to a sample, so that no one blur is learned."""

_BENDS = (0.4, 1.8)  # the range of the warps' strengths
_NO_MAP: Any = None  # OpenCV's stubs lack the form of `remap` with a single map
# This share of the variants is partly covered, by a patch with a radius in this range of the size.
_COVERED_SHARE = 0.15
_COVER_RADII = (0.06, 0.2)
_MOST_BENDING_MODES = 40


@dataclass(frozen=True)
class View:
    """An example as an image, in which the model frame's z lies at zoom * z + shift."""

    image: Array
    zoom: float
    shift: complex

    def place(self, states: Array) -> Array:
        """Takes states from the model's frame into the image."""
        return transformed(states, self.zoom, self.shift)


class Examples:
    """Variants of the objects in a Dataset. The first `n_plain` are the photos as they are.

    Attributes:
        points: (examples, points) labels, with missing ones filled in.
        sample: the index in the Dataset that each example comes from.
        fold: each example's fold. All variants of a photo, and all photos of a group, share one.
        poses: the pose of each of the Dataset's shapes.
    """

    def __init__(
        self,
        data: Dataset,
        *,
        count: int,
        colour: bool,
        reflect: bool | None,
        rng: np.random.Generator,
        progress: bool,
    ) -> None:
        self.rng, self.n_plain = rng, len(data)
        filled = ShapeModel.train(data, variance=1.0, reflect=reflect).complete(data.shapes)
        self.crops, self.thumbnails, self.shares = collect(
            data, as_complex(filled), colour, progress
        )
        self.colour = colour and any(np.ptp(c.colour[-1], axis=2).max() > 8 for c in self.crops)
        if data.mirror is not None:
            filled = np.concatenate([filled, filled[:, list(data.mirror)] * (-1, 1)])
        model = ShapeModel.train(filled, variance=0.999, reflect=reflect)
        self.base = Space(model.truncate(min(model.n_modes, _MOST_BENDING_MODES)))
        self.extent = self.base.extent
        _, self.poses = model.decompose(filled)
        local = as_complex(self.poses.invert(filled))
        self._grid = Grid.around(local, self.extent)

        # The plain photos and their mirror images, then bent variants of each in turn.
        rounds = max(1, round(count / len(local)))
        self._source = np.tile(np.arange(len(local)), rounds)
        self._offsets = np.zeros((rounds, len(local), *self._grid.nodes.shape), np.complex64)
        points = np.tile(local, (rounds, 1, 1))
        for index, shape in enumerate(local if rounds > 1 else ()):
            strengths = rng.uniform(*_BENDS, rounds - 1)
            self._offsets[1:, index], points[1:, index] = bend(
                self._grid, self.base, shape, strengths, rng
            )
        self._offsets = self._offsets.reshape(-1, *self._grid.nodes.shape)
        self.points = points.reshape(len(self._source), -1)
        self.sample = self._source % len(data)
        in_cells = (self.points - self._grid.nodes[0, 0]) / self._grid.step
        self._boxes = np.stack(corners(in_cells), axis=1).tolist()
        self._to_crop = [self._crop_map(source) for source in range(len(local))]
        self.fold = _assign_folds(data)[self.sample]
        self.covers = [
            [self.random_cover(index, _COVER_RADII, rng)]
            if index >= len(local) and rng.random() < _COVERED_SHARE
            else []
            for index in range(len(self))
        ]

    def __len__(self) -> int:
        return len(self.points)

    def _crop_map(self, source: int) -> tuple[complex, complex, bool]:
        """The model's z, or its conjugate if flipped, is the crop's linear * z + offset."""
        twin = source >= self.n_plain
        places = self.poses[source].apply([(0, 0), (1, 0)]) * (-1 if twin else 1, 1)
        origin, along = self.crops[source % self.n_plain].locate(as_complex(places)).tolist()
        return along - origin, origin, twin != self.poses[source].mirrored

    @property
    def native_scale(self) -> float:
        """The crops' typical resolution, in pixels to a model unit."""
        zooms = [crop.zoom for crop in self.crops]
        return float(np.quantile(self.poses.scale[: self.n_plain] * zooms, 0.75))

    def of_sources(self, values: Array) -> Array:
        """Spreads one value for each of `poses` over the examples."""
        return np.asarray(values[self._source])

    def pick(self, count: int) -> Array:
        """This many examples at random, with no repeats until all have been used."""
        return np.resize(self.rng.permutation(len(self)), count)

    def random_cover(
        self, index: int, radii: tuple[float, float], rng: np.random.Generator
    ) -> Cover:
        """A cover over one of an example's points, with a radius in this range of the size."""
        return Cover.over(rng.choice(self.points[index]), rng.uniform(*radii) * self.extent, rng)

    def draw(
        self,
        index: int,
        scale: float,
        margin: float = CONTEXT,
        *,
        rng: np.random.Generator | None = None,
        covers: list[Cover] | None = None,
        colour: bool = False,
    ) -> View:
        """An example at about `scale` pixels to a model unit, or its photo's own if that is less.

        `margin` is a share of the object's size. With `rng`, it is relit at random. It is grey
        unless `colour` is asked for and the photos have some.
        """
        grid, crop = self._grid, self.crops[self.sample[index]]
        linear, offset, flipped = self._to_crop[self._source[index]]
        native = abs(linear)
        cell = max(2, round(min(scale, native) * grid.step))
        zoom = cell / grid.step
        low, high = self._boxes[index]
        reach = margin * self.extent / grid.step
        rows = slice(max(0, int(low.imag - reach)), int(high.imag + reach) + 2)
        columns = slice(max(0, int(low.real - reach)), int(high.real + reach) + 2)
        nodes = grid.nodes[rows, columns]

        level = min(max(0, int(math.log2(1.25 * native / zoom))), len(crop.grey) - 1)
        places = nodes + self._offsets[index, rows, columns]
        places = (places.conj() if flipped else places) * (linear / 2**level)
        places += (offset + 0.5 + 0.5j) / 2**level - (0.5 + 0.5j)
        # Enlarging puts node k at pixel (k + ½) cell − ½; the border beyond the nodes is cut off.
        dense = cv2.resize(places[..., None].view(np.float32), None, fx=cell, fy=cell)
        border = cell // 2
        image = cv2.remap(
            (crop.colour if colour and self.colour else crop.grey)[level],
            dense[border:-border, border:-border],
            _NO_MAP,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REPLICATE,
        )
        shift = (cell / 2 - 0.5 - border) * (1 + 1j) - complex(nodes[0, 0]) * zoom
        for cover in self.covers[index] if covers is None else covers:
            cover.paint(image, zoom, shift)
        return View(image if rng is None else relight(image, zoom * self.extent, rng), zoom, shift)

    def measure(
        self,
        sample: Callable[[Array, Array], Array],
        states: Array,
        scale: float,
        reach: float,
        chosen: Array | None = None,
        *,
        covered: bool = True,
        colour: bool = False,
    ) -> Array:
        """Runs one of the core's samplers at states (examples, starts, terms), on relit examples.

        `scale` is the sampler's, and `reach` how far it reads beyond the labels, in model units.
        """
        found = np.empty(0)
        for row, index in enumerate(range(len(self)) if chosen is None else chosen):
            # A random margin, so that the edge of the image is no clue to the object's place.
            margin = min(reach / self.extent, self.rng.uniform(0.6, 1.2) * CONTEXT)
            zoom = scale * self.rng.uniform(*ZOOMS)
            view = self.draw(
                index, zoom, margin, rng=self.rng, covers=None if covered else [], colour=colour
            )
            values = sample(view.image, view.place(states[row]))
            if row == 0:
                found = np.empty((len(states), *values.shape), values.dtype)
            found[row] = values
        return found


def _assign_folds(data: Dataset) -> Array:
    """Groups stay together. With none, runs of neighbours do, as they often show one subject."""
    numbers = dict.fromkeys(data.groups or ())
    if data.groups is None or len(numbers) < FOLDS:
        runs = min(len(data), 3 * FOLDS)
        return np.arange(len(data)) * runs // len(data) % FOLDS
    order = {group: number for number, group in enumerate(numbers)}
    return np.array([order[group] % FOLDS for group in data.groups])
