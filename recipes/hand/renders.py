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
from recipes.backgrounds import random_square
from recipes.cameras import poorly_taken
from recipes.checkpoints import kept
from recipes.hand.labels import either_way
from recipes.hand.rendering import HAND_SIZE, SIDE, Render, Renderer
from recipes.hand.rig import DIGIT_JOINTS, N_JOINTS, Rig
from recipes.sources import HAND_MESH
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
_ON_WALL_SHARE = 0.15
_SHADOWED_SHARE = 0.25
_SHADOW_SHIFT = 0.07 * HAND_SIZE  # a deviation
_SHADOW_BLUR_RANGE = (0.01 * HAND_SIZE, 0.06 * HAND_SIZE)
_SHADOW_DEPTH_RANGE = (0.1, 0.55)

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
        side = len(layers[0].image)
        is_on_wall = rng.random() < _ON_WALL_SHARE
        image = _wall(side, rng) if is_on_wall else random_square(backgrounds, side, rng)
        for layer in layers:
            if rng.random() < _SHADOWED_SHARE:
                image = image * _shadow_of(layer.image, rng)
            image = laid_over(layer.image, image)
        _, hands, are_right, people = map(np.array, zip(*layers, strict=True))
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


def laid_over(drawn: Array, behind: Array) -> Array:
    """A render's image on a BGR picture or colour."""
    colours, alpha = drawn[..., :3], drawn[..., 3:]
    return np.asarray((colours + (1 - alpha / np.float32(255)) * behind).clip(0, 255), np.uint8)


@cache
def renderer(sources: Path) -> Renderer:
    """The one renderer of a run."""
    return Renderer(Rig(HAND_MESH.paths(sources)[0]), seed=0)


def _both_axes(render: Render) -> Array:
    return np.concatenate([render.axes, render.axes[_PARENTS]], axis=-1)


def _wall(side: int, rng: np.random.Generator) -> Array:
    """Plain but unevenly lit. Some are white, and some the colour of skin or wood."""
    any_colour = rng.uniform(10, 240) * rng.normal(1, 0.15, 3)
    colours = np.array([(250, 250, 250), (130, 160, 200), any_colour])
    light = rng.normal(1, rng.uniform(0, 0.15), (3, 3, 1))
    nodes = (light * colours[rng.choice(3, p=[0.2, 0.2, 0.6])]).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(nodes, (side, side), interpolation=cv2.INTER_CUBIC))


def _shadow_of(drawn: Array, rng: np.random.Generator) -> Array:
    """(side, side, 1): the share of the light that reaches the background."""
    move = np.column_stack([np.eye(2), rng.normal(0, _SHADOW_SHIFT, 2)])
    outline = cv2.warpAffine(drawn[..., 3], move, drawn.shape[:2])
    blurred = cv2.GaussianBlur(outline, (0, 0), rng.uniform(*_SHADOW_BLUR_RANGE))
    return np.asarray(1 - rng.uniform(*_SHADOW_DEPTH_RANGE) / 255 * blurred[..., None])
