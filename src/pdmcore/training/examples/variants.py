"""The training examples: each labelled object in many variants, drawn afresh whenever needed.

An example lives in the model's frame, upright and of unit size. Only its warp is stored, so memory
does not grow with the resolution at which a stage wants to see it.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array, ImageLike, PathLike
from pdmcore.data.dataset import Dataset
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.augmentation import Augmentation, Picture, augment
from pdmcore.training.examples.backgrounds import Backgrounds
from pdmcore.training.examples.crops import CONTEXT, HALF_PIXEL, read_backgrounds, read_photos
from pdmcore.training.examples.lighting import RELIGHT
from pdmcore.training.examples.occluders import Occluder
from pdmcore.training.examples.warps import Grid, random_warps
from pdmcore.training.states import ShapeBasis, as_complex, corners, longer_side, transformed
from pdmcore.training.workers import Workers, blocks_of

ZOOM_RANGE = (1.2, 2.0)
"""Examples are drawn with this many pixels to a sample, so that no one blur is learned."""

# The constants were tuned on the training images of the data sets in support/trials.py.
_WARP_STRENGTH_RANGE = (0.4, 1.8)
_WARP_VARIANCE = 0.999  # the share of the shapes' variance along which warps move
_MOST_WARP_MODES = 40
_OCCLUDED_SHARE = 0.15  # of the warped variants
_OCCLUDER_RADIUS_RANGE = (0.06, 0.2)  # as a share of the object's size
_MARGIN_RANGE = (0.6, 1.2)  # as a share of CONTEXT
_MOST_LEVEL_ENLARGEMENT = 1.25  # a coarser level of a crop is used if it needs no more than this
_WARPS_AT_ONCE = 64
_NATIVE_QUANTILE = 0.75  # of the crops' resolutions, which counts as their typical one


@dataclass(kw_only=True)
class Rendering(Picture):
    """An example as a picture, in which the model frame's z lies at linear * z + shift."""

    linear: complex
    shift: complex

    def place(self, states: Array) -> Array:
        """Takes states from the model's frame into the image."""
        return transformed(states, self.linear, self.shift)

    def to_image(self, points: Array) -> Array:
        """Takes points from the model's frame into the image."""
        return points * self.linear + self.shift

    def to_model(self, points: Array) -> Array:
        """Takes points from the image into the model's frame."""
        return (points - self.shift) / self.linear


@dataclass(frozen=True, kw_only=True)
class _CropMap:
    """The model's z, or its conjugate if `flipped`, is the crop's linear * z + shift."""

    linear: complex
    shift: complex
    flipped: bool


class Examples:
    """Variants of the objects in a Dataset. The first `n_samples` are the photos as they are.

    A *source* is a sample or, where the labels have a mirror order, a sample's mirror image. The
    examples are all the sources, then a warped variant of each, then another, and so on.

    Args:
        whole: whether each example is a whole photo, as it lies. Such examples are not warped.
        backgrounds: the user's pictures with no object.

    Attributes:
        shapes: (samples, points) the labels in their photos, with missing points filled in.
        points: (examples, points) the labels in the model's frame.
        source, sample: each example's source, and its index in the Dataset.
        poses: each source's pose in its photo.
        basis: the shape model that defines the frame.
        colour: whether colour was asked for, and the photos have some.
    """

    def __init__(
        self,
        data: Dataset,
        *,
        count: int,
        colour: bool,
        reflect: bool | None,
        whole: bool = False,
        backgrounds: PathLike | Iterable[ImageLike] | None = None,
        rng: np.random.Generator,
        workers: Workers,
    ) -> None:
        self._workers = workers
        self._data = data
        self._whole = whole
        self.n_samples = len(data)
        sources = ShapeModel.train(data, variance=1.0, reflect=reflect).complete(data.shapes)
        self.shapes = as_complex(sources)
        self.photos = read_photos(data, self.shapes, colour=colour, whole=whole, workers=workers)
        given = []
        if backgrounds is not None:
            given = read_backgrounds(backgrounds, colour=colour, workers=workers)
        self.backgrounds = Backgrounds(self.photos.thumbnails, given)
        self.colour = any(crop.shows_colour() for crop in self.photos.crops)
        if data.mirror is not None:
            sources = np.concatenate([sources, sources[:, list(data.mirror)] * (-1, 1)])

        model = ShapeModel.train(sources, variance=_WARP_VARIANCE, reflect=reflect)
        self.basis = ShapeBasis(model.truncate(min(model.n_modes, _MOST_WARP_MODES)))
        self.extent = self.basis.extent
        _, self.poses = model.decompose(sources)
        self._crop_maps = [self._crop_map(source) for source in range(len(sources))]

        aligned = as_complex(self.poses.invert(sources))
        variants = 1 if whole else max(1, round(count / len(sources)))
        self._grid = Grid.around(aligned, self.extent)
        self._offsets, self.points = self._warp(aligned, variants, rng)
        self._corners_in_cells = np.stack(corners(self._grid.in_cells(self.points)), 1).tolist()
        self.source = np.tile(np.arange(len(sources)), variants)
        self.sample = self.source % self.n_samples

        # An example's own occluder stays in place, as the stages of a fit all see the same one.
        self._occluders = {
            index: Occluder.over(
                rng.choice(self.points[index]),
                rng.uniform(*_OCCLUDER_RADIUS_RANGE) * self.extent,
                rng,
            )
            for index in range(len(sources), len(self))
            if rng.random() < _OCCLUDED_SHARE
        }

    def __len__(self) -> int:
        return len(self.points)

    @property
    def native_scale(self) -> float:
        """The crops' typical resolution, in pixels to a model unit."""
        zooms = [crop.zoom for crop in self.photos.crops]
        scales = np.asarray(self.poses.scale)[: self.n_samples]
        return float(np.quantile(scales * zooms, _NATIVE_QUANTILE))

    def pick(self, count: int, rng: np.random.Generator, among: Array | None = None) -> Array:
        """This many examples at random, with no repeats until all have been used.

        `among` marks the samples that they may be of.
        """
        shuffled = rng.permutation(len(self))
        return np.resize(
            shuffled if among is None else shuffled[among[self.sample[shuffled]]], count
        )

    def masks(self, index: int) -> tuple[Array, Array]:
        """Which of an example's points were labelled, and which of those its photo shows."""
        data, sample = self._data, self.sample[index]
        is_mirror_image = self.source[index] >= self.n_samples
        order = list(data.mirror) if is_mirror_image and data.mirror is not None else slice(None)
        return ~np.isnan(data.shapes[sample, order, 0]), data.visible[sample, order]

    def draw(
        self,
        index: int,
        *,
        scale: float,
        margin: float = CONTEXT,
        colour: bool = False,
        occluded: bool = False,
    ) -> Rendering:
        """An example as a picture, before any augmentation.

        Args:
            scale: about how many pixels to a model unit. The crop's own is the most.
            margin: how much is drawn round the labels, as a share of the object's size.
            colour: it is grey unless this is set and the photos have colour.
            occluded: whether it has its own occluder, if it has one.
        """
        self._workers.monitor.check()
        if self._whole:
            image, linear, shift = self._unwarped(index, colour and self.colour)
        else:
            image, linear, shift = self._resample(index, scale, margin, colour and self.colour)
        if occluded and index in self._occluders:
            self._occluders[index].paint(image, abs(linear), shift)
        points = self.points[index] * linear + shift
        return Rendering(image, points, abs(linear) * self.extent, linear=linear, shift=shift)

    def photo(self, sample: int, *, colour: bool) -> Picture:
        """A sample's crop, as the object lies in its photo."""
        crop = self.photos.crops[sample]
        points = crop.locate(self.shapes[sample])
        image = (crop.colour if colour and self.colour else crop.grey)[0]
        return Picture(image.copy(), points, float(longer_side(points)))

    def measure(
        self,
        sample: Callable[[Array, Array], Array],
        states: Array,
        *,
        scale: float,
        reach: float,
        rng: np.random.Generator,
        chosen: Array | None = None,
        occluded: bool = True,
        colour: bool = False,
        augmentations: Sequence[Augmentation] = RELIGHT,
    ) -> Array:
        """Runs one of the core's samplers on augmented examples, at (examples, starts, terms).

        Args:
            scale: the sampler's, in samples to a model unit.
            reach: how far it reads beyond the labels, in model units.
            chosen: the examples that `states` are for; by default all.
            occluded: whether examples keep their occluders.
        """
        indices = np.arange(len(self)) if chosen is None else chosen

        def values_of(row: int, rng: np.random.Generator) -> Array:
            # The margin is random, so that the edge of the image is no clue to the object's place.
            margin = min(reach / self.extent, rng.uniform(*_MARGIN_RANGE) * CONTEXT)
            zoomed = scale * rng.uniform(*ZOOM_RANGE)
            rendering = self.draw(
                indices[row], scale=zoomed, margin=margin, colour=colour, occluded=occluded
            )
            augment(rendering, augmentations, rng)
            return sample(rendering.image, rendering.place(states[row]))

        return self._workers.stack_random(values_of, len(indices), rng)

    def _crop_map(self, source: int) -> _CropMap:
        pose = self.poses[source]
        is_mirror_image = source >= self.n_samples
        in_photo = as_complex(pose.apply([(0, 0), (1, 0)]))
        if is_mirror_image:
            in_photo = -in_photo.conj()
        origin, unit_x = self.photos.crops[source % self.n_samples].locate(in_photo).tolist()
        return _CropMap(
            linear=unit_x - origin, shift=origin, flipped=is_mirror_image != pose.mirrored
        )

    def _warp(self, shapes: Array, variants: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Every example's offsets and points. The first variant of each shape has no warp."""
        points = np.tile(shapes, (variants, 1))
        offsets = np.zeros((len(points), *self._grid.nodes.shape), np.complex64)
        warped_points, warped_offsets = points[len(shapes) :], offsets[len(shapes) :]
        blocks = blocks_of(len(warped_points), _WARPS_AT_ONCE)
        generators = rng.spawn(len(blocks))

        def warp(number: int) -> None:
            block, rng = blocks[number], generators[number]
            strengths = rng.uniform(*_WARP_STRENGTH_RANGE, len(warped_points[block]))
            warped_offsets[block], warped_points[block] = random_warps(
                self._grid, self.basis, warped_points[block], strengths, rng
            )

        self._workers.map(warp, range(len(blocks)))
        return offsets, points

    def _nodes_round(self, index: int, margin: float) -> tuple[slice, slice]:
        """The rows and columns of the grid that hold an example's points and a margin."""
        low, high = self._corners_in_cells[index]
        reach = margin * self.extent / self._grid.step
        rows = slice(max(0, int(low.imag - reach)), int(high.imag + reach) + 2)
        columns = slice(max(0, int(low.real - reach)), int(high.real + reach) + 2)
        return rows, columns

    def _unwarped(self, index: int, colour: bool) -> tuple[Array, complex, complex]:
        """An example's whole crop, and the linear part and the shift that lead into it."""
        image = self.photo(self.sample[index], colour=colour).image
        to_crop = self._crop_maps[self.source[index]]
        if not to_crop.flipped:
            return image, to_crop.linear, to_crop.shift
        shift = image.shape[1] - 1 - to_crop.shift.conjugate()
        return image[:, ::-1].copy(), -to_crop.linear.conjugate(), shift

    def _resample(
        self, index: int, scale: float, margin: float, colour: bool
    ) -> tuple[Array, complex, complex]:
        """As `_unwarped`, for an example that is read from its crop through its warp."""
        crop = self.photos.crops[self.sample[index]]
        to_crop = self._crop_maps[self.source[index]]
        native = abs(to_crop.linear)
        pixels_per_cell = max(2, round(min(scale, native) * self._grid.step))
        zoom = pixels_per_cell / self._grid.step
        level = int(math.log2(_MOST_LEVEL_ENLARGEMENT * native / zoom))
        level = min(max(0, level), len(crop.grey) - 1)

        # Where in that level of the crop each node looks.
        rows, columns = self._nodes_round(index, margin)
        nodes = self._grid.nodes[rows, columns]
        places = nodes + self._offsets[index, rows, columns]
        if to_crop.flipped:
            places = places.conj()
        places = places * (to_crop.linear / 2**level)
        places += (to_crop.shift + HALF_PIXEL) / 2**level - HALF_PIXEL

        pixels = (crop.colour if colour else crop.grey)[level]
        image = _core.warp(pixels, places[..., None].view(np.float32), pixels_per_cell)
        return image, zoom, -complex(nodes[0, 0]) * zoom
