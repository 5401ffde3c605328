"""Learning whether a fit lies on an object at all.

A ridge regression on the judge's descriptors parts the fits on objects from the mined ones, and a
logistic regression on its held-out scores and the experts' cues gives the log odds.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.presence import Presence
from pdmcore.shape.matching import FOUND_WITHIN
from pdmcore.training.confidence.mining import MinedFits, kept_descriptors
from pdmcore.training.confidence.scenes import SceneKind
from pdmcore.training.folds import FOLDS, rows_by_fold
from pdmcore.training.session import Session
from pdmcore.training.solvers.classifiers import fit_logistic
from pdmcore.training.solvers.compression import FeatureCompression
from pdmcore.training.solvers.quantising import quantise
from pdmcore.training.solvers.ridge import FoldedRidge
from pdmcore.training.workers import Workers

_ON_OBJECT = 2  # times the median error, within which a fit is on the object
_ON_OBJECT_RANGE = (0.1, 0.2)  # as a share of the object's size
_MOST_INPUTS = 1700  # to the ridge regression; more gain little
_CONSTANT_GAIN = 10  # times the features' spread, so that the penalty barely shrinks the bias
_PENALTY = 0.1  # relative to the inputs' mean variance
# A wrong fit that scores better than this share of the plain objects is most likely on an object
# that has no labels, and is left out. A background that was given has no such object.
_UNLABELLED_QUANTILE = 0.2
# No fit that scores lower is taken for an unlabelled object. The targets are 1 and −1.
_LEAST_UNLABELLED_SCORE = 0.3
# In the calibration a wrong fit counts for this many right ones, over the number of photos. Few
# photos show little of what the world holds, so their mistakes must stand for many more.
_MISS_WEIGHT_PHOTOS = 800
_MISS_WEIGHT_RANGE = (1, 3)
# A handful of photos shows few real surroundings, and real pictures score higher than made-up
# ones. So the log odds are lowered by this margin. Without it, a model of nine radiographs finds
# its object in a tenth of unrelated photographs.
_SCARCE_LOG_ODDS = 2.5
_SCARCE_SHARE = 0.5  # of a plain object's log odds: the most that the margin takes away
_SCARCE_PHOTOS = (10, 20)  # the margin fades out between these numbers of photos
_MIRRORED_WEIGHT = 8  # mirror images are few, and more like the object than anything else


def train_presence(session: Session, fits: MinedFits, *, caution: float) -> list[Presence]:
    """Each model's presence. `caution` multiplies the weight of each wrong fit in the log odds."""
    workers = session.workers
    is_plain = fits.kinds == SceneKind.PLAIN
    limit = np.clip(_ON_OBJECT * np.median(fits.errors[is_plain]), *_ON_OBJECT_RANGE)
    on_object = fits.errors < limit
    elsewhere = fits.errors > FOUND_WITHIN
    mean = fits.descriptors.mean(axis=0, dtype=np.float32)
    compression = FeatureCompression(
        fits.descriptors, mean, session.for_dataset_size(_MOST_INPUTS), workers
    )
    constant = np.float32(_CONSTANT_GAIN * compression.spread)
    fold_rows = rows_by_fold(fits.folds)
    inputs = workers.map(
        lambda rows: compression.compress(
            fits.descriptors[rows], beside=np.full((len(rows), 1), constant)
        ),
        fold_rows,
    )

    emphasis = np.where(fits.kinds == SceneKind.MIRRORED, _MIRRORED_WEIGHT, 1)
    used = on_object | elsewhere
    weights, scores = _regress(inputs, on_object, np.where(used, emphasis, 0), fold_rows, workers)
    like_objects = max(np.quantile(scores[is_plain], _UNLABELLED_QUANTILE), _LEAST_UNLABELLED_SCORE)
    unlabelled = elsewhere & (scores > like_objects) & (fits.kinds != SceneKind.GIVEN)
    used &= ~unlabelled
    if unlabelled.any():
        weights, scores = _regress(
            inputs, on_object, np.where(used, emphasis, 0), fold_rows, workers
        )
    miss_weight = caution * np.clip(_MISS_WEIGHT_PHOTOS / len(session.data), *_MISS_WEIGHT_RANGE)
    slope, *cue_weights, intercept = fit_logistic(
        np.column_stack([scores, fits.cues, np.ones(len(scores))])[used],
        on_object[used],
        row_weights=np.where(on_object, 1, miss_weight * emphasis)[used],
    )

    plain_log_odds = np.median((slope * scores + fits.cues @ cue_weights + intercept)[is_plain])
    intercept -= _small_dataset_margin(len(session.data), plain_log_odds)

    kept = kept_descriptors(session)
    parts = []
    for own in weights:
        byte_weights = np.zeros(len(kept), np.int8)
        byte_weights[kept], gain = quantise(slope * compression.expand(own[:-1])[:, 0])
        bias = intercept + slope * constant * own[-1, 0] - gain * (mean @ byte_weights[kept])
        parts.append(
            Presence(
                weights=byte_weights,
                gain=float(gain),
                cue_weights=np.array(cue_weights),
                bias=float(bias),
            )
        )
    return parts


def _small_dataset_margin(n_photos: int, plain_log_odds: float) -> float:
    """How much more evidence a find needs, in log odds, because the photos are few."""
    most = np.interp(n_photos, _SCARCE_PHOTOS, (_SCARCE_LOG_ODDS, 0))
    return float(np.clip(_SCARCE_SHARE * plain_log_odds, 0, most))


def _regress(
    inputs: list[Array],
    on_object: Array,
    row_weights: Array,
    fold_rows: list[Array],
    workers: Workers,
) -> tuple[list[Array], Array]:
    """From each fold's inputs, each model's weights (inputs, 1) and every row's held-out score."""
    labels = np.where(on_object, 1, -1).astype(np.float32)[:, None]
    roots = np.sqrt(row_weights, dtype=np.float32)[:, None]
    weighted = workers.map(lambda fold: inputs[fold] * roots[fold_rows[fold]], range(FOLDS))
    targets = [labels[rows] * roots[rows] for rows in fold_rows]
    weights = FoldedRidge(weighted, targets, workers).solve_each(_PENALTY)
    scores = np.zeros(len(labels))
    for fold, rows in enumerate(fold_rows):
        scores[rows] = inputs[fold] @ weights[fold][:, 0]
    return weights, scores
