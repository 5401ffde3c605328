"""Slow, plain twins of the core's kernels, in floating point."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def reduce(image, factor, below, channels):
    """The mean of two rows, `below` apart, and up to four pixels of each factor × factor block."""
    grey = image[..., list(channels)].mean(axis=-1)
    rows = (grey[::factor] + grey[below::factor]) / 2
    return rows.reshape(len(rows), -1, factor)[..., :4].mean(axis=-1)


def blur(field):
    """A 3×3 binomial filter over (rows, columns, channels), where it fits."""
    weights = np.outer([1, 2, 1], [1, 2, 1]) / 16
    return (sliding_window_view(field, (3, 3), axis=(0, 1)) * weights).sum(axis=(-2, -1))


def bilinear(image, x, y):
    height, width = image.shape
    x, y = np.clip(x, 0, width - 1), np.clip(y, 0, height - 1)
    padded = np.pad(image.astype(float), [(0, 1), (0, 1)])
    left, top = x.astype(int), y.astype(int)
    x, y = x - left, y - top
    upper = padded[top, left] * (1 - x) + padded[top, left + 1] * x
    lower = padded[top + 1, left] * (1 - x) + padded[top + 1, left + 1] * x
    return upper * (1 - y) + lower * y


def cells(samples):
    """The gradient projected on 8 directions, rectified, and summed over 2×2 samples."""
    dy, dx = (2 * slope[1:-1, 1:-1, None] for slope in np.gradient(samples.astype(float)))
    angles = np.arange(8) * np.pi / 4
    along = np.maximum(dx * np.cos(angles) + dy * np.sin(angles), 0)
    return along.reshape(len(along) // 2, 2, -1, 2, 8).sum(axis=(1, 3))


def read_cells(field, x, y, side, floor):
    """side × side cells, two apart, from (x, y); normalised and compressed."""
    rows, columns = 2 * np.mgrid[:side, :side]
    values = np.stack(
        [bilinear(plane, x + columns, y + rows) for plane in np.moveaxis(field, 2, 0)], -1
    )
    shares = values.ravel() / (values.sum() + floor)
    if side == 1:
        return np.minimum(160 * np.sqrt(shares), 127)
    return np.interp(2800 * shares, [0, 20 / 3, 52, 255], [0, 40 / 3, 36, 86.75])


def correlate(window, cell_map, count):
    return (
        sliding_window_view(cell_map.astype(int), window.shape)[0, ::8][:count].reshape(count, -1)
        @ window.ravel()
    )


def warp(points, corners, u, v, offsets, turn):
    first, second, third = np.moveaxis(points[corners], 1, 0)
    return first + u[:, None] * (second - first) + v[:, None] * (third - first) + offsets @ turn.T


def profiles(samples, length, floor):
    """(values, 8): the normalised derivatives of grey and doubled colour differences, sliding."""
    planes = np.vstack([samples[:1], 2 * (samples[1:] - samples[0])]).astype(float)
    windows = sliding_window_view(np.diff(planes), length, axis=1)[:, :8]
    values = windows.transpose(0, 2, 1).reshape(-1, 8)
    return values / (abs(values).sum(axis=0) + floor)


def mahalanobis(values, mean, covariance):
    offsets = values - mean[:, None]
    return (offsets * np.linalg.solve(covariance, offsets)).sum(axis=0)
