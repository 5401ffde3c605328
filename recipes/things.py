"""Rendered things of no kind: lumps with limbs, as toys, tools, plants and animals are.

Backgrounds seldom have one thing in their middle, and examples of the object always do. A network
that has seen no other thing takes any for its object. The constants only aim at variety.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.backgrounds import random_square
from recipes.cameras import poorly_taken_round
from recipes.staging import staged, wall
from recipes.workspace import Picture

_SIDE = 160  # pixels
_SIZE_RANGE = (55, 100)  # pixels along the body
# These lengths are shares of the body's.
_LUMP_WIDTH_RANGE = (0.15, 0.6)
_LIMB_WIDTH_RANGE = (0.015, 0.16)
_LIMB_LENGTH_RANGE = (0.1, 0.45)  # of each of its two pieces
_MOST_LUMPS = 4
_MOST_LIMBS = 5
_LIMB_BEND = 0.6  # a deviation, in radians
_SYMMETRIC_SHARE = 0.4
_ONE_SKIN_SHARE = 0.7
_PATTERNED_SHARE = 0.4  # of the skins, which are pieces of photographs
_RIBBED_SHARE = 0.3
_RIB_RANGE = (4, 16)  # pixels from one rib to the next
_POOR_SHARE = 0.35

_PLACES = (np.arange(_SIDE) + 1j * np.arange(_SIDE)[:, None] - _SIDE * (0.5 + 0.5j)).astype("c8")

_Part = tuple[complex, complex, float]
"""An ellipsoid: the ends of its axis, and its width."""


def things(backgrounds: list[Path], count: int, rng: np.random.Generator) -> Iterator[Picture]:
    """So many pictures, each with one thing in its middle."""
    for _ in range(count):
        size = rng.uniform(*_SIZE_RANGE)
        axis = size * np.exp(2j * np.pi * rng.random())
        parts = [(axis * first, axis * last, size * width) for first, last, width in _parts(rng)]
        image = staged([_drawn(parts, backgrounds, rng)], size, backgrounds, rng)
        if rng.random() < _POOR_SHARE:
            ends = _SIDE / 2 + np.outer([-0.5, 0.5], [axis.real, axis.imag])
            image = poorly_taken_round(image, ends, rng)
        yield image, []


def _parts(rng: np.random.Generator) -> list[_Part]:
    """A body that lies from −0.5 to 0.5 along the real axis, and its limbs."""
    joints = [-0.5, *np.sort(rng.uniform(-0.4, 0.4, rng.integers(_MOST_LUMPS))), 0.5]
    parts = [
        (first - 0.05, last + 0.05 + 1j * rng.normal(0, 0.06), rng.uniform(*_LUMP_WIDTH_RANGE))
        for first, last in pairwise(joints)
    ]
    width = np.exp(rng.uniform(*np.log(_LIMB_WIDTH_RANGE)))
    for _ in range(rng.integers(_MOST_LIMBS + 1)):
        start, angle = complex(rng.uniform(-0.4, 0.4)), rng.uniform(0, 2 * np.pi)
        for _ in range(2):
            reach = rng.uniform(*_LIMB_LENGTH_RANGE) * np.exp(1j * angle)
            parts.append((start, start + reach, width * rng.uniform(0.7, 1.4)))
            start, angle = start + 0.8 * reach, rng.normal(angle, _LIMB_BEND)
    if rng.random() < _SYMMETRIC_SHARE:
        parts += [(np.conj(first), np.conj(last), width) for first, last, width in parts]
    return parts


def _drawn(parts: list[_Part], backgrounds: list[Path], rng: np.random.Generator) -> Array:
    """BGRA, lit from one side."""
    heights = np.array([_heights(*part) for part in parts])
    surface = heights.max(axis=0)
    count = 1 if rng.random() < _ONE_SKIN_SHARE else 3
    skins = np.array([_skin(backgrounds, rng) for _ in range(count)])
    nearest = heights.argmax(axis=0) % count
    colours = np.take_along_axis(skins, nearest[None, ..., None], axis=0)[0]

    down, across = np.gradient(cv2.GaussianBlur(surface, (0, 0), rng.uniform(0.6, 3)))
    x, y = rng.normal(0, 0.7, 2)
    facing = (1 - x * across - y * down) / np.sqrt((1 + across**2 + down**2) * (1 + x**2 + y**2))
    light = 1 + rng.random() * (facing.clip(0) - 0.8)
    if rng.random() < _RIBBED_SHARE:
        wave = np.exp(2j * np.pi * rng.random()) * 2 * np.pi / rng.uniform(*_RIB_RANGE)
        light *= 1 + rng.uniform(0, 0.3) * np.sin((_PLACES * wave).real + 0.2 * surface)
    alpha = cv2.GaussianBlur((surface > 0).astype(np.float32), (0, 0), rng.uniform(0.5, 1.2))
    return np.dstack([colours * (light * alpha)[..., None], 255 * alpha])


def _heights(first: complex, last: complex, width: float) -> Array:
    """Of an ellipsoid above the picture's plane, in pixels; 0 beside it."""
    half = complex(last - first) / 2
    own = (_PLACES - complex(first) - half) / half
    inside = 1 - own.real**2 - (own.imag * float(2 * abs(half) / width)) ** 2
    return np.asarray(float(width / 2) * np.sqrt(inside.clip(0)))


def _skin(backgrounds: list[Path], rng: np.random.Generator) -> Array:
    is_patterned = rng.random() < _PATTERNED_SHARE
    return random_square(backgrounds, _SIDE, rng) if is_patterned else wall(_SIDE, rng)
