"""New poses from pairs of pictures: one side of a straight seam from each.

A few pictures show a few whole poses, which a network would learn by heart. An open hand spliced
with a fist has some fingers up and some down, so the network must look at each part for itself.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.sources import Derived, Source, framed, sampling_weights
from pdmcore.training.states import as_complex, as_pairs

# Lengths are shares of the window.
_ALIGNING_ROUNDS = 6
# A point's twin is the same landmark in the other picture.
_ALIGNED_WITHIN = 0.045  # a point that is further from its twin has less and less say in the pose
_ALIGNED_SHARE = 0.3  # of the points, which must be aligned, or the two have no common part
_SEAMS_TRIED = 64
_SEAM_WIDTH = 0.04  # over which one picture fades into the other
_LEAST_NOVELTY = 0.08  # how far some point on each side must lie from its twin
_LEAST_SHARED_POINTS = 3
_MOST_SPLICES = 500  # about 100 MB


def splices(
    sources: Sequence[Source], shape: ShapeModel, *, tries: int, rng: np.random.Generator
) -> list[Derived]:
    """Splices of random pairs. Pairs in much the same pose give none, so a rigid object has few."""
    made = []
    pairs = rng.choice(len(sources), (tries, 2), p=sampling_weights(sources))
    for first, second in pairs.tolist():
        source = _spliced(sources[first], sources[second], rng)
        if source is not None:
            filled = shape.complete(as_pairs(source.points)[None])[0]
            made.append(Derived(framed(source, as_complex(filled), shape), (first, second)))
        if len(made) == _MOST_SPLICES:
            break
    return made


def _spliced(base: Source, other: Source, rng: np.random.Generator) -> Source | None:
    """`base` with a part of `other`, still under the window of `base`."""
    shared = ~np.isnan(base.points + other.points)
    if base.mirrored != other.mirrored or shared.sum() < _LEAST_SHARED_POINTS:
        return None
    size = abs(base.linear)
    linear, shift = _alignment(other.points[shared], base.points[shared], size)
    moved = linear * other.points + shift
    if np.quantile(abs(moved - base.points)[shared], _ALIGNED_SHARE) > _ALIGNED_WITHIN * size:
        return None
    seam = _seam(base.points[shared], moved[shared], size, rng)
    if seam is None:
        return None

    height, width = base.image.shape[:2]
    matrix = np.array(
        [[linear.real, -linear.imag, shift.real], [linear.imag, linear.real, shift.imag]]
    )
    image = cv2.warpAffine(other.image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    pixels = np.arange(width) + 1j * np.arange(height)[:, None]
    share = (0.5 + _beyond(pixels, *seam) / (_SEAM_WIDTH * size)).clip(0, 1).astype(np.float32)
    # A point that only one picture has goes with the side on which it lies there.
    is_taken = _beyond(np.where(np.isnan(moved), base.points, moved), *seam) > 0
    return replace(
        base.only_points(),
        image=cv2.blendLinear(image, base.image, share, 1 - share),
        points=np.where(is_taken, moved, base.points),
        visible=np.where(is_taken, other.visible, base.visible),
    )


def _alignment(points: Array, targets: Array, size: float) -> tuple[complex, complex]:
    """The similarity that lays the parts that have not moved on each other, by reweighting."""
    weights = np.ones(len(points))
    for _ in range(_ALIGNING_ROUNDS):
        design = np.column_stack([points, np.ones(len(points))]) * weights[:, None]
        (linear, shift), *_ = np.linalg.lstsq(design, targets * weights)
        weights = 1 / np.hypot(abs(linear * points + shift - targets), _ALIGNED_WITHIN * size)
    return complex(linear), complex(shift)


def _seam(
    points: Array, twins: Array, size: float, rng: np.random.Generator
) -> tuple[complex, complex] | None:
    """A place on a line, and its normal. It parts no point from its twin, and both sides differ."""
    places = rng.choice(points, (_SEAMS_TRIED, 2)).mean(axis=1, keepdims=True)
    normals = np.exp(2j * np.pi * rng.random((_SEAMS_TRIED, 1)))
    is_beyond = _beyond(points, places, normals) > 0
    parts_none = (is_beyond == (_beyond(twins, places, normals) > 0)).all(axis=1)
    gaps = abs(points - twins) / size
    novelty = np.minimum((gaps * is_beyond).max(axis=1), (gaps * ~is_beyond).max(axis=1))
    good = np.flatnonzero(parts_none & (novelty > _LEAST_NOVELTY))
    return (places[good[0], 0], normals[good[0], 0]) if len(good) else None


def _beyond(points: Array, place: Array | complex, normal: Array | complex) -> Array:
    """How far points lie beyond a line."""
    return np.asarray(((points - place) * np.conj(normal)).real)
