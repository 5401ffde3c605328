"""A rendered recording of two beetles that look alike, for tests of tracking and proofreading."""

import cv2
import numpy as np

import pdmcore
from pdmcore.video import VideoWriter

NAMES = ["head", "tail", "left", "right", "middle"]
SIZE = (256, 160)
_POINTS = np.array([24, -24, 2 - 14j, 2 + 14j, 0])
_SHIFT = 4  # fractional bits of OpenCV's drawing


def paths(n_frames, jump_at=None):
    """(frames, 2, points, 2). From `jump_at` on, each beetle is where the other would have been."""
    time = np.arange(n_frames)[:, None]
    phase = time / 14 + np.array([0, 2])
    middles = np.array([66 + 80j, 190 + 80j]) + 18 * np.cos(phase) + 26j * np.sin(0.8 * phase)
    points = middles[..., None] + np.exp(0.35j * np.sin(1.3 * phase))[..., None] * _POINTS
    if jump_at is not None:
        points[jump_at:] = points[jump_at:, ::-1]
    return np.stack([points.real, points.imag], axis=-1)


def picture(shapes, seed=0):
    """The floor, with a beetle at each shape."""
    floor = cv2.GaussianBlur(np.random.default_rng(0).normal(50, 60, SIZE[::-1]), (0, 0), 4)
    image = np.rint(floor + np.random.default_rng(seed).normal(0, 1.5, floor.shape)).astype(
        np.uint8
    )
    for head, tail, left, right, middle in np.rint(np.multiply(shapes, 1 << _SHIFT)).astype(int):
        cv2.fillPoly(image, [np.array([head, left, tail, right])], 150, cv2.LINE_AA, _SHIFT)
        for point, radius, level in (
            (head, 6, 240),
            (middle, 4, 20),
            (left, 3, 210),
            (right, 3, 210),
        ):
            cv2.circle(image, point.tolist(), radius << _SHIFT, level, -1, cv2.LINE_AA, _SHIFT)
    return image


def record(path, shapes):
    """Writes a video. A beetle whose points are NaN is out of sight."""
    with VideoWriter(path) as video:
        for index, frame in enumerate(shapes):
            video.write(picture(frame[~np.isnan(frame[:, 0, 0])], index))
    return path


def labelled(count=6):
    """Both beetles in so many frames."""
    shapes = paths(12 * count)[::12]
    images = [picture(frame, index) for index, frame in enumerate(shapes)]
    return pdmcore.Dataset(
        [image for image in images for _ in range(2)], shapes.reshape(-1, 5, 2), point_names=NAMES
    )
