"""Which labelled object each find belongs to, and the scale on which errors are measured."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_boxes
from pdmcore.data.dataset import Dataset

# A find is of an object if its mean distance from the labels is within this share of the object's
# size. It is generous, so that a poor fit to the right object counts towards the error.
FOUND_WITHIN = 0.25
# Two sets of labels that are within this share of the size are of one object.
SAME_OBJECT = 0.05


def object_sizes(shapes: Array) -> Array:
    """The longer side of the box round each of (..., points, 2). Fill in missing points first."""
    boxes = bounding_boxes(shapes)
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).max(axis=-1))


def match_finds(labels: Array, finds: Array, sizes: Array) -> Array:
    """For each object of one picture, (m,), the index of its find, or -1 if it was not found.

    `labels` (m, points, 2) may have missing points, `finds` is (k, points, 2), and `sizes` (m,) are
    from `object_sizes`. A find serves one object, unless that object is labelled more than once.
    """
    from scipy.optimize import linear_sum_assignment  # It would slow the start of every command.

    matches = np.full(len(labels), -1)
    if not len(finds):
        return matches
    errors = _mean_distances(labels, np.asarray(finds)) / sizes[:, None]
    is_near = errors <= FOUND_WITHIN
    # A pair that is too far apart costs more than all the near ones, so the most objects are found.
    objects, chosen = linear_sum_assignment(np.where(is_near, errors, len(labels)))
    found = is_near[objects, chosen]
    objects, chosen = objects[found], chosen[found]
    matches[objects] = chosen
    apart = _mean_distances(labels, labels[objects]) / sizes[:, None]
    for other, column in np.argwhere(apart <= SAME_OBJECT):
        if matches[other] < 0 and is_near[other, chosen[column]]:
            matches[other] = chosen[column]
    return matches


def physical_scale(data: Dataset) -> tuple[Array, str | None] | None:
    """The length of a pixel in each sample, (n,), and its unit if the labels state one.

    None unless every sample has a scale and all share one unit.
    """
    if data.scales is None or np.isnan(data.scales).any() or len(set(data.units)) != 1:
        return None
    return data.scales, data.units[0]


def _mean_distances(first: Array, second: Array) -> Array:
    """(m, k), over the points that both shapes have; infinite if they have none in common."""
    distances = np.linalg.norm(first[:, None] - second[None], axis=-1)
    counts = (~np.isnan(distances)).sum(axis=-1)
    return np.where(counts > 0, np.nansum(distances, axis=-1) / np.maximum(counts, 1), np.inf)
