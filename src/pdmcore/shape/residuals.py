"""Each shape's model error at every number of modes, by taking off one mode at a time."""

from functools import partial

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.jit import compiled

# Shapes handled side by side, one to a vector lane. 64 of 68 points stay in the first-level cache.
BLOCK = 64


def errors_by_count(
    offsets: Array, scores: Array, modes: Array, weights: Array
) -> tuple[Array, Array]:
    """The mean and the largest point distance, each (k + 1, n), left by the first 0..k modes.

    `offsets` (n, points, dims) are from the mean, `scores` is (n, k), `modes` (k, points * dims).
    `weights` (n, points) turn a distance into the labels' units, and are 0 for a missing point.
    """
    sums, largest = np.zeros((2, len(modes) + 1, len(offsets)), dtype=np.float32)
    # A first mode of zero gives the error of the mean shape.
    steps = np.pad(modes, [(1, 0), (0, 0)]).reshape(-1, *offsets.shape[1:])
    single = partial(np.ascontiguousarray, dtype=np.float32)
    scores = np.pad(single(scores), [(0, 0), (1, 0)])
    _peel(single(offsets), scores, single(steps), single(weights), sums, largest)
    sums /= (weights > 0).sum(axis=1, dtype=np.float32)
    return sums, largest


@compiled
def _peel(
    offsets: Array, scores: Array, modes: Array, weights: Array, sums: Array, largest: Array
) -> None:
    n, points, dims = offsets.shape
    # Separate arrays, so that the compiler knows that they do not overlap.
    xs = np.zeros((points, BLOCK), dtype=np.float32)
    ys, zs = xs.copy(), xs.copy()
    weight = np.zeros((points, BLOCK), dtype=np.float32)
    score = np.zeros(BLOCK, dtype=np.float32)
    total = np.zeros(BLOCK, dtype=np.float32)
    # A maximum taken in place compiles to a masked store, which is slow on AMD processors.
    worst, worse = total.copy(), total.copy()
    for first in range(0, n, BLOCK):
        lanes = min(BLOCK, n - first)
        for i in range(lanes):
            for p in range(points):
                weight[p, i] = weights[first + i, p]
                xs[p, i], ys[p, i] = offsets[first + i, p, 0], offsets[first + i, p, 1]
                zs[p, i] = offsets[first + i, p, 2] if dims == 3 else 0
        for k in range(len(modes)):
            for i in range(lanes):
                score[i], total[i], worst[i] = scores[first + i, k], 0, 0
            for p in range(points):
                along_x, along_y = modes[k, p, 0], modes[k, p, 1]
                along_z = modes[k, p, 2] if dims == 3 else np.float32(0)
                for i in range(lanes):
                    x = xs[p, i] - score[i] * along_x
                    y = ys[p, i] - score[i] * along_y
                    z = zs[p, i] - score[i] * along_z
                    xs[p, i], ys[p, i], zs[p, i] = x, y, z
                    distance = np.sqrt(x * x + y * y + z * z) * weight[p, i]
                    total[i] += distance
                    worse[i] = max(worst[i], distance)
                worst, worse = worse, worst
            for i in range(lanes):
                sums[k, first + i], largest[k, first + i] = total[i], worst[i]
