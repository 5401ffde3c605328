"""A detector network's examples: tiles of scenes, with the object at every angle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.training.examples.augmentation import Augmentation, augment
from pdmcore.training.examples.backgrounds import empty_example
from pdmcore.training.examples.batches import TileBatch
from pdmcore.training.examples.crops import HALF_PIXEL
from pdmcore.training.examples.sources import FILL, Source
from pdmcore.training.examples.windows import picture_of
from pdmcore.training.states import as_pairs

CELL = 8
"""The side of a cell, in samples."""

OBJECT_CELLS = 4
"""How many cells an object of the size being sought spans."""

SIZE_STEP = 1.7
"""The ratio between the sizes that are sought."""

_SIDE = 80  # samples. The network is convolutional, so the core may show it larger tiles.
_CELLS = _SIDE // CELL
_OBJECT_SIZE = OBJECT_CELLS * CELL
# An object is a positive if the log of its size over the size being sought is within this of 0.
_SOUGHT_WITHIN = 0.6 * np.log(SIZE_STEP)
# An object is background if that log is beyond this. Between the two limits it is not taught.
_IGNORED_WITHIN = 0.75
_OFF_SIZE_SHARE = 0.12  # of the objects, which are of any size, as most are in a sweep
_OFF_SIZE_RANGE = (-1, 1.6)  # the log of such an object's size over the size being sought
_EMPTY_SHARE = 0.3  # of the tiles
_UPRIGHT_SHARE = 0.5  # of the objects, which lie about as they do in their photos
_UPRIGHT_DEVIATION = 0.5  # radians
_CENTRE_RANGE = (0.15, 0.85)  # as a share of the tile's side
_NEAR_CELLS = 0.85  # a cell that is this near to an object's middle is a positive
_FAR_CELLS = 1.6  # a cell that is further than this from an object's middle is background


@dataclass(frozen=True, kw_only=True)
class TileSampler:
    """Draws tiles of `sources`."""

    sources: Sequence[Source]
    backgrounds: Sequence[Array]
    augmentations: Sequence[Augmentation]
    reflect: bool  # whether a mirror image shows the object in its other handedness
    is_symmetric: bool  # whether a mirror image shows the object as it is
    planes: int

    def draw(self, count: int, rng: np.random.Generator) -> TileBatch:
        """Examples to learn from."""
        images = np.empty((count, _SIDE, _SIDE, 3), np.uint8)
        is_object = np.zeros((count, _CELLS, _CELLS), bool)
        poses = np.zeros((count, _CELLS, _CELLS, 6), np.float32)
        tiles = TileBatch(images, is_object, ~is_object, poses)
        for index in range(count):
            if rng.random() < _EMPTY_SHARE:
                images[index] = empty_example(self.backgrounds, _SIDE, rng)
            else:
                self._draw_object(TileBatch(*(field[index] for field in tiles)), rng)
        return tiles._replace(crops=_core.network_crops(images, self.planes))

    def _draw_object(self, tile: TileBatch, rng: np.random.Generator) -> None:
        """Fills in the fields of one tile."""
        source = self.sources[int(rng.integers(len(self.sources)))]
        log_size = rng.uniform(-_SOUGHT_WITHIN, _SOUGHT_WITHIN)
        if rng.random() < _OFF_SIZE_SHARE:
            log_size = rng.uniform(*_OFF_SIZE_RANGE)
        angle = rng.uniform(-np.pi, np.pi)
        if rng.random() < _UPRIGHT_SHARE:
            angle = rng.normal(0, _UPRIGHT_DEVIATION)
        factor = np.exp(log_size + 1j * angle) * _OBJECT_SIZE / (FILL * abs(source.linear))
        centre = _SIDE * complex(*rng.uniform(*_CENTRE_RANGE, 2))
        flipped = (self.reflect or self.is_symmetric) and rng.random() < 0.5

        offsets = source.points - source.centre
        points = centre + factor * (-offsets.conj() if flipped else offsets)
        picture = picture_of(_warped(source, factor, centre, flipped), points, _OBJECT_SIZE)
        tile.crops[:] = augment(picture, self.augmentations, rng).image

        middles = np.arange(_CELLS) + 0.5
        shifts = (centre + HALF_PIXEL) / CELL - (middles + 1j * middles[:, None])
        if not source.is_alone:  # Its neighbours are not background.
            tile.is_empty[:] = abs(shifts) < OBJECT_CELLS / 2
        if abs(log_size) <= _IGNORED_WITHIN:
            tile.is_empty[abs(shifts) <= _FAR_CELLS] = False
        if abs(log_size) <= _SOUGHT_WITHIN:
            near = abs(shifts) < _NEAR_CELLS
            linear = factor * (source.linear.conjugate() if flipped else source.linear)
            mirrored = source.mirrored != (flipped and self.reflect)
            tile.is_object[near] = True
            tile.poses[near, :2] = as_pairs(shifts[near])
            tile.poses[near, 2:] = log_size, *as_pairs(linear / abs(linear)), mirrored


def _warped(source: Source, factor: complex, centre: complex, flipped: bool) -> Array:
    """The tile that shows the source's z at `centre` + `factor` × (z − its own centre)."""
    across, down = -factor if flipped else factor, 1j * factor
    corner = centre - across * source.centre.real - down * source.centre.imag
    matrix = as_pairs(np.array([across, down, corner])).T
    return cv2.warpAffine(source.image, matrix, (_SIDE, _SIDE), borderMode=cv2.BORDER_REPLICATE)
