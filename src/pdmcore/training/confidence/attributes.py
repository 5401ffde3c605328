"""Learning each attribute, by a ridge regression on what a fit has read and found."""

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.attributes import Attribute
from pdmcore.model.parts.base import Judge
from pdmcore.training.confidence.mining import kept_descriptors
from pdmcore.training.examples.augmentation import Augmentation, Sometimes, augment
from pdmcore.training.examples.content import Occlude
from pdmcore.training.examples.lighting import RELIGHT
from pdmcore.training.folds import FINAL, rows_by_fold
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.solvers.classifiers import fit_logistic
from pdmcore.training.solvers.compression import FeatureCompression
from pdmcore.training.solvers.quantising import quantise
from pdmcore.training.solvers.ridge import FoldedRidge
from pdmcore.training.states import as_complex, as_pairs

_FITS_PER_PHOTO = 2
_FIT_RANGE = (600, 20_000)
_AUGMENTATIONS: tuple[Augmentation, ...] = (
    Sometimes(0.15, Occlude(radius_range=(0.06, 0.2))),
    *RELIGHT,
)
_START_SHIFT = 0.03  # a deviation, as a share of the object's size
_MOST_INPUTS = 500  # from the descriptors
# The shape's inputs have this many times the descriptors' spread, so the penalty spares them.
_SHAPE_GAIN = 10
_LEAST_DEVIATION = 0.05  # of an input of the pose, so that one which never varies is not magnified
_FIRST_PENALTY = 0.1
_USUAL_ANGLES = (0.02, 0.98)  # quantiles, which leave out the fits that went astray


def train_attributes(
    session: Session, search: TrainedSearch, judge: Judge
) -> tuple[Attribute, ...]:
    """The final model's regression for each attribute of the Dataset."""
    if not session.data.attributes:
        return ()
    samples, seen = _observed(session, search, judge)
    return tuple(
        _regressed(session, name, index, samples, seen)
        for index, name in enumerate(session.data.attributes)
    )


def _observed(
    session: Session, search: TrainedSearch, judge: Judge
) -> tuple[Array, dict[str, Array]]:
    """Fits the photos unrotated, since an attribute may depend on the object's angle.

    Returns each fit's sample, and a row for each fit of all that the core's Observer reports.
    The poses have the labels' angles.
    """
    rng, n_photos = session.generator("attributes"), len(session.data)
    count = int(np.clip(_FITS_PER_PHOTO * n_photos, *_FIT_RANGE))
    samples = np.resize(rng.permutation(n_photos), count)
    observer = _core.Observer(search.build(session, FINAL, judge))

    def observe(number: int, rng: np.random.Generator) -> dict[str, Array]:
        picture = session.examples.photo(samples[number], colour=search.reads_colour)
        augment(picture, _AUGMENTATIONS, rng)
        start = picture.points + _START_SHIFT * picture.size * complex(*rng.normal(size=2))
        seen = observer.from_starts(picture.image, as_pairs(start))
        del seen["point_cues"]
        # The fit's own angle is noisy. Its weight would shrink, and fall short at a large turn.
        fitted = as_complex(seen["points"].reshape(-1, 2))
        to_labels = np.angle(np.vdot(fitted - fitted.mean(), picture.points))
        seen["poses"][:, :2] = as_pairs(as_complex(seen["poses"]) * np.exp(1j * to_labels))
        return seen

    rows = session.workers.map_random(observe, count, rng)
    return samples, {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}


def _regressed(
    session: Session, name: str, index: int, samples: Array, seen: dict[str, Array]
) -> Attribute:
    labels = session.data.attributes[name][samples]
    known = ~np.isnan(labels)
    labels, seen = labels[known], {field: rows[known] for field, rows in seen.items()}
    is_chance = bool(np.isin(labels, (0, 1)).all())

    kept = kept_descriptors(session)
    descriptors = seen["descriptors"][:, kept]
    mean = descriptors.mean(axis=0, dtype=np.float32)
    compression = FeatureCompression(descriptors, mean, _MOST_INPUTS, session.workers)
    shape_inputs = _shape_inputs(seen, index)
    centres = np.append(shape_inputs[:, :-1].mean(axis=0), 0)
    deviations = np.maximum(shape_inputs.std(axis=0), _LEAST_DEVIATION)
    # Parameters keep their relative sizes, so that the minor modes are shrunk the most.
    n_modes = len(session.basis.modes)
    deviations[:n_modes] = session.basis.deviations.max(initial=0)
    gains = _SHAPE_GAIN * compression.spread / deviations
    inputs = compression.compress(descriptors, beside=(shape_inputs - centres) * gains)
    # The second half of the inputs is what a mirrored pose changes.
    sides = np.where(seen["poses"][:, 2:] > 0, -1, 1).astype(np.float32)
    inputs = np.hstack([inputs, sides * inputs])

    targets = (labels - labels.mean())[:, None].astype(np.float32)
    fold_rows = rows_by_fold(session.folds.of_sample[samples[known]])
    ridge = FoldedRidge(
        [inputs[rows] for rows in fold_rows], [targets[rows] for rows in fold_rows], session.workers
    )
    path = ridge.best_path(_FIRST_PENALTY)
    slope, intercept = 1.0, labels.mean()
    if is_chance:
        held_out = np.column_stack([path.predictions[path.best], np.ones(len(labels))])
        weights = np.full(len(labels), len(np.unique(samples[known])) / len(labels))
        is_one = labels[np.concatenate(fold_rows)] == 1
        slope, intercept = fit_logistic(held_out, is_one, row_weights=weights)

    shared, by_side = np.split(slope * path.weights[FINAL][path.best], 2)
    both = np.hstack([shared + by_side, shared - by_side])
    byte_weights = np.zeros((2, len(kept)), np.int8)
    byte_weights[:, kept], byte_gains = quantise(compression.expand(both[: compression.size]).T)
    shape_weights = both[compression.size :].T * gains
    shape_weights[:, -1] += intercept - shape_weights @ centres
    shape_weights[:, -1] -= byte_gains * (byte_weights[:, kept] @ mean)
    return Attribute(
        name=name,
        is_chance=int(is_chance),
        mean=float(labels.mean()),
        weights=byte_weights,
        gains=byte_gains,
        shape_weights=shape_weights,
    )


def _shape_inputs(seen: dict[str, Array], index: int) -> Array:
    """(fits, modes + 5), in the order that `Attribute` gives."""
    angles = np.angle(as_complex(seen["poses"]))
    from_step = seen["attributes"][:, index] if seen["attributes"].size else np.zeros(len(angles))
    # Within half a turn these say what the angle says, and would mislead beyond it.
    goes_round = np.ptp(np.quantile(angles, _USUAL_ANGLES)) > np.pi
    of_pose = angles, goes_round * np.cos(angles), goes_round * np.sin(angles)
    return np.column_stack([seen["parameters"], *of_pose, from_step, np.ones(len(angles))])
