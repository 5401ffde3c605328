"""Whether a fitter can be trained on some data."""

from collections.abc import Mapping

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError, InputTypeError

_LEAST_SAMPLES = 5  # one for each fold, and one more
_LEAST_POINTS = 3  # two have a pose, but no shape


def require_trainable(data: object) -> None:
    """Raises, naming the cause, unless this is a Dataset that a fitter can learn from."""
    if not isinstance(data, Dataset):
        raise InputTypeError(
            f"training needs a pdmcore.Dataset, not {type(data).__name__}: "
            "pdmcore.Dataset.load(path) reads one"
        )
    n_samples, n_points, _ = data.shapes.shape
    if n_samples < _LEAST_SAMPLES:
        raise InputError(
            f"training needs {_LEAST_SAMPLES} labelled images or more, not {n_samples}"
        )
    if not _LEAST_POINTS <= n_points <= _core.MAX_POINTS:
        raise InputError(
            f"a fitter needs from {_LEAST_POINTS} to {_core.MAX_POINTS} points a shape, "
            f"not {n_points}"
        )
    for index in range(n_samples):
        if not data.has_image(index):
            data.image(index)  # raises, naming what is missing
    _require_learnable(data.attributes)


def _require_learnable(attributes: Mapping[str, Array]) -> None:
    if len(attributes) > _core.MAX_ATTRIBUTES:
        raise InputError(
            f"a model can learn {_core.MAX_ATTRIBUTES} attributes, not {len(attributes)}"
        )
    for name, values in attributes.items():
        if len(name.encode()) > _core.MAX_NAME_BYTES:
            raise InputError(f"an attribute's name may have {_core.MAX_NAME_BYTES} bytes: {name!r}")
        if (known := np.count_nonzero(~np.isnan(values))) < _LEAST_SAMPLES:
            raise InputError(
                f"the attribute {name!r} must be known for {_LEAST_SAMPLES} samples or more, "
                f"not {known}"
            )
