"""Augmentations of what a picture shows: its background, occluders, and parts out of place.

Lengths are shares of the object's size.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.examples.augmentation import Picture
from pdmcore.training.examples.backgrounds import random_piece
from pdmcore.training.examples.crops import with_channels_of
from pdmcore.training.examples.occluders import Occluder
from pdmcore.training.states import as_pairs

_KEPT_RANGE = (0.03, 0.09)  # of the photo round the points' hull, where there is no mask

_CUT_RANGE = (-0.05, 0.3)  # of the object that lies beyond the edge of the picture

_DISTANCE_RANGE = (0.12, 0.35)  # that a part is displaced: about the tolerance, and beyond
_REACH = 0.65  # the deviation of the region that moves, over the distance; under 0.61 it would fold
_INVERSION_ITERATIONS = 40  # the warp is nearly as steep as it can be, so they converge slowly


@dataclass(frozen=True)
class SwapBackground:
    """Lays the object on a piece of one of these pictures.

    In a few photos, or before a fixed camera, what lies behind the object predicts its place as
    well as the object does.
    """

    backgrounds: Sequence[Array]

    def __call__(self, picture: Picture, rng: np.random.Generator) -> None:
        image = picture.image
        mask = _hull_mask(picture, rng) if picture.mask is None else picture.mask
        behind = with_channels_of(image, random_piece(self.backgrounds, image.shape[1::-1], rng))
        share = mask / np.float32(255)
        picture.image = cv2.blendLinear(image, behind, share, 1 - share)


def _hull_mask(picture: Picture, rng: np.random.Generator) -> Array:
    thickness = 1 + 2 * round(rng.uniform(*_KEPT_RANGE) * picture.size)
    hull = cv2.convexHull(as_pairs(picture.placed).astype(np.int32))
    mask = np.zeros(picture.image.shape[:2], np.uint8)
    cv2.fillConvexPoly(mask, hull, (255,))
    cv2.polylines(mask, [hull], True, (255,), thickness)
    return cv2.blur(mask, (thickness, thickness))


@dataclass(frozen=True)
class Occlude:
    """Paints over some of the points, with from `least` to `most` occluders."""

    radius_range: tuple[float, float]
    most: int = 1
    least: int = 1

    def __call__(self, picture: Picture, rng: np.random.Generator) -> None:
        placed = picture.placed
        for _ in range(rng.integers(self.least, self.most + 1)):
            radius = rng.uniform(*self.radius_range) * picture.size
            occluder = Occluder.over(placed[rng.integers(len(placed))], radius, rng)
            occluder.paint(picture.image, zoom=1, shift=0)
            picture.cover = np.fmax(picture.cover, occluder.depth(picture.points))


def cut_by_edge(picture: Picture, rng: np.random.Generator) -> None:
    """The picture ends within the object, and its last pixels repeat, as the core reads them.

    A network that has not seen those streaks takes them for more of the object.
    """
    outwards = np.exp(2j * np.pi * rng.random())
    reaches = (picture.points / outwards).real
    edge = np.nanmax(reaches) - rng.uniform(*_CUT_RANGE) * picture.size
    height, width = picture.image.shape[:2]
    places = np.arange(width) + 1j * np.arange(height)[:, None]
    reads = places - outwards * np.maximum((places / outwards).real - edge, 0)
    x, y = reads.real.astype(np.float32), reads.imag.astype(np.float32)
    picture.image = cv2.remap(picture.image, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    picture.cover = np.fmax(picture.cover, reaches > edge)


@dataclass(frozen=True, eq=False)
class DisplacePart:
    """Drags one point a long way by a smooth warp, as when a finger bends or a thumb swings out.

    `chances` are each point's of being the one.
    """

    chances: Array

    def __call__(self, picture: Picture, rng: np.random.Generator) -> None:
        image, points = picture.image, picture.points
        distance = rng.uniform(*_DISTANCE_RANGE) * picture.size
        move = distance * np.exp(2j * np.pi * rng.random())
        target = rng.choice(points, p=self.chances) + move

        def share(coordinates: Array, centre: float) -> Array:
            return np.asarray(np.exp(-0.5 * ((coordinates - centre) / (_REACH * distance)) ** 2))

        # The new z shows the old z − move × a Gaussian round the target.
        x = np.arange(image.shape[1], dtype=np.float32)
        y = np.arange(image.shape[0], dtype=np.float32)[:, None]
        shares = share(x, float(target.real)) * share(y, float(target.imag))
        old_x = (x - float(move.real) * shares).astype(np.float32, copy=False)
        old_y = (y - float(move.imag) * shares).astype(np.float32, copy=False)
        picture.image = cv2.remap(
            image, old_x, old_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        new = points
        for _ in range(_INVERSION_ITERATIONS):
            new = points + move * share(new.real, target.real) * share(new.imag, target.imag)
        picture.points = new
