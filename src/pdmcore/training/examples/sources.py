"""What a network's training keeps of each picture, and the window through which it looks.

A window is a square. In its own coordinates the side is 1 and the middle is 0.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.data.dataset import Dataset
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.crops import HALF_PIXEL, samples_by_photo
from pdmcore.training.states import as_complex, as_pairs, corners
from pdmcore.training.workers import Workers

FILL = 0.72
"""The share of its window that an object spans. The rest is room for it to move and to unfold."""

CLOSE_UP = 2.5
"""After a forward pass on the whole image, each point gets one on a crop enlarged this much."""

# Pixels to a sample of the crop. The core's pyramid gives between 1.1 and 2.3.
_RESOLUTION = 1.8
_CONTEXT = 1.2  # windows from the middle, each way, which a moved and enlarged window may reach

# Parts that move apart before a fixed camera have no shape worth a window. That is so where the
# best pose leaves this share of the shape's size unexplained. Bending hands leave about a third,
# and a paw that reaches for a lever a half.
_LEAST_SHAPELESSNESS = 0.42
# For the whole image to be used, the best pose must also leave this share of how far the points
# stray from their usual places in the picture. An object that wanders about leaves far less.
_LEAST_LEFT_BY_POSE = 0.25

_LIKE_POSE = 0.1  # of the window: how far the furthest point may be from its place in a like pose
_RARITY_POWER = 0.8  # 1 would show every pose equally often, and 0 every source
_MOST_COMPARED = 200  # sources, with which each is compared


@dataclass(frozen=True, kw_only=True)
class Source:
    """A reduced piece of a picture. The window's z lies at `centre` + `linear` × z in it.

    A `mirrored` window first negates z's real part.
    """

    image: Array  # BGR, with a fourth channel once the object has been cut out
    points: Array  # NaN where missing
    visible: Array
    depths: Array  # of the points, from their mean, as shares of the window; NaN where unknown
    attributes: Array  # standardised; NaN where unknown
    is_alone: bool = True  # whether no other object is labelled in its picture
    centre: complex
    linear: complex
    mirrored: bool = False
    # The window that the core takes if it mistakes the handedness: its centre's offset from this
    # one's, and its linear part, both over `linear`.
    wrong_handed_window: tuple[complex, complex] = (0, 1)

    def only_points(self) -> "Source":
        """The same, with its depths and attributes unknown."""
        return replace(self, depths=self.depths * np.nan, attributes=self.attributes * np.nan)


@dataclass(frozen=True)
class Derived:
    """A source that was made from others, and their indices."""

    source: Source
    parents: tuple[int, ...]


def needs_whole_image(data: Dataset) -> bool:
    """Whether the points are better looked for in the whole picture than round the last shape."""
    if len(samples_by_photo(data)) < len(data):
        return False  # one forward pass cannot find several objects in a picture
    labels = as_complex(data.shapes)
    shape = ShapeModel.train(data, variance=1.0)
    _, poses = shape.decompose(data.shapes)
    posed_mean = as_complex(poses.apply(np.tile(shape.mean, (len(data), 1, 1))))
    # A pose can match any two points, so it flatters a shape that has few.
    n_points = max(3, np.median(np.count_nonzero(~np.isnan(labels), axis=1)))
    left_by_pose = _typical_length(labels - posed_mean) * (n_points / (n_points - 2)) ** 0.5
    size = _typical_length(labels - np.nanmean(labels, axis=1, keepdims=True))
    straying = _typical_length(labels - np.nanmean(labels, axis=0))
    return bool(left_by_pose > max(_LEAST_SHAPELESSNESS * size, _LEAST_LEFT_BY_POSE * straying))


def read_sources(
    data: Dataset,
    shape: ShapeModel,
    *,
    side: float,
    whole_image: bool,
    workers: Workers,
    depths: Array | None = None,
) -> list[Source]:
    """One for each sample, with the window that the core would take round its labels.

    `depths` are (samples, points), in pixels.
    """
    filled = as_complex(shape.complete(data.shapes))
    attributes = _standardised(data.attributes, len(data))

    def source_of(image: Array, index: int, is_alone: bool) -> Source:
        height, width = image.shape[:2]
        source = Source(
            image=image,
            points=as_complex(data.shapes[index]),
            visible=data.visible[index],
            depths=np.full(len(shape.mean), np.nan),
            attributes=attributes[index],
            is_alone=is_alone,
            centre=complex(width, height) / 2 - HALF_PIXEL,
            linear=complex(max(width, height)),
        )
        if not whole_image:
            source = trimmed(framed(source, filled[index], shape))
        if depths is not None:
            centred = depths[index] - np.nanmean(depths[index])
            source = replace(source, depths=centred / abs(source.linear))
        return reduced(source, side)

    def read(samples: list[int]) -> dict[int, Source]:
        image = data.image(samples[0])
        return {index: source_of(image, index, len(samples) == 1) for index in samples}

    by_sample: dict[int, Source] = {}
    for of_photo in workers.map(read, samples_by_photo(data)):
        by_sample |= of_photo
    return [by_sample[index] for index in range(len(data))]


def _standardised(attributes: Mapping[str, Array], n_samples: int) -> Array:
    """(samples, attributes), each with a mean of 0 and a deviation of 1."""
    columns = [(own - np.nanmean(own)) / (np.nanstd(own) or 1) for own in attributes.values()]
    return np.reshape(columns, (len(columns), n_samples)).T


def reduced(source: Source, side: float) -> Source:
    """The source with no more pixels than a crop of this side needs."""
    zoom = _zoom_for(side, source.linear, source.image)
    shift = HALF_PIXEL * (zoom - 1)
    return replace(
        source,
        image=_resized(source.image, zoom),
        points=source.points * zoom + shift,
        centre=source.centre * zoom + shift,
        linear=source.linear * zoom,
    )


def close_ups(sources: Sequence[Source]) -> list[Derived]:
    """A window round each labelled point of these whole images, for that point alone."""
    return [
        Derived(
            replace(source.only_points(), centre=complex(point), linear=source.linear / CLOSE_UP),
            (index,),
        )
        for index, source in enumerate(sources)
        for point in source.points[~np.isnan(source.points)]
    ]


def sampling_weights(sources: Sequence[Source]) -> Array:
    """How often to show each source, as shares of 1. Sources in a common pose get less."""
    points = np.array([(source.points - source.centre) / source.linear for source in sources])
    points = np.where([[source.mirrored] for source in sources], -points.conj(), points)
    others = points[:: math.ceil(len(points) / _MOST_COMPARED)]
    gaps = [np.fmax.reduce(abs(others - own), axis=1, initial=0) for own in points]
    weights = (1 + np.exp(-np.square(gaps) / (2 * _LIKE_POSE**2)).sum(axis=1)) ** -_RARITY_POWER
    return np.asarray(weights / weights.sum())


def framed(source: Source, complete: Array, shape: ShapeModel) -> Source:
    """The source under the window that the core would take round its `complete` points."""
    mirrored = bool(shape.decompose(as_pairs(complete))[1].mirrored)
    mean = as_complex(shape.mean)
    centre, linear = _window_round(complete, -mean.conj() if mirrored else mean)
    other_centre, other_linear = _window_round(complete, mean if mirrored else -mean.conj())
    return replace(
        source,
        centre=centre,
        linear=linear,
        mirrored=mirrored,
        wrong_handed_window=((other_centre - centre) / linear, other_linear / linear),
    )


def _window_round(points: Array, mean: Array) -> tuple[complex, complex]:
    """The centre and linear part of the square round points, turned as the mean fits them."""
    rotation = np.exp(1j * np.angle(mean.conj() @ points))
    low, high = corners(points / rotation)
    side = max((high - low).real, (high - low).imag) / FILL
    return complex(rotation * (low + high) / 2), complex(rotation * side)


def trimmed(source: Source) -> Source:
    """The source with only the pixels that a moved and enlarged window may reach."""
    centre, reach = source.centre, _CONTEXT * abs(source.linear)
    left, top = max(0, int(centre.real - reach)), max(0, int(centre.imag - reach))
    piece = source.image[top : int(centre.imag + reach) + 1, left : int(centre.real + reach) + 1]
    origin = complex(left, top)
    return replace(source, image=piece, points=source.points - origin, centre=centre - origin)


def _typical_length(offsets: Array) -> float:
    """The root mean square of complex offsets, of which some may be NaN."""
    return float(np.sqrt(np.nanmean(abs(offsets) ** 2)))


def _zoom_for(side: float, linear: complex, image: Array) -> float:
    return min(1.0, max(_RESOLUTION * side / abs(linear), 1 / min(image.shape[:2])))


def _resized(piece: Array, zoom: float) -> Array:
    pixels = np.dstack([piece] * 3) if piece.ndim == 2 else np.ascontiguousarray(piece[..., :3])
    return cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
