"""What the detector learns from: tiles of scenes, with hands at every angle."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.crops import GREY_WEIGHTS, HALF_PIXEL
from pdmcore.training.examples.lighting import relight
from pdmcore.training.examples.sources import FILL, Source
from pdmcore.training.states import as_pairs
from recipes.hand.examples import laid_over, source_of
from recipes.hand.material import Pile

CELL = 8
"""The side of a cell, in samples."""

OBJECT_CELLS = 4
"""How many cells a hand of the size being sought spans."""

SIZE_STEP = 1.7
"""The ratio between the sizes that are sought."""

_SIDE = 96  # samples. The network is convolutional, so the core may show it larger tiles.
_CELLS = _SIDE // CELL
_OBJECT_SIZE = OBJECT_CELLS * CELL
# These are logarithms of a hand's size over the size being sought, either way. A hand between the
# two is taught neither as a hand nor as background.
_SOUGHT_WITHIN = 0.6 * np.log(SIZE_STEP)
_IGNORED_WITHIN = 0.75
_ROOM_SHARE = 0.25  # of tiles, which are real scenes. The others have hands pasted on scenery.
_PASTED_COUNTS = (0.1, 0.35, 0.45, 0.1)  # the shares of those with 0, 1, 2 and 3 hands
_DECOY_SHARE = 0.4  # of their backgrounds, once there are decoys
_RENDERED_SHARE = 0.65  # of pasted hands
_OFF_SIZE_SHARE = 0.12  # of hands, which are of any size, as most are in a sweep
_UPRIGHT_SHARE = 0.5  # of hands, which point about upwards
_EDGED_SHARE = 0.3  # of tiles, which reach beyond the picture
_GREY_SHARE = 0.03
_NEAR_CELLS = 0.85  # a cell that is this near to a hand's middle speaks for it
_FAR_CELLS = 1.6  # and one that is this far must not


class Tiles(NamedTuple):
    """What the detector's loss reads. The maps are (tiles, cells, cells)."""

    crops: Array
    is_hand: Array
    is_empty: Array
    poses: Array  # (..., 6): the shift, log size, direction and handedness, as the core reads them


class _Placed(NamedTuple):
    """A hand's window in a tile."""

    centre: complex
    linear: complex
    mirrored: bool


class TileMaker:
    """Draws tiles from one pile."""

    def __init__(self, pile: Pile, shape: ShapeModel, decoys: Sequence[Source] = ()) -> None:
        self._pile = pile
        self._decoys = decoys
        self._rooms = [
            [source_of(photo.image, hand, shape) for hand in photo.hands]
            for photo in pile.photos
            if not photo.is_close_up
        ]

    def draw(self, count: int, rng: np.random.Generator) -> Tiles:
        """Examples to learn from."""
        images = np.empty((count, _SIDE, _SIDE, 3), np.uint8)
        is_hand = np.zeros((count, _CELLS, _CELLS), bool)
        is_empty = np.ones_like(is_hand)
        poses = np.zeros((count, _CELLS, _CELLS, 6), np.float32)
        for index in range(count):
            image, hands = self._room(rng) if rng.random() < _ROOM_SHARE else self._pasted(rng)
            if rng.random() < _GREY_SHARE:
                image = cv2.transform(image, np.tile(GREY_WEIGHTS, (3, 1)))
            image = relight(image, _OBJECT_SIZE, rng)
            inside = _within_edges(rng) if rng.random() < _EDGED_SHARE else (0, _SIDE, 0, _SIDE)
            top, bottom, left, right = inside
            borders = top, _SIDE - bottom, left, _SIDE - right
            piece = image[top:bottom, left:right]
            images[index] = cv2.copyMakeBorder(piece, *borders, cv2.BORDER_REPLICATE)
            for hand in hands:
                in_view = top < hand.centre.imag < bottom and left < hand.centre.real < right
                _teach(hand, in_view, is_hand[index], is_empty[index], poses[index])
        return Tiles(_core.network_crops(images, 3), is_hand, is_empty, poses)

    def _room(self, rng: np.random.Generator) -> tuple[Array, list[_Placed]]:
        hands = self._rooms[rng.integers(len(self._rooms))]
        chosen = hands[rng.integers(len(hands))]
        factor = _zoom_for(chosen, rng) * np.exp(1j * rng.normal(0, 0.3))
        shift = _SIDE * complex(*rng.uniform(-0.1, 1.1, 2))
        flipped = rng.random() < 0.5
        moved = [_moved(hand, chosen.centre, factor, shift, flipped) for hand in hands]
        return _warped(chosen, factor, shift, flipped), moved

    def _background(self, rng: np.random.Generator) -> Array:
        if not self._decoys or rng.random() >= _DECOY_SHARE:
            return self._pile.rendered.empty_picture(rng, _SIDE)
        decoy = self._decoys[int(rng.integers(len(self._decoys)))]
        factor = _zoom_for(decoy, rng) * np.exp(1j * rng.normal(0, 0.3))
        return _warped(decoy, factor, _SIDE * complex(*rng.uniform(0.3, 0.7, 2)), False)

    def _pasted(self, rng: np.random.Generator) -> tuple[Array, list[_Placed]]:
        image = self._background(rng)
        hands: list[_Placed] = []
        for _ in range(rng.choice(len(_PASTED_COUNTS), p=_PASTED_COUNTS)):
            is_rendered = rng.random() < _RENDERED_SHARE
            sources = (self._pile.rendered if is_rendered else self._pile.photographed).sources
            source = sources[int(rng.integers(len(sources)))]
            is_upright = rng.random() < _UPRIGHT_SHARE
            angle = rng.normal(0, 0.5) if is_upright else rng.uniform(-np.pi, np.pi)
            factor = _zoom_for(source, rng) * np.exp(1j * angle)
            shift = _SIDE * complex(*rng.uniform(0.08, 0.92, 2))
            flipped = rng.random() < 0.5
            cutout = _warped(source, factor, shift, flipped)
            middles = np.rint([as_pairs(np.array(hand.centre)) for hand in hands]).astype(int)
            is_crowded = any(abs(hand.centre - shift) < _OBJECT_SIZE for hand in hands)
            if is_crowded or any(cutout[y, x, 3] for x, y in middles):
                continue
            image = laid_over(cutout, image, rng, is_rendered=is_rendered)
            hands.append(_moved(source, source.centre, factor, shift, flipped))
        return image, hands


def _zoom_for(source: Source, rng: np.random.Generator) -> float:
    is_off_size = rng.random() < _OFF_SIZE_SHARE
    log_size = rng.uniform(-1, 1.6) if is_off_size else rng.uniform(-1, 1) * _SOUGHT_WITHIN
    return float(np.exp(log_size) * _OBJECT_SIZE / (FILL * abs(source.linear)))


def _moved(
    hand: Source, origin: complex, factor: complex, shift: complex, flipped: bool
) -> _Placed:
    """The hand's window after z goes to `shift` + `factor` × (z − `origin`), flipped first."""
    offset, linear = hand.centre - origin, hand.linear
    if flipped:
        offset, linear = -offset.conjugate(), linear.conjugate()
    return _Placed(shift + factor * offset, factor * linear, hand.mirrored != flipped)


def _warped(source: Source, factor: complex, shift: complex, flipped: bool) -> Array:
    """The tile that shows the source's picture under that same map."""
    image, origin = source.image, source.centre
    while abs(factor) < 0.6 and min(image.shape[:2]) > 1:
        image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        origin, factor = (origin - HALF_PIXEL) / 2, 2 * factor
    across, down = -factor if flipped else factor, 1j * factor
    corner = shift - across * origin.real - down * origin.imag
    matrix = as_pairs(np.array([across, down, corner])).T
    return cv2.warpAffine(image, matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)


def _within_edges(rng: np.random.Generator) -> tuple[int, int, int, int]:
    """The top, bottom, left and right of the part of a tile that lies on the picture."""
    cuts = rng.integers(_SIDE * 3 // 8, size=4) * (rng.random(4) < 0.6)
    return cuts[0], _SIDE - cuts[1], cuts[2], _SIDE - cuts[3]


def _teach(hand: _Placed, in_view: bool, is_hand: Array, is_empty: Array, poses: Array) -> None:
    """Writes one hand into a tile's maps."""
    log_size = np.log(FILL * abs(hand.linear) / _OBJECT_SIZE)
    if abs(log_size) > _IGNORED_WITHIN:
        return
    middles = np.arange(_CELLS) + 0.5
    shifts = (hand.centre + HALF_PIXEL) / CELL - (middles + 1j * middles[:, None])
    is_empty &= abs(shifts) > _FAR_CELLS
    if in_view and abs(log_size) <= _SOUGHT_WITHIN:
        near = abs(shifts) < _NEAR_CELLS
        direction = hand.linear / abs(hand.linear)
        is_hand |= near
        poses[near, :2] = as_pairs(shifts[near])
        poses[near, 2:] = log_size, direction.real, direction.imag, hand.mirrored
