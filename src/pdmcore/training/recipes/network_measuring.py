"""How a network does on the pictures of the fold that it has not seen, for `model.training`."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore.model.model import Model
from pdmcore.shape.matching import object_sizes, physical_scale
from pdmcore.training.folds import FOLDS
from pdmcore.training.parts.session import Session
from pdmcore.training.recipes.held_out import Facts, measure_with_no_box
from pdmcore.training.states import as_pairs

_MOST_SAMPLES = 100
_BOXES = 5  # for each sample
# How far a box is off, as in `evaluate`.
_BOX_SHIFT = 0.08
_BOX_SCALE = 0.1


def errors_from_boxes(session: Session, model: Model, samples: Array) -> Array:
    """(samples, boxes): the mean error in pixels of fits from careless boxes."""
    rng = session.generator("held-out boxes")
    errors = np.empty((len(samples), _BOXES))
    for row, sample in enumerate(samples.tolist()):
        session.monitor.check()
        image = session.data.image(sample)
        low, high = np.reshape(bounding_box(as_pairs(session.examples.shapes[sample])), (2, 2))
        size = np.maximum(high - low, 1)
        for column in range(_BOXES):
            centre = (low + high) / 2 + size * rng.uniform(-_BOX_SHIFT, _BOX_SHIFT, 2)
            half = size / 2 * (1 + rng.uniform(-_BOX_SCALE, _BOX_SCALE))
            fit = model.fit(image, bounding_box([centre - half, centre + half]))
            errors[row, column] = _mean_error(fit.points, session.data.shapes[sample])
    return errors


def held_out_samples(session: Session, fold: int) -> Array:
    """Those to measure on: the fold's, or an even choice of them if they are many."""
    samples = np.flatnonzero(session.scenes.of_sample == fold)
    return samples[:: -(-len(samples) // _MOST_SAMPLES)]


def held_out_facts(session: Session, model: Model, samples: Array, mean_limit: float) -> Facts:
    """A fit has failed if its mean error is above `mean_limit`, a share of the object's size."""
    sizes = object_sizes(as_pairs(session.examples.shapes))
    errors = errors_from_boxes(session, model, samples)
    facts: Facts = {
        "held_out_error": float(errors.mean()),
        "held_out_median": float(np.median(errors)),
        "held_out_failures": float(np.mean(errors > mean_limit * sizes[samples, None])),
        "object_size": float(np.median(sizes)),
    }
    physical = physical_scale(session.data)
    if physical is not None:
        scales, facts["scale_unit"] = physical
        facts["held_out_error_scaled"] = float((errors * scales[samples, None]).mean())
    if model.has_detector:
        facts |= measure_with_no_box(session, [model._core] * FOLDS, samples)
    return facts


def _mean_error(points: Array, labels: Array) -> float:
    return float(np.nanmean(np.linalg.norm(points - labels, axis=1)))
