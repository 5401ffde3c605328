"""How much of some shapes' variation is left in estimates of them."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.model import ShapeModel

_LEAST_SHAPES = 3
_LEAST_VARIANCE = 1e-12  # of shapes of unit size; below this the labels are all one shape


def variance_share(estimates: Array, labels: Array) -> float | None:
    """The Procrustes variance of the estimates over that of the labels, both (n, points, 2).

    A point that a label lacks is left out of its estimate too. None if the labels do not vary.
    """
    is_placed = ~np.isnan(labels[..., 0])
    usable = np.ix_(is_placed.sum(axis=1) > 2, is_placed.sum(axis=0) >= _LEAST_SHAPES)
    labels, estimates = labels[usable], np.where(is_placed[..., None], estimates, np.nan)[usable]
    if min(labels.shape[:2]) < _LEAST_SHAPES:
        return None
    try:
        model = ShapeModel.train(labels, n_modes=0)
        aligned = [model.decompose(shapes)[1].invert(shapes) for shapes in (estimates, labels)]
    except InputError:  # Some shape's points coincide.
        return None
    kept, whole = (float(np.nanvar(shapes, axis=0).sum()) for shapes in aligned)
    return kept / whole if whole > _LEAST_VARIANCE else None
