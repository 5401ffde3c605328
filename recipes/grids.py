"""Rendered grids, such as keyboards, chessboards, tiles and rows of windows.

Dark cells in rows pass for eyes and a mouth, and the photographs that a recipe has show few.
"""

from collections.abc import Iterator
from string import ascii_uppercase

import cv2
import numpy as np

from recipes.arrays import Array
from recipes.workspace import Picture

_SIDE = 320  # pixels
_SHEET = 2 * _SIDE  # the flat grid, which is then seen at a slant
_CELL_RANGE = (16, 110)  # pixels of the sheet
_FILL_RANGE = (0.5, 0.97)  # the share of a cell's pitch that is not gap
_CHEQUERED_SHARE = 0.25
_LETTERED_SHARE = 0.6  # of the others
_SLANT = 0.12  # the deviation of each corner's place, as a share of the sheet
_BLUR_RANGE = (0.4, 2.5)  # pixels
_NOISE = 4  # grey levels


def grids(count: int, rng: np.random.Generator) -> Iterator[Picture]:
    """So many, each at its own slant, and blurred."""
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    for _ in range(count):
        seen = (_SHEET * (square + rng.normal(0, _SLANT, (4, 2)))).astype(np.float32)
        view = cv2.getPerspectiveTransform(seen, _SIDE * square)
        image = cv2.warpPerspective(_sheet(rng), view, (_SIDE, _SIDE), borderMode=cv2.BORDER_WRAP)
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(*_BLUR_RANGE))
        yield (image + rng.normal(0, _NOISE, image.shape)).clip(0, 255).astype(np.uint8), []


def _sheet(rng: np.random.Generator) -> Array:
    ground, cell, ink = rng.uniform(0, 255, 3)
    sheet = np.full((_SHEET, _SHEET, 3), ground, np.uint8)
    width = round(np.exp(rng.uniform(*np.log(_CELL_RANGE))))
    height = round(width * rng.uniform(0.6, 1.2))
    is_chequered = rng.random() < _CHEQUERED_SHARE
    is_lettered = not is_chequered and rng.random() < _LETTERED_SHARE
    fill = 1 if is_chequered else rng.uniform(*_FILL_RANGE)
    pitch = 2 * width if is_chequered else width
    stagger = width if is_chequered else round(width * rng.choice([0, 0.25, 0.5]))
    for row, top in enumerate(range(0, _SHEET, height)):
        for left in range(row * stagger % pitch - pitch, _SHEET, pitch):
            corner = left + round(fill * width), top + round(fill * height)
            cv2.rectangle(sheet, (left, top), corner, (cell,) * 3, cv2.FILLED)
            if is_lettered:
                letter = ascii_uppercase[rng.integers(len(ascii_uppercase))]
                place = left + width // 4, top + height // 2
                cv2.putText(sheet, letter, place, 0, width / 70, (ink,) * 3, 1 + width // 30)
    return sheet
