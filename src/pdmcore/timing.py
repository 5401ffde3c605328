"""Timing a model on this machine, and choosing which build of the kernels runs."""

from collections.abc import Iterable, Sequence
from time import perf_counter

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore._core import instruction_set, instruction_sets, use_instruction_set
from pdmcore.model.arguments import as_box
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model

__all__ = ["instruction_set", "instruction_sets", "time_fits", "time_steps", "use_instruction_set"]


def time_fits(
    model: Model, images: Sequence[Array], boxes: Iterable[ArrayLike], *, passes: int = 10
) -> tuple[list[Fit], Array]:
    """Fits each image from its box: the fits, and the seconds (passes, images) that they took.

    Each pass goes over all the images, so that none is timed while still in the nearest cache.
    """
    pairs = list(zip(images, map(as_box, boxes), strict=True))
    fits = [model.fit(image, box) for image, box in pairs]
    seconds = np.empty((passes, len(pairs)))
    for row in seconds:
        for index, (image, box) in enumerate(pairs):
            begun = perf_counter()
            model.fit(image, box)
            row[index] = perf_counter() - begun
    return fits, seconds


def time_steps(
    model: Model, images: Sequence[Array], boxes: Iterable[ArrayLike], *, passes: int = 3
) -> Array:
    """The median seconds in each step of the search, coarse to fine, and last in judging."""
    pairs = list(zip(images, map(as_box, boxes), strict=True)) * passes
    return np.asarray(np.median([model._core.time_steps(*pair) for pair in pairs], axis=0))
