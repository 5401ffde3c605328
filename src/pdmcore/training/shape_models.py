"""The shape model that a fitter drives."""

import numpy as np

from pdmcore import _core
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.shape.model import ShapeModel
from pdmcore.training.examples.variants import Examples
from pdmcore.training.options import Options
from pdmcore.training.states import ShapeBasis, as_complex, as_pairs

MOST_MODES = 76
"""The default limit: with the pose's four terms, a whole number of the core's vectors."""

_LEFT_OUT = 0.0012  # what the default modes miss at a point, as a share of the object's size
_MOST_SHAPES = 20_000  # more examples than this add nothing to the default model
_OBSERVED_VARIANCE = 0.995  # kept when only restriction="observed" asks for the labels' own model


def requested_model(data: Dataset, options: Options) -> ShapeModel | None:
    """The model of the labels as they are, if the options ask for a particular one."""
    variance = options.variance
    if variance is None and options.n_modes is None and options.max_error is None:
        if options.restriction != "observed":
            return None
        variance = _OBSERVED_VARIANCE
    model = ShapeModel.train(
        data,
        variance=variance,
        n_modes=options.n_modes,
        max_error=options.max_error,
        restriction=options.restriction,
        sigmas=options.sigmas,
        reflect=options.reflect,
        seed=options.seed,
    )
    if model.n_modes > _core.MAX_MODES:
        raise InputError(f"a fitter can have {_core.MAX_MODES} modes, not {model.n_modes}")
    return model


def detailed_model(examples: Examples, options: Options, most_modes: int) -> ShapeModel:
    """A model of the warped examples, which can follow shapes that a few labels do not span."""
    model = ShapeModel.train(
        as_pairs(examples.points[:_MOST_SHAPES]),
        variance=1.0,
        reflect=False,
        # Observed limits are those of the labels, and not of their warps.
        restriction="soft" if options.restriction == "observed" else options.restriction,
        sigmas=options.sigmas,
    )
    variance_from_each = np.cumsum(model.variances[::-1])[::-1]
    left_out = np.sqrt(variance_from_each / examples.basis.n_points)
    needed = int(np.count_nonzero(left_out > _LEFT_OUT * examples.extent))
    arrays = model.truncate(min(needed, most_modes)).to_arrays()
    arrays["reflect"] = np.array([examples.basis.model.reflect], np.int32)
    return ShapeModel.from_arrays(arrays)


def same_handed(model: ShapeModel, other: ShapeBasis) -> ShapeModel:
    """The model, mirrored if it took the other side of an even mix than `other` did."""
    mean = as_complex(model.mean)
    if abs(mean @ other.mean) <= abs(mean @ other.mean.conj()):
        return model
    flipped = {"mean": model.mean * (-1, 1), "modes": model.modes * (-1, 1)}
    return ShapeModel.from_arrays(model.to_arrays() | flipped)
