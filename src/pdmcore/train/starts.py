"""Where fits begin: the orientations that a model tries, and the starts that it is trained on."""

import numpy as np

from pdmcore.arrays import Array
from pdmcore.train.space import POSE_TERMS, Space, corners, transformed

# One start orientation serves objects turned this far from it, in radians.
_ORIENTATION_REACH = np.radians(30)
# Orientations are added until fewer than this share of the training objects is out of reach.
_RARE = 0.02


def retries(extent: float) -> Array:
    """Other starts for a doubtful fit: scale, angle, x, y and mirroring, relative to the first."""
    step = 0.13 * extent
    turns = [(1, angle, 0, 0, 0) for angle in (0.35, -0.35)]
    shifts = [(1, 0, x, y, 0) for x in (step, -step) for y in (step, -step)]
    return np.array([*turns, *shifts, (0.82, 0, 0, 0, 0), (1.2, 0, 0, 0, 0)], np.float32)


def choose_orientations(angles: Array, mirrored: Array, reflect: bool) -> tuple[Array, Array]:
    """Start orientations that cover the training poses, and each pose's turn from its nearest."""
    turns = np.exp(1j * angles)
    left = np.ones(len(turns), bool)
    residual = np.zeros(len(turns))
    found: list[tuple[float, bool]] = []
    compass = np.exp(1j * np.radians(np.arange(0, 360, 5)))
    near = abs(np.angle(turns / compass[:, None])) <= _ORIENTATION_REACH
    while left.sum() > _RARE * len(turns):
        counts = np.stack(
            [(near & left & (mirrored == side)).sum(axis=1) for side in (False, True)]
        )
        side, direction = divmod(int(np.argmax(counts)), len(compass))
        taken = near[direction] & left & (mirrored == side)
        centre = float(np.angle(turns[taken].sum()))
        residual[taken] = np.angle(turns[taken] * np.exp(-1j * centre))
        found.append((centre, bool(side)))
        left &= ~taken
    if reflect and len({side for _, side in found}) == 1:
        found += [(-angle, not side) for angle, side in found]
    return np.array([(1, angle, 0, 0, side) for angle, side in found], np.float32), residual


def box_starts(
    space: Space, points: Array, turns: Array, rng: np.random.Generator, wide_share: float = 0.5
) -> Array:
    """A start state for each shape (n, points), from a careless box round it.

    `turns` are the objects' own, in radians. A wide start is turned further, and comes from a box
    like another detector's: further off, of another size, and perhaps square.
    """
    count = len(points)
    wide = rng.random(count) < wide_share
    turn = np.exp(1j * (turns + wide * rng.uniform(-0.5, 0.5, count)))
    low, high = corners(points * turn[:, None])
    size = high - low
    shift = rng.uniform(-1, 1, (2, count)) * np.where(wide, 0.17, 0.08)
    centre = (low + high) / 2 + shift[0] * size.real + 1j * shift[1] * size.imag
    sides = np.sqrt(size.real * size.imag), np.maximum(size.real, size.imag)
    square = (sides[0] + rng.random(count) * (sides[1] - sides[0])) * (1 + 1j)
    size = np.where(wide & (rng.random(count) < 0.3), square, size) + 1e-3 * (1 + 1j)
    half = size / 2 * np.exp(rng.uniform(-1, 1, count) * np.where(wide, 0.25, 0.1))
    return transformed(space.in_boxes(centre - half, centre + half), 1 / turn)


def jittered(space: Space, states: Array, error: Array | float, rng: np.random.Generator) -> Array:
    """States moved at random, in pose and shape, by about `error` model units a point."""
    spread = np.concatenate([[0.35, 0.35, 0.45, 0.45], np.zeros(len(space.modes))])
    if len(space.modes):
        shares = space.deviations**0.7  # flatter than the prior, as a fit's errors are
        spread[POSE_TERMS:] = 0.7 * shares / np.linalg.norm(shares)
    size = np.reshape(error, (-1, 1)) * np.sqrt(space.n_points)
    return space.advance(states, rng.standard_normal(states.shape) * spread * size)


def point_errors(space: Space, states: Array, points: Array) -> Array:
    """The mean distance of each state's points from the labels."""
    return np.asarray(abs(space.points(states) - points).mean(axis=1))
