"""A draft's detector: a ridge regression that tells its objects from their surroundings.

It only has to put the object among its first few candidates, since a fit then confirms each.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.detector import TemplateDetector
from pdmcore.training.draft.cutouts import Cutout
from pdmcore.training.regress.quantising import quantise
from pdmcore.training.states import ShapeBasis, as_complex, as_pairs, corners

_CELLS_ACROSS = 11  # the object's longer side
_BORDER = 1.5  # cells on each side
_COLUMN_MULTIPLE = 4  # the core correlates this many cells at once
_FLOOR = 3.0  # grey levels of gradient; see CONTRAST_FLOOR
_TILT = 0.45  # radians to either side
_SMALLER = 0.6  # the smallest object that is sought, relative to the smallest label
_LEAST_SHARE = 0.005  # of the picture's shorter side
_WINDOWS = 200  # on the objects
_FAR_PER_NEAR = 3
# Standard deviations of the logarithm of the scale, the angle in radians, and the shift as a share
# of the object's size. Near windows are as far out as the steps of a sweep leave them.
_NEAR = (0.07, 0.12, 0.025)
_FAR = (0.4, 0.4, 0.35)
_PENALTY = 1.0  # of the ridge regression, relative to a window's squared length
_LEAST_PENALTY = 1.0  # for blank pictures


def train_detector(
    cutouts: Sequence[Cutout], basis: ShapeBasis, rng: np.random.Generator
) -> TemplateDetector:
    """The cutouts have the handedness of the basis."""
    blank = _blank_template(basis, min(cutout.share for cutout in cutouts))
    sampler = basis.sampler(detector=blank)
    each = max(1, _WINDOWS // len(cutouts))
    is_object = np.arange(each * (1 + _FAR_PER_NEAR)) < each
    windows = []
    for cutout in cutouts:
        truth = basis.states(as_complex(basis.model.complete(cutout.points))[None])
        changes = _changes(basis, np.where(is_object[:, None], _NEAR, _FAR), rng)
        states = basis.advance(np.repeat(truth, len(changes), axis=0), changes)
        windows.append(sampler.windows(cutout.image, states))
    cells = np.concatenate(windows).astype(np.float32)
    mean = cells.mean(axis=0)
    cells -= mean
    # There are fewer windows than cells, so the regression is solved in its dual form.
    gram = cells @ cells.T
    gram[np.diag_indices_from(gram)] += _PENALTY * gram.trace() / len(gram) + _LEAST_PENALTY
    labels = np.tile(is_object - is_object.mean(), len(cutouts)).astype(np.float32)
    weights, gain = quantise(np.linalg.solve(gram, labels) @ cells)
    return replace(
        blank,
        weights=weights.reshape(blank.weights.shape),
        gain=float(gain),
        bias=float(-gain * (weights @ mean)),
    )


def _changes(basis: ShapeBasis, deviations: Array, rng: np.random.Generator) -> Array:
    log_scale, angle, x, y = rng.normal(0, deviations[:, [0, 1, 2, 2]]).T
    return basis.pose_change(np.exp(log_scale + 1j * angle), basis.extent * (x + 1j * y))


def _blank_template(basis: ShapeBasis, least_share: float) -> TemplateDetector:
    low, high = corners(basis.mean)
    cells_per_unit = _CELLS_ACROSS / basis.extent
    wanted_columns, wanted_rows = as_pairs(high - low) * cells_per_unit + 2 * _BORDER + 1
    columns = _COLUMN_MULTIPLE * round(wanted_columns / _COLUMN_MULTIPLE)
    rows = round(wanted_rows)
    return TemplateDetector(
        columns=columns,
        scale=2 * cells_per_unit,
        floor=_FLOOR,
        corner=as_pairs((low + high) / 2 - complex(columns - 1, rows - 1) / 2 / cells_per_unit),
        least_share=float(np.clip(_SMALLER * least_share, _LEAST_SHARE, _SMALLER)),
        tilt=_TILT,
        weights=np.zeros((rows, columns, _core.CELL_CHANNELS), np.int8),
        gain=0.0,
        bias=0.0,
    )
