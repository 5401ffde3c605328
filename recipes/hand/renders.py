"""The rendered hands, on backgrounds, with their joints where the teacher would put them.

The rig's joints differ from the teacher's, most in a fist. So the teacher labels some renders, and
each joint gets the offset, fixed to the bones that meet at it, which best explains those labels.
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.cameras import poorly_taken
from recipes.checkpoints import kept
from recipes.hand.labels import either_way
from recipes.hand.rendering import HAND_SIZE, SIDE, Render, Renderer
from recipes.hand.rig import DIGIT_JOINTS, N_JOINTS, Rig
from recipes.sources import HAND_MESH
from recipes.staging import laid_over, staged
from recipes.teacher import Teacher
from recipes.workspace import Picture, Workspace

_SHOWN_TO_TEACHER = 1200
_AGREEING_WITHIN = 0.09 * HAND_SIZE  # mean pixels; beyond it the teacher has misread the hand
_RIDGE = 0.023 * HAND_SIZE**2  # keeps two bones' offsets from cancelling each other

_POOR_SHARE = 0.35
_PAIRED_SHARE = 0.12
_PAIRED_SIDE = SIDE + HAND_SIZE // 4
_APART_RANGE = (0.5, 0.95)  # between a pair's middles, in sizes of a hand
_PAIRED_DEGREES = 50  # the deviation of each one's tilt

_PARENTS = np.arange(N_JOINTS) - 1
_PARENTS[[0, *DIGIT_JOINTS[:, 0]]] = 0


class _Layer(NamedTuple):
    """One hand of a picture, with no background."""

    image: Array
    joints: Array
    is_right: bool
    person: int


def rendered_hands(
    space: Workspace, backgrounds: list[Path], count: int, rng: np.random.Generator
) -> Iterator[Picture]:
    """Pictures of one hand, or of two that overlap."""
    offsets = teacher_offsets(space)
    for _ in range(count):
        if rng.random() < _PAIRED_SHARE:
            layers = _pair(renderer(space.sources), offsets, rng)
        else:
            render = renderer(space.sources).render(rng)
            layers = [_Layer(render.image, labels_of(render, offsets), True, render.person)]
        drawn, hands, are_right, people = map(np.array, zip(*layers, strict=True))
        image = staged(list(drawn), HAND_SIZE, backgrounds, rng)
        picture = either_way(image, hands, are_right.astype(float), f"rendered {people[0]}", rng)
        yield poorly_taken(picture, rng) if rng.random() < _POOR_SHARE else picture


def _pair(renderer: Renderer, offsets: Array, rng: np.random.Generator) -> list[_Layer]:
    """A right hand and a left one of the same person, in the same light, at any angles."""
    apart = HAND_SIZE * rng.uniform(*_APART_RANGE) * np.exp(2j * np.pi * rng.random())
    layers, sides = [], rng.permutation([True, False])
    for render, is_right in zip(renderer.alike(2, rng), sides, strict=True):
        flip = np.diag([1 if is_right else -1, 1])
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, _PAIRED_DEGREES), 1)[:, :2] @ flip
        middle = np.array([apart.real, apart.imag]) * (0.5 if is_right else -0.5) + _PAIRED_SIDE / 2
        shift = middle - turn @ np.full(2, SIDE / 2)
        image = cv2.warpAffine(render.image, np.column_stack([turn, shift]), (_PAIRED_SIDE,) * 2)
        joints = labels_of(render, offsets)
        joints[:, :2] = joints[:, :2] @ turn.T + shift
        layers.append(_Layer(image, joints, is_right, render.person))
    return layers


def teacher_offsets(space: Workspace) -> Array:
    """(joints, 6): each joint's offset along the axes of its own bone and of the one before."""

    def learn() -> Array:
        rng, count = np.random.default_rng(1), space.count(_SHOWN_TO_TEACHER)
        rows, misses = [], []
        with Teacher("hand") as teacher:
            for _ in range(count):
                render = renderer(space.sources).render(rng)
                wall = np.array((235, 235, 230) if render.darkness > 0.4 else (90, 80, 70))
                for labels in teacher.label(laid_over(render.image, wall)):
                    miss = (labels - render.joints)[:, :2]
                    if np.linalg.norm(miss, axis=1).mean() < _AGREEING_WITHIN:
                        rows.append(_both_axes(render)[:, :2])
                        misses.append(miss)
        print(f"The teacher agrees with {len(rows)} of {count} renders.")
        products = np.einsum("njxa,njxb->jab", rows, rows) + _RIDGE * np.eye(6)
        targets = np.einsum("njxa,njx->ja", rows, misses)
        return np.asarray(np.linalg.solve(products, targets[..., None])[..., 0])

    return kept(space.folder / "offsets.pickle", learn)


def labels_of(render: Render, offsets: Array) -> Array:
    """(joints, 3): the joints as the teacher would label them, with their true depths."""
    return np.asarray(render.joints + np.einsum("jxa,ja->jx", _both_axes(render), offsets))


@cache
def renderer(sources: Path) -> Renderer:
    """The one renderer of a run."""
    return Renderer(Rig(HAND_MESH.paths(sources)[0]), seed=0)


def _both_axes(render: Render) -> Array:
    return np.concatenate([render.axes, render.axes[_PARENTS]], axis=-1)
