"""Pictures and measures that tests of fitting and tracking share."""

import cv2
import numpy as np

import pdmcore


def mean_distance(first, second):
    return np.linalg.norm(np.subtract(first, second), axis=-1).mean()


def moved(image, points, shift=(0, 0), degrees=0, zoom=1, size=None):
    """An image and its points, turned and zoomed about the points' centre, then shifted."""
    matrix = cv2.getRotationMatrix2D(points.mean(axis=0).tolist(), -degrees, zoom)
    matrix[:, 2] += shift
    size = size or image.shape[1::-1]
    warped = cv2.warpAffine(
        image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    return warped, points @ matrix[:, :2].T + matrix[:, 2]


def noisy(image, deviation, rng):
    return (
        np.rint(image + deviation * rng.standard_normal(image.shape, np.float32))
        .clip(0, 255)
        .astype(np.uint8)
    )


def covered(image, points, radius, level=128):
    """A copy of the image with a flat disc over each of the points."""
    result = image.copy()
    for point in np.rint(points).astype(int).tolist():
        cv2.circle(result, point, round(radius), (level,) * 3, -1)
    return result


def box_of(points):
    return (*points.min(axis=0), *points.max(axis=0))


def pictures_of(data):
    """A Dataset as pairs of an image and its points."""
    return [(data.image(index), points) for index, points in enumerate(data.shapes)]


def tracked_errors(model, scenes):
    """Each frame's mean error in pixels, with no start. A frame with no track is 1,000 off."""
    tracker, errors = pdmcore.Tracker(model), []
    for scene in scenes:
        tracks = tracker.update(scene.image)
        errors.append(mean_distance(tracks[0].points, scene.points) if tracks else 1000)
    return np.array(errors)
