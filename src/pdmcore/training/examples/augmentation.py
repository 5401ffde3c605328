"""Augmentations: random changes to a labelled picture, which compose into lists.

Every example of every fitter goes through `augment`, with the list that suits its purpose.
lighting.py has the changes of light and camera, and content.py those of what the picture shows.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from pdmcore._base.arrays import Array


@dataclass
class Picture:
    """An image with one labelled object. An augmentation changes these fields.

    Attributes:
        image: uint8, grey or BGR.
        points: complex, in its pixels; NaN where missing.
        size: the object's longer side, in its pixels.
        mask: 255 on the object and 0 off it, if the object has been cut out.
        cover: how deep each point lies under an occluder, from 0 in the open to 1 at its centre.
    """

    image: Array
    points: Array
    size: float
    mask: Array | None = None
    cover: Array = field(init=False)

    def __post_init__(self) -> None:
        self.cover = np.zeros(len(self.points))

    @property
    def placed(self) -> Array:
        """The points that are not missing."""
        return np.asarray(self.points[~np.isnan(self.points)])


Augmentation: TypeAlias = Callable[[Picture, np.random.Generator], None]


@dataclass(frozen=True)
class Sometimes:
    """Applies an augmentation to a share of the pictures."""

    share: float
    augmentation: Augmentation

    def __call__(self, picture: Picture, rng: np.random.Generator) -> None:
        if rng.random() < self.share:
            self.augmentation(picture, rng)


def augment(
    picture: Picture, augmentations: Iterable[Augmentation], rng: np.random.Generator
) -> Picture:
    """Applies each in turn, and gives the same picture back."""
    for augmentation in augmentations:
        augmentation(picture, rng)
    return picture
