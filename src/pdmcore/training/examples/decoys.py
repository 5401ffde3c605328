"""Hard negatives for a network: the windows in which an earlier model sees its object wrongly.

A search moves and turns its window until the picture looks most like the object. Random pieces of
a background almost never hit that window, so a network that learns only from them stays fooled.
"""

from collections.abc import Sequence
from dataclasses import replace

from pdmcore._base.arrays import Array
from pdmcore.model.model import Model
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.sources import Source, framed
from pdmcore.training.states import as_complex
from pdmcore.training.workers import Workers

_SMALLEST = 0.2  # of a background's shorter side. A thumbnail shows little of anything smaller.


def find_decoys(
    earlier: Model, backgrounds: Sequence[Array], like: Source, shape: ShapeModel, workers: Workers
) -> list[Source]:
    """The window round the model's best guess in each background, as a source `like` this one."""

    def guesses_in(image: Array) -> list[Source]:
        smallest = _SMALLEST * min(image.shape[:2])
        fits = earlier.find(image, max_objects=1, min_size=smallest, min_confidence=0)
        return [
            framed(replace(like, image=image, points=points), points, shape)
            for points in (as_complex(fit.points) for fit in fits)
        ]

    return [one for guesses in workers.map(guesses_in, backgrounds) for one in guesses]
