"""Pictures with no object in them, from which a model learns what it is not looking for.

The constants only aim at variety; none is finely tuned.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.examples.augmentation import Picture, augment
from pdmcore.training.examples.crops import Thumbnail
from pdmcore.training.examples.lighting import RELIGHT
from pdmcore.training.states import ShapeBasis, as_pairs, corners, longer_side

_SIDE = 256  # pixels of a picture that is not a whole photo
_NOMINAL_OBJECT_SIZE = 100  # pixels, which sets how much relighting may blur

_GIVEN_SHARE = 0.6  # of the pictures, which are pieces of the user's own if there are any
_PIECE_RANGE = (0.3, 1.0)  # the share of a picture that a piece of it spans
_TURNED_SHARE = 0.5  # of a network's empty examples

_HOLE_GROWTH = 1.25  # the hole that removes an object, over the object's size
_LEAST_HOLE_MARGIN = 0.05  # as a share of the object's size, for objects whose points form a line
_HOLE_FEATHER = (9, 9)  # pixels
_DETAIL_RADIUS = 0.2  # as a share of the object's diagonal
_LEAST_DETAIL_RADIUS = 4  # pixels
_NOISE_OCTAVES = 6
_NOISE_RANGE = (2, 70)  # the deviation of a picture of noise, in grey levels

_CLUTTER_COUNT_RANGE = (8, 150)
_LEAST_CLUTTER_RADIUS = 3  # pixels
_CLUTTER_TINT_RANGE = (0.75, 1.25)  # each channel's gain
_UPRIGHT_SHARE = 0.4  # of cluttered pictures, whose edges are level or upright as a room's are
_WIRY_SHARE = 0.25  # of cluttered pictures, which have only outlines
_CLUTTER_BLUR_RANGE = (0.6, 2)  # pixels

_LINE_COUNT_RANGE = (4, 30)
_LINE_TILT = 0.3  # the deviation from upright or level, in radians
_LINE_WIDTH_RANGE = (0.05, 0.9)  # as a share of the mean distance between lines
_LINE_LENGTH_RANGE = (0.15, 0.6)  # half a line, as a share of the picture's side
_LINE_BEND = 0.1  # the deviation of an end's offset, as a share of half the line
_LINE_TONE = 20  # the deviation between lines, in grey levels
_LINE_VERTICES = 12

_SIZE_RANGE = (0.2, 0.9)  # of a scattered state, as a share of the picture's shorter side
_CENTRE_RANGE = (0.2, 0.8)  # as a share of the picture's width and height
_TILT = 0.2  # the deviation of a scattered state's rotation, in radians
_QUARTER_TURNED_SHARE = 0.5


@dataclass(frozen=True)
class Backgrounds:
    """Draws relit pictures with no object, in the format of the photos' thumbnails.

    Some are pieces of the pictures that the user has `given`. The rest are made up.
    """

    thumbnails: Sequence[Thumbnail]
    given: Sequence[Array] = ()

    def draw(self, rng: np.random.Generator) -> Array:
        """A background of a random kind."""
        if self.given and rng.random() < _GIVEN_SHARE:
            return _relit(random_piece(self.given, (_SIDE, _SIDE), rng), rng)
        thumbnail = self.thumbnails[int(rng.integers(len(self.thumbnails)))]
        shares = {_emptied: 0.35, _detail: 0.1, _clutter: 0.35, _noise: 0.15, _blank: 0.05}
        make = list(shares)[rng.choice(len(shares), p=list(shares.values()))]
        return _relit(make(thumbnail, rng), rng)

    def draw_lines(self, rng: np.random.Generator) -> Array:
        """A background of nearly parallel curves, such as fingers, veins or railings make."""
        return _relit(_lines(self.thumbnails[0], rng), rng)

    def pool(self, count: int, rng: np.random.Generator) -> list[Array]:
        """`count` new backgrounds and all that were given, for `random_piece`."""
        return [*(self.draw(rng) for _ in range(count)), *self.given]


def random_piece(
    pictures: Sequence[Array], size: tuple[int, ...], rng: np.random.Generator
) -> Array:
    """A square of one of the pictures, resized to this width and height."""
    picture = pictures[int(rng.integers(len(pictures)))]
    length = max(1, int(min(picture.shape[:2]) * rng.uniform(*_PIECE_RANGE)))
    top, left = (rng.integers(whole - length + 1) for whole in picture.shape[:2])
    return cv2.resize(picture[top : top + length, left : left + length], size)


def empty_example(pictures: Sequence[Array], side: int, rng: np.random.Generator) -> Array:
    """A piece that is turned and relit, as objects are, so that neither gives an object away."""
    piece = random_piece(pictures, (side, side), rng)
    if rng.random() < _TURNED_SHARE:
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), rng.uniform(0, 360), 1)
        piece = cv2.warpAffine(piece, turn, (side, side), borderMode=cv2.BORDER_REFLECT)
    return _relit(piece, rng)


def central_piece(pictures: Sequence[Array], side: int, rng: np.random.Generator) -> Array:
    """A turned square of one of the pictures. Most are near its middle, where its subject is."""
    picture = pictures[int(rng.integers(len(pictures)))]
    whole = np.array(picture.shape[1::-1])
    length = whole.min() * rng.uniform(*_PIECE_RANGE)
    centre = (whole + (whole - length) * rng.uniform(-1, 1, 2) ** 3) / 2
    move = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), side / length)
    move[:, 2] += side / 2 - centre
    return cv2.warpAffine(picture, move, (side, side), borderMode=cv2.BORDER_REPLICATE)


def _relit(image: Array, rng: np.random.Generator) -> Array:
    return augment(Picture(image, np.zeros(0), _NOMINAL_OBJECT_SIZE), RELIGHT, rng).image


def _lines(thumbnail: Thumbnail, rng: np.random.Generator) -> Array:
    image = _blank(thumbnail, rng)
    first, second = rng.normal(0, _LINE_TILT, 2) + np.pi / 2 * rng.integers(2)
    count = int(rng.integers(*_LINE_COUNT_RANGE))
    widest = _SIDE / count * rng.uniform(*_LINE_WIDTH_RANGE)
    tone = rng.uniform(0, 255)
    along = np.linspace(-1, 1, _LINE_VERTICES)
    for share in np.sort(rng.random(count)):
        # Each is an arc of a parabola. Their directions fan out from the first to the second.
        arc = rng.uniform(*_LINE_LENGTH_RANGE) * (along + 1j * rng.normal(0, _LINE_BEND) * along**2)
        centred = (arc + 1j * (share - 0.5)) * np.exp(1j * (first + share * (second - first)))
        vertices = as_pairs(_SIDE * (centred + 0.5 + 0.5j)).astype(np.int32)
        colour = (tone + rng.normal(0, _LINE_TONE),) * 3
        thickness = 1 + int(widest * rng.uniform(0.5, 1))
        cv2.polylines(image, [vertices], False, colour, thickness, cv2.LINE_AA)
    return image


def scattered_states(
    basis: ShapeBasis, image: Array, count: int, rng: np.random.Generator
) -> Array:
    """States of the mean shape, at random places, sizes and rotations in an image."""
    height, width = image.shape[:2]
    least, most = np.log(_SIZE_RANGE)
    sizes = min(width, height) * np.exp(rng.uniform(least, most, count))
    tilts = rng.normal(0, _TILT, count)
    quarters = rng.integers(0, 4, count)
    quarters = np.where(rng.random(count) < _QUARTER_TURNED_SHARE, quarters, 0)
    rotations = np.exp(1j * (tilts + quarters * np.pi / 2))
    x = width * rng.uniform(*_CENTRE_RANGE, count)
    y = height * rng.uniform(*_CENTRE_RANGE, count)
    return basis.mean_states(sizes / basis.extent * rotations, x + 1j * y)


def _emptied(thumbnail: Thumbnail, rng: np.random.Generator) -> Array:
    """A photo with its objects painted out."""
    mask = np.zeros(thumbnail.image.shape[:2], np.uint8)
    for shape in thumbnail.shapes:
        wider = shape.mean() + _HOLE_GROWTH * (shape - shape.mean())
        hull = cv2.convexHull(as_pairs(wider).astype(np.int32))
        cv2.fillConvexPoly(mask, hull, (255,))
        thickness = round(2 * _LEAST_HOLE_MARGIN * float(longer_side(shape))) + 1
        cv2.polylines(mask, [hull], True, (255,), thickness)
    # Another part of the photo fills the hole, as a flat fill would have the object's outline.
    height, width = thumbnail.image.shape[:2]
    filler = np.roll(thumbnail.image[::-1], (height // 3, width // 2), axis=(0, 1))
    share = cv2.blur(mask, _HOLE_FEATHER) / np.float32(255)
    return cv2.blendLinear(filler, thumbnail.image, share, 1 - share)


def _detail(thumbnail: Thumbnail, rng: np.random.Generator) -> Array:
    """A piece of an object, rotated and too enlarged to hold the whole of it."""
    low, high = corners(thumbnail.shapes[0])
    height, width = thumbnail.image.shape[:2]
    radius = max(_LEAST_DETAIL_RADIUS, int(_DETAIL_RADIUS * abs(high - low)))
    x = int(np.clip(rng.uniform(low.real, high.real), 0, width - 1))
    y = int(np.clip(rng.uniform(low.imag, high.imag), 0, height - 1))
    piece = thumbnail.image[max(0, y - radius) : y + radius, max(0, x - radius) : x + radius]
    return _enlarged(np.rot90(piece, int(rng.integers(1, 4))).copy())


def _clutter(thumbnail: Thumbnail, rng: np.random.Generator) -> Array:
    """Overlapping shapes of all sizes: the dead leaves model, whose edges are like a photo's."""
    image = _blank(thumbnail, rng)
    count = int(rng.integers(*_CLUTTER_COUNT_RANGE))
    # Most are small, and the large ones are drawn first.
    radii = np.sort(_SIDE / 2 * rng.random(count) ** 3 + _LEAST_CLUTTER_RADIUS)[::-1]
    tones = rng.uniform(0, 255, (count, 1)) * rng.uniform(*_CLUTTER_TINT_RANGE, (count, 3))
    upright = rng.random() < _UPRIGHT_SHARE
    wiry = rng.random() < _WIRY_SHARE
    looks = rng.random((count, 5)).tolist()
    for radius, tone, look in zip(radii.tolist(), tones.tolist(), looks, strict=True):
        x, y, aspect, rotation, style = look
        degrees = 90 * round(rotation) if upright else 180 * rotation
        box = ((x * _SIDE, y * _SIDE), (2 * radius, 2 * radius * aspect + 1), degrees)
        if wiry:
            cv2.ellipse(image, box, tone, thickness=1 + int(3 * style))
        elif style < 0.5:
            cv2.ellipse(image, box, tone, thickness=cv2.FILLED)
        else:
            cv2.fillConvexPoly(image, cv2.boxPoints(box).astype(np.int32), tone)
    return cv2.GaussianBlur(image, (0, 0), rng.uniform(*_CLUTTER_BLUR_RANGE))


def _noise(thumbnail: Thumbnail, rng: np.random.Generator) -> Array:
    side = int(_SIDE / 2 ** rng.integers(0, _NOISE_OCTAVES))
    grain = rng.standard_normal((side, side, *thumbnail.image.shape[2:]), np.float32)
    noise = 128 + rng.uniform(*_NOISE_RANGE) * grain
    return _enlarged(noise.clip(0, 255).astype(np.uint8))


def _blank(thumbnail: Thumbnail, rng: np.random.Generator) -> Array:
    return np.full((_SIDE, _SIDE, *thumbnail.image.shape[2:]), rng.integers(256), np.uint8)


def _enlarged(image: Array) -> Array:
    return cv2.resize(image, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC)
