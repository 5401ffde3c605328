"""Pictures with no object in them, from which a model learns what it is not looking for."""

import numpy as np

from pdmcore.arrays import Array
from pdmcore.opencv import cv2
from pdmcore.train.crops import Thumbnail
from pdmcore.train.space import POSE_TERMS, Space, as_pairs, corners

_SIDE = 256


def background(thumbnails: list[Thumbnail], rng: np.random.Generator) -> Array:
    """A photo with its objects painted out, clutter, noise or a blank, in the photos' format."""
    thumbnail = thumbnails[rng.integers(len(thumbnails))]
    channels = thumbnail.image.shape[2:]
    kind = rng.random()
    if kind < 0.35:
        return _emptied(thumbnail)
    if kind < 0.45:  # a detail of a photo, too enlarged to hold a whole object
        low, high = corners(thumbnail.shapes[0])
        height, width = thumbnail.image.shape[:2]
        half = max(4, int(0.2 * abs(high - low)))
        x, y = (
            int(np.clip(rng.uniform(a, b), 0, side - 1))
            for a, b, side in ((low.real, high.real, width), (low.imag, high.imag, height))
        )
        piece = thumbnail.image[max(0, y - half) : y + half, max(0, x - half) : x + half]
        return cv2.resize(
            np.rot90(piece, int(rng.integers(1, 4))).copy(),
            (_SIDE, _SIDE),
            interpolation=cv2.INTER_CUBIC,
        )
    if kind < 0.8:
        return _clutter(channels, rng)
    if kind < 0.95:
        detail = int(_SIDE / 2 ** rng.integers(0, 6))
        noise = rng.normal(128, rng.uniform(2, 70), (detail, detail, *channels))
        return cv2.resize(
            noise.clip(0, 255).astype(np.uint8), (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC
        )
    return np.full((_SIDE, _SIDE, *channels), rng.integers(256), np.uint8)


def scattered(space: Space, image: Array, count: int, rng: np.random.Generator) -> Array:
    """States of the mean shape, at random places, sizes and turns in an image."""
    height, width = image.shape[:2]
    size = min(width, height) * np.exp(rng.uniform(np.log(0.2), np.log(0.9), count))
    turn = (
        rng.normal(0, 0.2, count)
        + rng.integers(0, 4, count) * (rng.random(count) < 0.5) * np.pi / 2
    )
    centre = width * rng.uniform(0.2, 0.8, count) + 1j * height * rng.uniform(0.2, 0.8, count)
    states = np.zeros((count, space.n_terms), np.float32)
    states[:, :POSE_TERMS] = np.hstack(
        [as_pairs(size / space.extent * np.exp(1j * turn)), as_pairs(centre)]
    )
    return states


def _emptied(thumbnail: Thumbnail) -> Array:
    mask = np.zeros(thumbnail.image.shape[:2], np.uint8)
    for shape in thumbnail.shapes:
        wider = shape.mean() + 1.25 * (shape - shape.mean())
        cv2.fillConvexPoly(mask, cv2.convexHull(as_pairs(wider).astype(np.int32)), (255,))
    # Another part of the photo fills the hole, as a flat fill would have the object's outline.
    height, width = thumbnail.image.shape[:2]
    filler = np.roll(thumbnail.image[::-1], (height // 3, width // 2), axis=(0, 1))
    share = (cv2.blur(mask, (9, 9)) / 255).astype(np.float32)
    return cv2.blendLinear(filler, thumbnail.image, share, 1 - share)


def _clutter(channels: tuple[int, ...], rng: np.random.Generator) -> Array:
    """Overlapping shapes of all sizes, whose edges have much the statistics of a photo's."""
    image = np.full((_SIDE, _SIDE, *channels), rng.integers(256), np.uint8)
    count = int(rng.integers(8, 150))
    sizes = np.sort(_SIDE * 0.5 * rng.random(count) ** 3 + 3)[::-1]
    tones = rng.uniform(0, 255, (count, 1)) * rng.uniform(0.75, 1.25, (count, 3))
    upright, wiry = rng.random() < 0.4, rng.random() < 0.25
    for size, tone, (x, y, squash, angle, kind) in zip(
        sizes, tones.tolist(), rng.random((count, 5)).tolist(), strict=True
    ):
        box = (
            (x * _SIDE, y * _SIDE),
            (2 * size, 2 * size * squash + 1),
            90 * round(angle) if upright else 180 * angle,
        )
        if kind < 0.5 or wiry:
            cv2.ellipse(image, box, tone, 1 + int(3 * kind) if wiry else -1)
        else:
            cv2.fillConvexPoly(image, cv2.boxPoints(box).astype(np.int32), tone)
    return cv2.GaussianBlur(image, (0, 0), rng.uniform(0.6, 2))
