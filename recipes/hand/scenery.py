"""Pictures with no hand in them: what lies behind hands, and what might be taken for one."""

from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.examples.backgrounds import random_background, random_lines
from pdmcore.training.examples.crops import Thumbnail
from pdmcore.training.states import as_complex
from recipes.backgrounds import random_view, read_panoramas
from recipes.hand.photos import Photo

_SIDE = 192  # pixels
_HAND_MARGIN = 0.15  # of a hand's size, which a piece of a room keeps clear of its joints
_PIECE_RANGE = (0.3, 1.0)  # a piece's side, as a share of its photograph's height


def scenery(sources: Path, photos: list[Photo], count: int, seed: int) -> list[Array]:
    """BGR squares of rooms, people, panoramas, walls and drawn clutter."""
    rng = np.random.default_rng([2, seed])
    panoramas = read_panoramas(sources)
    rooms = [photo for photo in photos if not photo.is_close_up]
    portraits = sorted((sources / "congress-images-225x275/images").iterdir())
    thumbnails = [Thumbnail(image=room.image, shapes=as_complex(room.hands)) for room in rooms]
    shares: dict[Callable[[], Array], float] = {
        lambda: random_view(panoramas, (_SIDE, _SIDE), rng): 0.27,
        lambda: _piece_of_room(rooms, rng): 0.25,
        lambda: np.asarray(cv2.imread(str(portraits[rng.integers(len(portraits))]))): 0.15,
        lambda: _wall(rng): 0.15,
        lambda: random_background(thumbnails, rng): 0.14,
        lambda: random_lines(thumbnails, rng): 0.04,
    }
    makers = list(shares)
    return [
        cv2.resize(makers[kind](), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
        for kind in rng.choice(len(makers), count, p=list(shares.values()))
    ]


def _piece_of_room(rooms: list[Photo], rng: np.random.Generator) -> Array:
    """Faces, arms and shirts are welcome in it."""
    while True:
        room = rooms[rng.integers(len(rooms))]
        height, width = room.image.shape[:2]
        side = int(min(height, width) * rng.uniform(*_PIECE_RANGE))
        corner = rng.integers((width - side + 1, height - side + 1))
        margins = _HAND_MARGIN * np.ptp(room.hands, axis=1).max(axis=1)[:, None, None]
        is_within = (room.hands > corner - margins) & (room.hands < corner + side + margins)
        if not is_within.all(axis=-1).any():
            return room.image[corner[1] : corner[1] + side, corner[0] : corner[0] + side]


def _wall(rng: np.random.Generator) -> Array:
    """Plain but unevenly lit. Some are white, and some the colour of skin or wood."""
    any_colour = rng.uniform(10, 240) * rng.normal(1, 0.15, 3)
    colours = np.array([(250, 250, 250), (130, 160, 200), any_colour])
    light = rng.normal(1, rng.uniform(0, 0.15), (3, 3, 1))
    nodes = (light * colours[rng.choice(3, p=[0.2, 0.2, 0.6])]).clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.resize(nodes, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC))
