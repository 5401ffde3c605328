"""A slow, plain twin of the core's network."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def crop(image):
    """The bytes (side, side, 3) of a BGR picture: grey, blue less grey and red less grey."""
    grey = image @ np.array([0.25, 0.5, 0.25])
    planes = np.dstack([grey, 2 * (image[..., 0] - grey), 2 * (image[..., 2] - grey)])
    return np.clip(64 + 20 * (planes - planes.mean(axis=(0, 1))) / (grey.std() + 4), 0, 127)


def convolve(inputs, layer, blank):
    padding = (layer.window - layer.stride + 1) // 2
    padded = np.pad(inputs, [(padding,) * 2] * 2 + [(0, 0)], constant_values=blank)
    windows = sliding_window_view(padded, (layer.window,) * 2, axis=(0, 1))
    windows = windows[:: layer.stride, :: layer.stride].astype(np.int64)
    sums = np.einsum("yxcij,oijc->yxo", windows, layer.weights.astype(np.int64))
    return sums.astype(np.float32) * np.float32(layer.scales) + np.float32(layer.offsets)


def run(layers, crop):
    """The last layer's output (cells, cells, channels) for the bytes of one crop."""
    maps = []
    latest, blank = crop, 64
    for layer in layers[:-1]:
        latest = np.rint(convolve(latest, layer, blank)).clip(0, 127)
        blank = 0
        maps.append(latest)
        if layer.joins is not None:
            factor = len(maps[layer.joins]) // len(latest)
            latest = np.minimum(maps[layer.joins] + latest.repeat(factor, 0).repeat(factor, 1), 127)
            maps[layer.joins] = latest
    return convolve(latest, layers[-1], blank)
