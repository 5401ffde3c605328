"""What poor cameras make of a picture: motion, few pixels, dim or harsh light, and compression."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.workspace import Labels, Lot, Picture

_MOVING_SHARE = 0.45
_STREAK_RANGE = (0.04, 0.22)  # as a share of the object's size
_DISTANT_SHARE = 0.45
_DISTANT_SIZE_RANGE = (30, 60)  # pixels across the object
_SIDE_LIT_SHARE = 0.3
_LEAST_SHADE = 0.15  # the light on the dark side, over that on the bright one
_PENUMBRA_RANGE = (0.04, 0.3)  # as a share of the object's size
_DIM_SHARE = 0.4
_LEAST_EXPOSURE = 0.12
_TINT = 0.1  # the deviation of each channel's gain
_MOST_NOISE = 4  # a deviation, in grey levels
_JPEG_QUALITY_RANGE = (30, 90)


def poorly_taken(picture: Picture, rng: np.random.Generator) -> Picture:
    """The picture of some objects, with one or several of those faults."""
    image, objects = picture
    size = min(np.ptp(one.points[:, :2], axis=0).max() for one in objects)
    if rng.random() < _SIDE_LIT_SHARE:
        image = _side_lit(image, objects[0].points[:, :2], rng)
    if rng.random() < _MOVING_SHARE:
        image = _streaked(image, size * rng.uniform(*_STREAK_RANGE), rng.uniform(0, 180))
    if rng.random() < _DISTANT_SHARE:
        image, objects = reduced((image, objects), rng.uniform(*_DISTANT_SIZE_RANGE) / size)
    if rng.random() < _DIM_SHARE:
        gains = _LEAST_EXPOSURE ** rng.random() * rng.normal(1, _TINT, image.shape[2:])
        noise = rng.normal(0, rng.uniform(0, _MOST_NOISE), image.shape)
        image = (image * gains + noise).clip(0, 255).astype(np.uint8)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(*_JPEG_QUALITY_RANGE))]
    compressed = cv2.imencode(".jpg", image, quality)[1]
    return np.asarray(cv2.imdecode(compressed, cv2.IMREAD_UNCHANGED)), objects


def poorly_taken_round(image: Array, points: Array, rng: np.random.Generator) -> Array:
    """A picture with no object, with the faults that it would have if one lay at these points."""
    stand_in = Labels(points=points, visible=np.ones(len(points), bool), attributes={}, subject="")
    return poorly_taken((image, [stand_in]), rng)[0]


def poor_copies(lot: Lot, count: int, rng: np.random.Generator) -> Iterator[Picture]:
    """So many of the lot's pictures, each poorly taken."""
    for index in rng.permutation(len(lot))[:count]:
        path, objects = lot[index]
        yield poorly_taken((np.asarray(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)), objects), rng)


def reduced(picture: Picture, zoom: float) -> Picture:
    """The picture at `zoom` times its size, if that is smaller."""
    image, objects = picture
    zoom = min(1, zoom)

    def moved(labels: Labels) -> Labels:
        half_pixel = np.array([0.5, 0.5, 0])[: labels.points.shape[1]]
        return replace(labels, points=(labels.points + half_pixel) * zoom - half_pixel)

    return cv2.resize(image, None, None, zoom, zoom, cv2.INTER_AREA), list(map(moved, objects))


def _side_lit(image: Array, points: Array, rng: np.random.Generator) -> Array:
    """A shadow's edge passes through one of the points, in any direction."""
    x, y = points[rng.integers(len(points))]
    rows, columns = np.indices(image.shape[:2])
    angle = rng.uniform(0, 2 * np.pi)
    towards_light = (columns - x) * np.cos(angle) + (rows - y) * np.sin(angle)
    penumbra = rng.uniform(*_PENUMBRA_RANGE) * np.ptp(points, axis=0).max()
    light = np.interp(towards_light, (-penumbra, penumbra), (_LEAST_SHADE ** rng.random(), 1))
    return np.asarray((image.T * light.T).T, np.uint8)


def _streaked(image: Array, length: float, degrees: float) -> Array:
    reach = max(1, round(length / 2))
    level = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    level[reach] = 1
    kernel = cv2.warpAffine(level, cv2.getRotationMatrix2D((reach, reach), degrees, 1), level.shape)
    return cv2.filter2D(image, -1, kernel / kernel.sum())
