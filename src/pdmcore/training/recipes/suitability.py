"""Whether a fitter can be trained on some data."""

from pdmcore import _core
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
    n_samples, n_points, n_dimensions = data.shapes.shape
    if n_samples < _LEAST_SAMPLES:
        raise InputError(
            f"training needs {_LEAST_SAMPLES} labelled images or more, not {n_samples}"
        )
    if n_dimensions != 2:
        raise InputError("a fitter works on 2-D landmarks, and these are 3-D")
    if not _LEAST_POINTS <= n_points <= _core.MAX_POINTS:
        raise InputError(
            f"a fitter needs from {_LEAST_POINTS} to {_core.MAX_POINTS} points a shape, "
            f"not {n_points}"
        )
    for index in range(n_samples):
        if not data.has_image(index):
            data.image(index)  # raises, naming what is missing
