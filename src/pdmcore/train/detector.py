"""Training the detector: a linear support vector machine on windows of orientation cells.

It only has to put the object among its first few candidates, since a fit then confirms each.
"""

import numpy as np
from scipy.linalg import blas, solve

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.backgrounds import background, scattered
from pdmcore.train.relighting import relight
from pdmcore.train.ridge import quantise
from pdmcore.train.session import Session
from pdmcore.train.space import as_complex, corners

# The template has about this many cells over the object, and this many more on each side.
_OBJECT_CELLS, _LONGEST, _BORDER = 110, 20, 1.5
_FLOOR = 3.0  # grey levels of gradient; see CONTRAST_FLOOR
_SCENES, _POSITIVES, _NEGATIVES = 500, 4, 10
_BACKGROUNDS, _WINDOWS = 300, 24
_PENALTY = 1.0  # relative to the features' mean variance
# Objects score about 1 and the rest about −1; windows above this are worth a fit.
_THRESHOLD = -0.7
_LEAST_SHARE = 0.1


def train_detector(session: Session) -> Tensors:
    """The detector's tensors."""
    space = session.space
    low, high = corners(space.mean)
    size = complex(high - low)
    cells_per_unit = min(
        np.sqrt(_OBJECT_CELLS / max(size.real * size.imag, 1e-6)), _LONGEST / space.extent
    )
    rows = round(size.imag * cells_per_unit + 2 * _BORDER) + 1
    columns = 4 * max(1, round((size.real * cells_per_unit + 2 * _BORDER + 1) / 4))
    corner = (low + high) / 2 - complex(columns - 1, rows - 1) / 2 / cells_per_unit
    part = {
        "columns": columns,
        "scale": 2 * cells_per_unit,
        "floor": _FLOOR,
        "corner": np.array([corner.real, corner.imag]),
        "least_share": float(
            np.clip(0.7 * np.quantile(session.examples.shares, 0.05), 0.005, _LEAST_SHARE)
        ),
        "weights": np.zeros((rows, columns, 8), np.int8),
        "gain": 0.0,
        "bias": 0.0,
    }
    windows, labels = _gather(session, part)
    mean = windows.mean(axis=0, dtype=np.float32)
    weights, bias = _support_vectors(windows - mean, labels)
    byte_weights, gain = quantise(weights)
    bias -= _THRESHOLD + gain * (byte_weights @ mean)
    return part | {"weights": byte_weights.reshape(rows, columns, 8), "gain": gain, "bias": bias}


def _gather(session: Session, part: Tensors) -> tuple[Array, Array]:
    examples, space, rng = session.examples, session.space, session.rng
    sampler = space.sampler(detector=part)
    chosen = examples.pick(_SCENES)

    def uniform(count: int, *size: int) -> Array:
        return rng.uniform(-1, 1, (_SCENES, count, *size))

    # Positives are as far out as the sweep's steps in place, size and turn can leave an object.
    turns = -session.turns[chosen, None] * rng.random((_SCENES, _POSITIVES)) + 0.2 * uniform(
        _POSITIVES
    )
    near = (
        np.exp(0.12 * uniform(_POSITIVES) + 1j * turns),
        as_complex(uniform(_POSITIVES, 2)) / part["scale"],
    )
    away = (
        space.extent
        * rng.uniform(0.25, 0.6, (_SCENES, _NEGATIVES))
        * np.exp(1j * np.pi * uniform(_NEGATIVES))
    )
    far = np.exp(0.6 * uniform(_NEGATIVES) - 0.4 + 0.3j * uniform(_NEGATIVES)), away
    poses = np.stack([np.hstack(pair) for pair in zip(near, far, strict=True)], axis=-1)
    changes = np.zeros((_SCENES * (_POSITIVES + _NEGATIVES), space.n_terms), np.float32)
    changes[:, :4] = ((poses - (1, 0)) * (1, np.sqrt(space.n_points))).view(float).reshape(-1, 4)
    truth = np.repeat(space.states(examples.points[chosen]), _POSITIVES + _NEGATIVES, axis=0)
    states = space.advance(truth, changes).reshape(_SCENES, -1, space.n_terms)
    on_objects = examples.measure(
        sampler.windows, states, 1.5 * part["scale"], space.extent, chosen
    )

    windows = [on_objects.reshape(-1, on_objects.shape[-1])]
    for _ in range(_BACKGROUNDS):
        image = relight(background(examples.thumbnails, rng), 100, rng)
        windows.append(sampler.windows(image, scattered(space, image, _WINDOWS, rng)))
    labels = np.tile([1.0] * _POSITIVES + [-1.0] * _NEGATIVES, _SCENES)
    return np.concatenate(windows), np.append(labels, np.full(_BACKGROUNDS * _WINDOWS, -1.0))


def _support_vectors(inputs: Array, labels: Array) -> tuple[Array, float]:
    """Minimises the squared hinge loss, by least squares on the windows within the margin."""
    importance = np.where(labels > 0, np.sqrt((labels < 0).sum() / (labels > 0).sum()), 1).astype(
        np.float32
    )
    penalty = _PENALTY * len(inputs) * float(np.square(inputs[::7]).mean()) + 1e-3
    active = np.ones(len(inputs), bool)
    for _ in range(3):
        rows, own = inputs[active], importance[active]
        roots, centre = np.sqrt(own), own @ rows / own.sum()
        level = np.average(labels[active], weights=own)
        rows -= centre  # in place, as the rows run to a hundred megabytes
        rows *= roots[:, None]
        gram = blas.ssyrk(1.0, rows.T)
        gram[np.diag_indices_from(gram)] += penalty
        weights = solve(
            gram, ((labels[active] - level) * roots).astype(np.float32) @ rows, assume_a="pos"
        )
        bias = float(level - centre @ weights)
        active = (labels * (inputs @ weights + bias) < 1) | (np.arange(len(inputs)) % 101 == 0)
    return weights, bias
