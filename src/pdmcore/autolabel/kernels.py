"""The labellers' inner loops, compiled by Numba."""

import math

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.jit import compiled

# Skin's chroma falls roughly as the square root of its luma, whether from shade or from pigment.
# Between these lumas that fall is undone; below the lower one chroma is mostly noise.
DARK_LUMA = 30.0
FULL_LUMA = 140.0
_BLOCK = 2048  # pixels handled at a time, so that they stay in the processor's cache

# Of `line_scores`, for steps of two samples and fingers about 25 samples wide.
BANK_STEPS = 3.0  # from a furrow to each of its banks
STEP_COST = 0.35  # the depth that the grain of skin reaches
LEAST_ROOM = 10.0  # samples: a line nearer to the edge would cut off less than a finger
ROOM_A_STEP = 0.6  # how fast the room must grow, as a line leaves the edge
GIVE_UP = 6.0  # a line is abandoned once its running sum is this far below its best


@compiled
def chrominance(pixels: Array, ratios: bool) -> Array:
    """Red and blue chrominance (2, n) float32 of contiguous BGR uint8 `pixels`, flat (3n,).

    8-bit Cr and Cb corrected for darkness, or with `ratios` R and B over R + G + B.
    """
    single = np.float32
    count = len(pixels) // 3
    planes = np.empty((2, count), single)
    for i in range(count):
        b, g, r = single(pixels[3 * i]), single(pixels[3 * i + 1]), single(pixels[3 * i + 2])
        if ratios:
            total = max(r + g + b, single(1))
            planes[0, i] = r / total
            planes[1, i] = b / total
        else:
            luma = single(0.299) * r + single(0.587) * g + single(0.114) * b
            gain = np.sqrt(single(FULL_LUMA) / min(max(luma, single(DARK_LUMA)), single(FULL_LUMA)))
            planes[0, i] = single(128) + single(0.713) * gain * (r - luma)
            planes[1, i] = single(128) + single(0.564) * gain * (b - luma)
    return planes


@compiled
def skin_probability(pixels: Array, ratios: bool, mean: Array, precision: Array) -> Array:
    """exp(-d²/2) for each pixel (n,) float32, d being its chrominance's Mahalanobis distance.

    `mean` is (2,) and `precision`, the inverse covariance, (2, 2). See `chrominance`.
    """
    single = np.float32
    red_mean, blue_mean = single(mean[0]), single(mean[1])
    rr, rb, bb = single(precision[0, 0]), single(2 * precision[0, 1]), single(precision[1, 1])
    count = len(pixels) // 3
    result = np.empty(count, single)
    for start in range(0, count, _BLOCK):
        planes = chrominance(pixels[3 * start : 3 * (start + _BLOCK)], ratios)
        block = result[start : start + _BLOCK]
        for i in range(len(block)):
            red, blue = planes[0, i] - red_mean, planes[1, i] - blue_mean
            # exp(-x) as 1 / exp(x / 16)^16 with a Taylor series, which vectorises; exp does not.
            x = min((rr * red * red + rb * red * blue + bb * blue * blue) / single(32), single(4))
            y = single(1 / 6) + x * (single(1 / 24) + x * single(1 / 120))
            y = single(1) / (single(1) + x * (single(1) + x * (single(0.5) + x * y)))
            y *= y
            y *= y
            y *= y
            block[i] = y * y
    return result


@compiled
def k_curvature(outline: Array, k: int) -> Array:
    """How sharply a closed `outline` (n, 2) turns at each point, from 0 (straight) to ±1.

    It is the sine of half the turn between the chords to the points `k` < n before and after,
    positive where the outline turns clockwise on the screen.
    """
    count = len(outline)
    x, y = np.empty(count + 2 * k, np.float32), np.empty(count + 2 * k, np.float32)
    for i in range(count):
        x[k + i], y[k + i] = outline[i, 0], outline[i, 1]
    for i in range(k):
        x[i], y[i] = x[count + i], y[count + i]
        x[count + k + i], y[count + k + i] = x[k + i], y[k + i]
    x_here, y_here, x_next, y_next = x[k:], y[k:], x[2 * k :], y[2 * k :]
    result = np.empty(count, np.float32)
    half, tiny = np.float32(0.5), np.float32(1e-12)
    for i in range(count):
        ax, ay = x_here[i] - x[i], y_here[i] - y[i]
        bx, by = x_next[i] - x_here[i], y_next[i] - y_here[i]
        cosine = (ax * bx + ay * by) / np.sqrt((ax * ax + ay * ay) * (bx * bx + by * by) + tiny)
        result[i] = math.copysign(np.sqrt(abs(half - half * cosine)), ax * by - ay * bx)
    return result


@compiled
def line_scores(
    floor: Array, banks: Array, room: Array, starts: Array, steps: Array, count: int
) -> Array:
    """How well each of n straight lines follows a dark furrow: its best running sum (n,) float32.

    A line leaves its point of `starts` (n, 2) by up to `count` of its `steps` (n, 2). Each step
    gains by how far `floor` there lies below `banks` on both sides, up to 1, less `STEP_COST`. It
    loses 1 where the line has too little `room`, which is the distance to the region's edge. The
    three maps are (height, width) float32.
    """
    height, width = floor.shape
    scores = np.zeros(len(starts), np.float32)
    for line in range(len(starts)):
        dx, dy = steps[line, 0], steps[line, 1]
        total = 0.0
        for step in range(1, count + 1):
            x, y = starts[line, 0] + step * dx + 0.5, starts[line, 1] + step * dy + 0.5
            across_x, across_y = -BANK_STEPS * dy, BANK_STEPS * dx
            if not abs(across_x) <= x < width - abs(across_x):
                break
            if not abs(across_y) <= y < height - abs(across_y):
                break
            if room[int(y), int(x)] < min(LEAST_ROOM, ROOM_A_STEP * (step - 3)):
                total -= 1
            else:
                left = banks[int(y + across_y), int(x + across_x)]
                right = banks[int(y - across_y), int(x - across_x)]
                total += min(max(min(left, right) - floor[int(y), int(x)], 0), 1) - STEP_COST
            scores[line] = max(scores[line], total)
            if total < scores[line] - GIVE_UP:
                break
    return scores
