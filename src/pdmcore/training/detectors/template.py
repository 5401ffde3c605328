"""The template detector: a linear support vector machine on windows of orientation cells.

It only has to put the object among its first few candidates, since a fit then confirms each.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

from dataclasses import dataclass, replace

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.detector import TemplateDetector
from pdmcore.training.examples.backgrounds import scattered_states
from pdmcore.training.folds import FOLDS
from pdmcore.training.session import Session
from pdmcore.training.solvers.classifiers import fit_svm
from pdmcore.training.solvers.quantising import quantise
from pdmcore.training.states import ShapeBasis, as_complex, as_pairs, corners, longer_side

_OBJECT_CELLS = 110  # about how many of the template's cells lie over the object
_LEAST_ASPECT = 0.12  # a thinner object is treated as this thick, which bounds the cells along it
_BORDER = 1.5  # cells on each side
_COLUMN_MULTIPLE = 4  # the core correlates this many cells at once
_SAMPLES_PER_CELL = 2
_FLOOR = 3.0  # grey levels of gradient; see CONTRAST_FLOOR
# A template bears a rotation that moves the object's ends by a share of its thickness.
_ROTATION_PER_ASPECT = 0.7  # radians either way, for an object as thick as it is long
_MOST_ROTATION = 0.25  # radians either way, which the template of even the thickest object bears
_TILT = 2.2  # times the bearable rotation, so that tilted sweeps take over where the upright ends

_SCENES = 500
_PIXELS_PER_SAMPLE = 1.5  # at the least; negatives are smaller than the object, and need more
# Positives are as far out as the sweep's steps in place, size and rotation can leave an object.
_POSITIVES = 4  # windows in each scene
_POSITIVE_LOG_SCALE = 0.12  # either way
_NEGATIVES = 10  # windows in each scene
_NEGATIVE_SHIFT_RANGE = (0.25, 0.6)  # as a share of the object's size
_NEGATIVE_LOG_SCALE_RANGE = (-1.0, 0.2)
_NEGATIVE_ROTATION = 0.3  # radians either way
_PIECES = 4  # of a scene's negatives, which show a small piece of the object
_PIECE_LOG_SCALE_RANGE = (-1.5, -0.45)
_BACKGROUNDS = 300
_MOST_GIVEN_BACKGROUNDS = 1000  # one more background is drawn for each given, up to this many
_BACKGROUND_WINDOWS = 24

_PENALTY = 1.0  # relative to the sum of a feature's squares
_LEAST_PENALTY = 1e-3  # for blank images
_THRESHOLD = -0.7  # objects score about 1 and the rest about −1; above this is worth a fit

_SMALL_QUANTILE = 0.05  # of the training objects' sizes, which stands for the smallest of them
_SMALLER = 0.7  # the smallest object that is sought by default, over the smallest of training
_LEAST_SHARE_RANGE = (0.005, 0.1)  # of the image's shorter side


@dataclass(frozen=True, kw_only=True)
class _Windows:
    cells: Array  # (windows, values)
    is_object: Array
    folds: Array


def train_templates(session: Session) -> list[TemplateDetector]:
    """Each model's detector."""
    blank = _blank_template(session)
    windows = _gather(session, blank, session.generator("detector"))
    mean = windows.cells.mean(axis=0, dtype=np.float32)
    centred = windows.cells - mean
    imbalance = np.count_nonzero(~windows.is_object) / np.count_nonzero(windows.is_object)
    lines = fit_svm(
        centred,
        windows.is_object,
        folds=windows.folds,
        row_weights=np.where(windows.is_object, np.sqrt(imbalance), 1),
        penalty=_PENALTY * float(np.vdot(centred, centred)) / len(mean) + _LEAST_PENALTY,
        workers=session.workers,
    )
    detectors = []
    for weights, bias in lines:
        byte_weights, gain = quantise(weights)
        detector = replace(
            blank,
            weights=byte_weights.reshape(blank.weights.shape),
            gain=float(gain),
            bias=float(bias - _THRESHOLD - gain * (byte_weights @ mean)),
        )
        detectors.append(detector)
    return detectors


def least_share(session: Session) -> float:
    """The smallest object that is sought by default, as a share of the image's shorter side."""
    examples = session.examples
    shares = longer_side(examples.shapes) / examples.photos.sizes.min(axis=1)
    return float(np.clip(_SMALLER * np.quantile(shares, _SMALL_QUANTILE), *_LEAST_SHARE_RANGE))


def _blank_template(session: Session) -> TemplateDetector:
    basis = session.basis
    low, high = corners(basis.mean)
    width, height = _template_sides(basis)
    cells_per_unit = np.sqrt(_OBJECT_CELLS / (width * height))
    rows = round(height * cells_per_unit + 2 * _BORDER) + 1
    wanted_columns = width * cells_per_unit + 2 * _BORDER + 1
    columns = _COLUMN_MULTIPLE * max(1, round(wanted_columns / _COLUMN_MULTIPLE))
    corner = (low + high) / 2 - complex(columns - 1, rows - 1) / 2 / cells_per_unit
    return TemplateDetector(
        columns=columns,
        scale=_SAMPLES_PER_CELL * cells_per_unit,
        floor=_FLOOR,
        corner=as_pairs(corner),
        least_share=least_share(session),
        tilt=_TILT * _bearable_rotation(basis),
        weights=np.zeros((rows, columns, _core.CELL_CHANNELS), np.int8),
        gain=0.0,
        bias=0.0,
    )


def _template_sides(basis: ShapeBasis) -> Array:
    """The width and height that the template takes the object to have, in model units."""
    low, high = corners(basis.mean)
    return np.asarray(np.maximum(as_pairs(high - low), _LEAST_ASPECT * basis.extent))


def _bearable_rotation(basis: ShapeBasis) -> float:
    """In radians either way."""
    aspect = float(_template_sides(basis).min()) / basis.extent
    return min(_ROTATION_PER_ASPECT * aspect, _MOST_ROTATION)


def _gather(
    session: Session,
    template: TemplateDetector,
    rng: np.random.Generator,
) -> _Windows:
    examples, basis = session.examples, session.basis
    sampler = basis.sampler(detector=template)
    chosen = examples.pick(session.for_dataset_size(_SCENES), rng)
    on_objects = examples.measure(
        sampler.windows,
        _window_states(session, template, chosen, rng),
        scale=_PIXELS_PER_SAMPLE * template.scale,
        reach=basis.extent,
        rng=rng,
        chosen=chosen,
    )

    def on_background(_: int, rng: np.random.Generator) -> Array:
        image = examples.backgrounds.draw(rng)
        return sampler.windows(image, scattered_states(basis, image, _BACKGROUND_WINDOWS, rng))

    n_backgrounds = session.for_dataset_size(_BACKGROUNDS) + min(
        len(examples.backgrounds.given), _MOST_GIVEN_BACKGROUNDS
    )
    empty = session.workers.map_random(on_background, n_backgrounds, rng, "training the detector")

    n_empty = sum(len(windows) for windows in empty)
    is_object = np.tile(np.repeat([True, False], [_POSITIVES, _NEGATIVES]), len(chosen))
    folds = np.repeat(session.example_folds[chosen], _POSITIVES + _NEGATIVES)
    return _Windows(
        cells=np.concatenate([on_objects.reshape(-1, on_objects.shape[-1]), *empty]),
        is_object=np.append(is_object, np.zeros(n_empty, bool)),
        folds=np.append(folds, np.arange(n_empty) % FOLDS),
    )


def _window_states(
    session: Session, template: TemplateDetector, chosen: Array, rng: np.random.Generator
) -> Array:
    """(scenes, windows, terms): in each scene the positives, then the negatives."""
    basis = session.basis
    size = (len(chosen), _POSITIVES)
    # The sweep sees an object from the nearest start orientation, and so rotated by its own angle.
    rotation = -session.rotations[chosen, None] * rng.random(size)
    rotation += _bearable_rotation(basis) * rng.uniform(-1, 1, size)
    log_scale = rng.uniform(-_POSITIVE_LOG_SCALE, _POSITIVE_LOG_SCALE, size)
    near_linear = np.exp(log_scale + 1j * rotation)
    near_shift = as_complex(rng.uniform(-1, 1, (*size, 2))) / template.scale

    size = (len(chosen), _NEGATIVES)
    rotation = rng.uniform(-_NEGATIVE_ROTATION, _NEGATIVE_ROTATION, size)
    far_linear = np.exp(rng.uniform(*_NEGATIVE_LOG_SCALE_RANGE, size) + 1j * rotation)
    directions = np.exp(1j * rng.uniform(-np.pi, np.pi, size))
    far_shift = basis.extent * rng.uniform(*_NEGATIVE_SHIFT_RANGE, size) * directions
    # A piece of a long or repetitive object looks much like the whole, so some lie right on it.
    size = (len(chosen), _PIECES)
    ends = rng.choice(basis.mean, (2, *size))
    far_shift[:, :_PIECES] = ends[0] + rng.random(size) * (ends[1] - ends[0])
    far_linear[:, :_PIECES] = np.exp(rng.uniform(*_PIECE_LOG_SCALE_RANGE, size))

    changes = basis.pose_change(
        np.hstack([near_linear, far_linear]).ravel(), np.hstack([near_shift, far_shift]).ravel()
    )
    truth = basis.states(session.examples.points[chosen])
    states = basis.advance(np.repeat(truth, _POSITIVES + _NEGATIVES, axis=0), changes)
    return states.reshape(len(chosen), -1, basis.n_terms)
