"""Decoys: whatever a draft of the model takes for a hand in scenery, such as an ear or an eye."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.training.examples.lighting import relight
from pdmcore.training.examples.sources import Source, reduced, trimmed
from recipes.hand.examples import SIDE, source_of

_ZOOM_RANGE = (1.5, 3)  # of the scenery, so that its small features are large enough to be sought
_MOST_FITS = 3  # in each picture
_DECEIVING_FROM = 0.35  # the mean visibility of a fit's joints
_LEAST_SIZE = 8  # pixels


def false_fits(
    draft: Model,
    scenery: Sequence[Array],
    count: int,
    rng: np.random.Generator,
    *,
    min_confidence: float | None = None,
) -> Iterator[tuple[Array, Fit]]:
    """What the draft finds in `count` pictures of scenery, each with its picture."""
    for index in rng.integers(len(scenery), size=count):
        zoom = rng.uniform(*_ZOOM_RANGE)
        picture = cv2.resize(scenery[index], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        picture = relight(picture, SIDE, rng)
        for fit in draft.find(picture, max_objects=_MOST_FITS, min_confidence=min_confidence):
            yield picture, fit


def decoys(draft: Model, scenery: Sequence[Array], count: int, seed: int) -> list[Source]:
    """The false fits that deceive the draft, under the windows through which it saw them."""
    found = []
    rng = np.random.default_rng([7, seed])
    for picture, fit in false_fits(draft, scenery, count, rng, min_confidence=0):
        is_large = np.ptp(fit.points, axis=0).max() > _LEAST_SIZE
        is_inside = np.all((fit.points.mean(axis=0) > 0) & (fit.points.mean(axis=0) < len(picture)))
        if is_large and is_inside and fit.visibility.mean() > _DECEIVING_FROM:
            source = source_of(picture, fit.points.astype(float), draft.shape_model)
            found.append(reduced(trimmed(source), 0.75 * SIDE))
    print(f"{len(found)} decoys in {count} pictures.", flush=True)
    return found
