"""Asking the images whether labels lie on their objects.

Where labels are right, the edges round each landmark run the same way in every sample, once the
images are brought into one frame. Shape alone cannot tell a left hand from an upside-down label.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.data.dataset import Dataset
from pdmcore.errors import Error
from pdmcore.shape.alignment import fit_pose

# How much better one reading of the labels must agree than another to be believed. Agreement runs
# from -1 to 1. On hands, faces, wings, teeth and mice the right way up leads by 0.1 to 0.5.
CLEAR_LEAD = 0.08
# This many images are enough to show what the object looks like.
_MOST_IMAGES = 16

# The side of the common frame, in pixels.
_SIDE = 128
# The shape's RMS radius in the common frame, in pixels. It keeps the shape's ends in the frame.
_RADIUS = 26
# The standard deviation of the blur against noise, in the frame's pixels.
_PIXEL_BLUR = 1.0
# The standard deviation of the edges' blur, in the frame's pixels. It forgives a small label error.
_EDGE_BLUR = 2.0
# Where edges are read round each point, in the frame's pixels.
_ROUND_A_POINT = np.array([(x, y) for x in (-4, 0, 4) for y in (-4, 0, 4)])
# A large object is sampled up to this many times finer, and averaged, against aliasing.
_MOST_OVERSAMPLING = 2
# Keeps the direction of a flat patch at zero.
_TINY = 1e-6


class LabelledImage(NamedTuple):
    """A sample's grey pixels and points."""

    image: Array
    points: Array

    def flipped(self, axis: int) -> "LabelledImage":
        """A copy with x (axis 0) or y (axis 1) measured from the image's other edge."""
        points = self.points.copy()
        points[:, axis] = self.image.shape[1 - axis] - 1 - points[:, axis]
        return LabelledImage(self.image, points)


@dataclass(frozen=True, eq=False)
class EdgeTemplate:
    """The mean edges round each landmark, over some labelled images.

    Attributes:
        mean: the mean shape, to which each image is aligned.
        upright: the images are compared as they lie, and not turned with their shapes. That suits
            a fixed scene whose points move apart, where a shape's rotation means nothing.
        edges: the mean of the images' edge vectors.
        median_agreement: how well one image agrees with the others, at the median.
    """

    mean: Array
    upright: bool
    edges: Array
    median_agreement: float

    @classmethod
    def of(cls, images: list[LabelledImage], mean: Array, *, upright: bool) -> "EdgeTemplate":
        """The template of two images or more, whose mean shape is `mean`."""
        edges = np.array([_edges(labelled, mean, upright) for labelled in images])
        others = (edges.sum(axis=0) - edges) / (len(edges) - 1)
        agreement = float(np.median((edges * others).sum(axis=1)))
        return cls(mean=mean, upright=upright, edges=edges.mean(axis=0), median_agreement=agreement)

    @classmethod
    def best_of(cls, images: list[LabelledImage], mean: Array) -> "EdgeTemplate":
        """The template that turns with the shapes, unless the upright one is clearly better."""
        turned = cls.of(images, mean, upright=False)
        upright = cls.of(images, mean, upright=True)
        is_clearly_better = upright.median_agreement > turned.median_agreement + CLEAR_LEAD
        return upright if is_clearly_better else turned

    def agreement(self, labelled: LabelledImage) -> float:
        """How much the edges round these points are like the usual ones, from -1 to 1."""
        return float(_edges(labelled, self.mean, self.upright) @ self.edges)


def labelled_image(data: Dataset, index: int) -> LabelledImage | None:
    """A sample in grey, or None if it has no image that can be read."""
    if data.shapes.shape[2] != 2 or not data.has_image(index):
        return None
    try:
        image = np.ascontiguousarray(data.image(index))
    except Error:
        return None  # Whatever needs its pixels will name it.
    grey = image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return _reduced(LabelledImage(grey, data.shapes[index]))


def spread_images(data: Dataset, indices: Array) -> list[LabelledImage]:
    """A few of these samples, evenly spread."""
    pictured = [index for index in indices.tolist() if data.has_image(index)]
    spread = np.linspace(0, len(pictured) - 1, min(len(pictured), _MOST_IMAGES))
    found = (labelled_image(data, pictured[round(place)]) for place in spread)
    return [labelled for labelled in found if labelled]


def _reduced(labelled: LabelledImage) -> LabelledImage:
    """The image with no more pixels on its object than the common frame can use."""
    radius = np.sqrt(np.nanvar(labelled.points, axis=0).sum())
    height, width = labelled.image.shape[:2]
    factor = min(int(radius / (2 * _RADIUS)), width, height)
    if factor < 2:
        return labelled
    size = width // factor, height // factor
    image = cv2.resize(labelled.image, size, interpolation=cv2.INTER_AREA)
    return LabelledImage(image, (labelled.points + 0.5) * size / (width, height) - 0.5)


def _edges(labelled: LabelledImage, mean: Array, upright: bool) -> Array:
    """The edges round each point as one vector of unit length, so a product is an agreement.

    Half of it is the gradient. Half is the structure tensor, in which light on dark and dark on
    light are alike.
    """
    patch, places = _in_common_frame(labelled, mean, upright)
    down, across = np.gradient(cv2.GaussianBlur(patch.astype(np.float32), (0, 0), _PIXEL_BLUR))
    planes = across, down, across**2 - down**2, 2 * across * down
    field = cv2.GaussianBlur(np.dstack(planes), (0, 0), _EDGE_BLUR)

    probes = np.nan_to_num(places)[:, None] + _ROUND_A_POINT
    pixels = np.clip(probes, 0, _SIDE - 1).round().astype(int)
    values = field[pixels[..., 1], pixels[..., 0]]
    values[np.isnan(places[:, 0])] = 0
    halves = []
    for pairs in (values[..., :2], values[..., 2:]):
        # The root of its strength keeps one strong edge from outweighing the rest.
        softened = pairs / np.sqrt(np.linalg.norm(pairs, axis=2, keepdims=True) + _TINY)
        halves.append(softened.ravel() / (np.linalg.norm(softened) + _TINY))
    return np.asarray(np.concatenate(halves) / np.sqrt(2))


def _in_common_frame(labelled: LabelledImage, mean: Array, upright: bool) -> tuple[Array, Array]:
    """The picture round the shape at one size, (side, side), and where the points are in it."""
    pose = fit_pose(labelled.points[None], mean, None)[0]
    rotation = np.eye(2) if upright else pose.rotation
    pixel_size = float(pose.scale) / (_RADIUS * np.sqrt(len(mean)))
    oversampling = int(np.clip(round(pixel_size), 1, _MOST_OVERSAMPLING))
    side = _SIDE * oversampling
    linear = rotation * pixel_size / oversampling
    shift = pose.translation - linear @ np.full(2, (side - 1) / 2)
    patch = cv2.warpAffine(
        labelled.image,
        np.column_stack([linear, shift]),
        (side, side),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    places = (labelled.points - pose.translation) @ rotation / pixel_size + (_SIDE - 1) / 2
    return cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), places
