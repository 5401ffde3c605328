"""Random poses of a hand, and views of it. Angles are in degrees, and within what joints allow.

A bone's frame has y along it and x along its hinge, so that it bends towards z.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.hand.rig import DIGIT_JOINTS, FOREARM, N_JOINTS, Hand, unit

_THUMB, _FINGERS = DIGIT_JOINTS[0], DIGIT_JOINTS[1:]
_THUMB_HINGE = (-0.1, 0.0, 1.0)  # it bends across the palm

# The least and the most bend at a finger's knuckle and at its middle joint.
_STRAIGHT = ((-12, -3), (12, 12))
_RELAXED = ((0, 8), (35, 45))
_HOOKED = ((-10, 55), (35, 105))
_LEANING = ((35, 0), (85, 45))
_FOLDED = ((50, 85), (90, 110))
_BENDS = np.array([_STRAIGHT, _RELAXED, _HOOKED, _LEANING, _FOLDED], float)
_BEND_SHARES = (0.36, 0.2, 0.12, 0.1, 0.22)  # of hands whose fingers all do the same
_ALIKE_SHARE = 0.55  # of hands; in the others each finger is up or down on its own
_FAN = np.array([1, 0.1, -0.65, -1.6])  # how far each finger swings as the hand spreads
_CLOSED_FAN = np.array([-3, 0, 2, 5])  # their angles when they touch
_MOST_SPREAD = 22

_PINCHING_SHARE = 0.15  # of hands, whose thumb's tip is on a fingertip or near it
_PINCHED_SHARES = (0.8, 0.14, 0.04, 0.02)  # of each finger
_PINCHING = ((25, 15), (65, 65))  # that finger's bends
_WIDEST_PINCH = 0.5  # between the two tips
_THUMBS_TRIED = 16
_PINCHING_THUMBS_TRIED = 200
_THUMB_CLEARANCE = 0.17  # between its axis and a finger's

_FORESHORTENED_SHARE = 0.35  # of views, in which the fingers may point to the camera or away


@dataclass(frozen=True, kw_only=True)
class Pose:
    """Where each joint is, and how the bone that begins there has turned from its rest."""

    joints: Array  # (joints, 3)
    turns: Array  # (joints, 3, 3)


def bone_frames(hand: Hand) -> Array:
    """(joints, 3, 3): the axes of each bone at rest, as columns. A tip has its last bone's."""
    frames = np.tile(np.eye(3), (N_JOINTS, 1, 1))
    along = unit(np.diff(hand.joints[DIGIT_JOINTS], axis=1))[:, [0, 1, 2, 2]]
    hinges = np.array([_THUMB_HINGE, *[(1, 0, 0)] * 4])[:, None]
    inward = unit(np.cross(hinges, along))
    frames[DIGIT_JOINTS] = np.stack([np.cross(along, inward), along, inward], axis=-1)
    return frames


def random_pose(hand: Hand, rng: np.random.Generator) -> Pose:
    """An open hand, a fist, a sign, a grasp, a pinch, or something between them."""
    rest = bone_frames(hand)
    frames, joints = rest.copy(), hand.joints.copy()
    is_pinching = rng.random() < _PINCHING_SHARE
    pinched = int(rng.choice(4, p=_PINCHED_SHARES)) if is_pinching else None
    frames[_FINGERS] = _finger_frames(pinched, rng)
    joints[_FINGERS] = _chained(hand.joints[_FINGERS], frames[_FINGERS])
    frames[_THUMB], joints[_THUMB] = _thumb(hand, joints, pinched, rng)
    turns = frames @ rest.transpose(0, 2, 1)
    turns[FOREARM] = _forearm_turn(hand, rng)
    return Pose(joints=joints, turns=turns)


def random_view(rng: np.random.Generator) -> Array:
    """A rotation into the camera's frame. The palm and the back are seen more than the sides."""
    yaw = rng.choice([rng.normal(0, 22), rng.normal(180, 22), rng.uniform(0, 360)])
    pitch = rng.normal(0, 50 if rng.random() < _FORESHORTENED_SHARE else 18)
    return _turn("yxz", [yaw, pitch, rng.normal(0, 10)])


def _turn(axes: str, degrees: Array | list[float]) -> Array:
    degrees = np.asarray(degrees)
    rotations = Rotation.from_euler(axes, degrees.reshape(-1, len(axes)), degrees=True)
    return rotations.as_matrix().reshape(*degrees.shape[:-1], 3, 3)


def _finger_frames(pinched: int | None, rng: np.random.Generator) -> Array:
    if rng.random() < _ALIKE_SHARE:
        kinds = np.full(4, rng.choice(len(_BENDS), p=_BEND_SHARES))
    else:
        down = rng.choice([2, 3, 4], p=[0.2, 0.15, 0.65])
        kinds = rng.choice([0, 1, down], 4, p=[0.45, 0.08, 0.47])
    limits = _BENDS[kinds]
    if pinched is not None:
        limits[pinched] = _PINCHING
    least, most = limits.transpose(1, 0, 2)
    degree = 0.65 * rng.random(2) + 0.35 * rng.random((4, 2))  # the fingers share tendons
    knuckle, middle = (least + degree * (most - least)).T
    last = middle * rng.uniform(0.35, 0.75) + rng.normal(0, 4, 4)
    spread = _MOST_SPREAD * max(0, rng.uniform(-0.25, 1))
    swing = _CLOSED_FAN + spread * (_FAN + rng.normal(0, 0.22, 4))
    # A knuckle that is bent cannot swing, and folded fingers point towards the thumb's root.
    swing *= np.cos(np.radians(knuckle))
    twist = np.array([-3, 2, 7, 13]) + rng.normal(0, 3, 4)
    bends = np.cumsum([knuckle, middle, last, np.zeros(4)], axis=0).T
    return _turn("xyz", np.dstack(np.broadcast_arrays(bends, twist[:, None], -swing[:, None])))


def _chained(rest: Array, frames: Array) -> Array:
    """The joints (..., 4, 3) of digits whose bones lie along these frames."""
    lengths = np.linalg.norm(np.diff(rest, axis=-2), axis=-1, keepdims=True)
    steps = frames[..., :3, :, 1] * lengths
    root = np.broadcast_to(rest[..., :1, :], (*steps.shape[:-2], 1, 3))
    return np.cumsum(np.concatenate([root, steps], axis=-2), axis=-2)


def _thumb(
    hand: Hand, joints: Array, pinched: int | None, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The frames and joints of a thumb that does not pass through a finger or the palm."""
    count = _THUMBS_TRIED if pinched is None else _PINCHING_THUMBS_TRIED
    is_open = joints[_FINGERS[:, -1], 1].min() > joints[_FINGERS[:, 0], 1].max() + 0.3
    is_out = pinched is None and rng.random() < (0.8 if is_open else 0.35)
    if is_out:
        swing, lift = rng.uniform(22, 58, count), rng.uniform(5, 35, count)
        bends = rng.uniform((-12, -25), (22, 25), (count, 2))
    else:
        swing, lift = rng.uniform(-2, 35, count), rng.uniform(12, 50, count)
        bends = rng.uniform((0, -5), (60, 65), (count, 2))
    roll = rng.uniform(55, 85, count) + 0.5 * lift
    bends = np.cumsum(np.pad(bends, [(0, 0), (1, 1)]), axis=1)
    roots = _turn("yxz", np.column_stack([-roll, lift, -swing]))
    frames = roots[:, None] @ _turn("x", bends[..., None])
    thumbs = _chained(hand.joints[_THUMB], frames)

    fingers = joints[_FINGERS]
    obstacles = np.concatenate([fingers, (fingers[:, 1:] + fingers[:, :-1]) / 2], axis=1)
    ends = np.concatenate([thumbs[:, 2:], thumbs[:, 2:].mean(axis=1, keepdims=True)], axis=1)
    gaps = cdist(ends.reshape(-1, 3), obstacles.reshape(-1, 3)).reshape(count, -1).min(axis=1)
    in_palm = (ends[..., 0] < fingers[0, 0, 0]) & (ends[..., 2] < _THUMB_CLEARANCE)
    faults = (_THUMB_CLEARANCE - gaps).clip(0) + in_palm.any(axis=1)
    if pinched is not None:
        gap = max(_THUMB_CLEARANCE, rng.uniform(-_WIDEST_PINCH, _WIDEST_PINCH))
        faults = faults + abs(np.linalg.norm(thumbs[:, -1] - fingers[pinched, -1], axis=1) - gap)
    elif not is_out and rng.random() < 0.6:  # it holds down the finger that is lowest
        held = fingers[np.argmin(fingers[:, -1, 1] + rng.normal(0, 0.15, 4)), rng.integers(2, 4)]
        faults = faults + 0.1 * np.linalg.norm(thumbs[:, -1] - held, axis=1)
    best = np.argmin(faults)
    return frames[best], thumbs[best]


def _forearm_turn(hand: Hand, rng: np.random.Generator) -> Array:
    straight, _ = Rotation.align_vectors([0, -1, 0], hand.elbow)
    bend = _turn("xz", [rng.normal(8, 20), rng.normal(0, 12)])
    return np.asarray(bend @ straight.as_matrix())
