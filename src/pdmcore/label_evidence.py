"""Asking the images whether labels lie on their objects.

Where labels are right, the edges round each landmark run the same way in every sample, once the
images are brought into one frame. Shape alone cannot tell a left hand from an upside-down label.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import Error
from pdmcore.images import read_image
from pdmcore.opencv import cv2
from pdmcore.shape.alignment import centroid_sizes, fit_pose

# The common frame: its side, the shape's RMS radius in it, and the blur of edges, in pixels.
_SIDE, _RADIUS, _BLUR = 128, 26, 2.0
_ROUND_A_POINT = np.array([(x, y) for x in (-3, 0, 3) for y in (-3, 0, 3)])
# Images that are enough to show what the object looks like.
WITNESSES = 16
# How much better turned-over labels must agree. On hands, wings and faces the right way up leads
# by 0.13 or more with three images, and by 0.27 or more with fourteen.
CLEAR_LEAD = 0.1


def unit_shape(points: Array) -> Array:
    """A shape centred and of unit size, with its missing points at the centre."""
    centred = np.nan_to_num(points - np.nanmean(points, axis=0))
    return np.asarray(centred / np.linalg.norm(centred))


def flipped(points: Array, image: Array, axis: int) -> Array:
    """The points with x (axis 0) or y (axis 1) measured from the image's other edge."""
    turned = points.copy()
    turned[:, axis] = image.shape[1 - axis] - 1 - points[:, axis]
    return turned


def edges_at(image: Array, points: Array, mean: Array) -> Array:
    """The direction and strength of the edges round each point, in the frame of `mean`.

    Angles are doubled, so light on dark and dark on light are alike. Returns one flat vector.
    """
    pose = fit_pose(points[None], mean, None)
    zoom = _RADIUS * np.sqrt(len(mean))
    step = float(np.asarray(pose.scale)[0]) / zoom  # image pixels to one of the frame
    fine = int(np.clip(round(step), 1, 4))  # sampled finer and averaged, against aliasing
    linear = pose.rotation[0] * step / fine
    shift = pose.translation[0] - linear @ np.full(2, (_SIDE * fine - 1) / 2)
    patch = cv2.warpAffine(
        np.ascontiguousarray(image),
        np.column_stack([linear, shift]),
        (_SIDE * fine, _SIDE * fine),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    patch = cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    channels = np.atleast_3d(cv2.GaussianBlur(patch.astype(np.float32), (0, 0), 1))[..., :3]
    down, across = np.gradient(channels, axis=(0, 1))
    tensor = np.dstack([(across**2 - down**2).mean(axis=2), (2 * across * down).mean(axis=2)])
    tensor = cv2.GaussianBlur(tensor, (0, 0), _BLUR)
    places = pose.invert(points[None])[0] * zoom + (_SIDE - 1) / 2
    x, y = (
        np.clip(np.nan_to_num(places)[:, None] + _ROUND_A_POINT, 0, _SIDE - 1).round().astype(int).T
    )
    edges = tensor[y, x] * ~np.isnan(places[:, :1])
    return np.asarray(edges / np.sqrt(np.linalg.norm(edges, axis=2, keepdims=True) + 1e-6)).ravel()


def directions(edges: Array) -> Array:
    """Each row at unit length, so that a product of two is their agreement, from -1 to 1."""
    return np.asarray(edges / (np.linalg.norm(edges, axis=-1, keepdims=True) + 1e-6))


def measured_upwards(samples: Sequence[tuple[Array, Path]]) -> bool:
    """Whether these (points, image) clearly lie on their objects only with y taken as up."""
    usable = [
        (points, path)
        for points, path in samples
        if (~np.isnan(points).any(axis=1)).sum() >= 2 and 1 < centroid_sizes(points) < 1e9
    ]
    if len(usable) < 2:
        return False
    mean = unit_shape(min((points for points, _ in usable), key=lambda p: np.isnan(p).sum()))
    edges = []
    for points, path in usable[:: -(-len(usable) // WITNESSES)]:
        try:
            image = read_image(path)
        except Error:
            continue  # it is named when its pixels are needed
        edges.append([edges_at(image, way, mean) for way in (points, flipped(points, image, 1))])
    if len(edges) < 2:
        return False
    ways: Array = np.array(edges).transpose(1, 0, 2)
    units = directions(ways)
    pairs = len(edges) * (len(edges) - 1)
    down, up = ((units.sum(axis=1) ** 2).sum(axis=1) - (units**2).sum(axis=(1, 2))) / pairs
    # A still background agrees with itself too, but landmarks lie on stronger edges than it has.
    strength = np.linalg.norm(ways, axis=2).mean(axis=1)
    return bool(up > down + CLEAR_LEAD and strength[1] > strength[0])
