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


def line_scores(floor, banks, room, starts, steps, count):
    taken = np.arange(1, count + 1)
    places = starts[:, None] + taken[:, None] * steps[:, None] + 0.5
    across = 3 * steps[:, None, ::-1] * (-1, 1)
    size = np.array(floor.shape[::-1])
    inside = ((abs(across) <= places) & (places < size - abs(across))).all(axis=2)

    def read(picture, points):
        x, y = np.moveaxis(points.astype(int).clip(0, size - 1), 2, 0)
        return picture[y, x]

    lower_bank = np.minimum(read(banks, places + across), read(banks, places - across))
    gains = (lower_bank - read(floor, places)).clip(0, 1) - 0.35
    gains[read(room, places) < np.minimum(10, 0.6 * (taken - 3))] = -1
    totals = gains.cumsum(axis=1)
    going = inside & (totals >= np.maximum.accumulate(totals.clip(0), axis=1) - 6)
    return (totals * np.logical_and.accumulate(going, axis=1)).max(axis=1).clip(0)


def furrowed_scene(lines=500):
    """Arguments for `line_scores`: a level furrow at y = 40 in noise, and lines of which the first
    follows it."""
    rng = np.random.default_rng(0)
    floor, banks = rng.normal(0, 0.4, (2, 90, 130)).astype(np.float32)
    floor[40] -= 3
    room = rng.uniform(9.5, 30, floor.shape).astype(np.float32)
    starts = np.vstack([[5, 40], rng.uniform(0, (130, 90), (lines - 1, 2))])
    angles = np.r_[0, rng.uniform(0, 2 * np.pi, lines - 1)]
    return floor, banks, room, starts, 2 * np.column_stack([np.cos(angles), np.sin(angles)]), 60
