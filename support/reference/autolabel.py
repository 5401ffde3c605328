"""Plain NumPy twins of `pdmcore.autolabel.kernels`."""

import numpy as np


def chrominance(pixels, ratios):
    b, g, r = pixels.reshape(-1, 3).T.astype(float)
    if ratios:
        return np.array([r, b]) / np.maximum(r + g + b, 1)
    luma = 0.299 * r + 0.587 * g + 0.114 * b
    gain = np.sqrt(140 / np.clip(luma, 30, 140))
    return 128 + gain * np.array([0.713 * (r - luma), 0.564 * (b - luma)])


def skin_probability(pixels, ratios, mean, precision):
    offsets = chrominance(pixels, ratios) - mean[:, None]
    return np.exp(-0.5 * (offsets * (precision @ offsets)).sum(axis=0))


def k_curvature(outline, k):
    before = outline - np.roll(outline, k, axis=0)
    after = np.roll(outline, -k, axis=0) - outline
    cross = before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]
    return np.sin(np.arctan2(cross, (before * after).sum(axis=1)) / 2)
