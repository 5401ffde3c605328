"""What a network learns from. Every field of a batch has a row for each example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from pdmcore._base.arrays import Array


class LandmarkBatch(NamedTuple):
    """Windows on objects. The masks are (examples, points), and 1 or 0.

    A missing point is neither placed nor visible: its place is left out of the loss, and it is
    taught as out of view. A covered point is placed but not visible, so its place is still learned.
    """

    crops: Array  # (examples, side, side, 4) as the core samples them
    points: Array  # (examples, points, 2) in shares of the window, from its middle
    placed: Array  # the points whose place is known
    visible: Array
    empty: Array  # (examples,) those with no object
    depths: Array  # (examples, points) in shares of the window; NaN where unknown
    attributes: Array  # (examples, channels of that head) standardised; NaN where unknown


class TileBatch(NamedTuple):
    """Tiles of scenes, for a detector. The maps are (examples, cells, cells)."""

    crops: Array
    is_object: Array
    is_empty: Array
    poses: Array  # (..., 6): the shift, log size, direction and mirroring, as the core reads them


Draw: TypeAlias = Callable[[int, np.random.Generator], LandmarkBatch | TileBatch]
"""Makes so many new examples."""


@dataclass(frozen=True, kw_only=True)
class Curriculum:
    """The examples of each part of a training, in turn."""

    without_held_out: Draw
    everything: Draw
    finishing: Draw
