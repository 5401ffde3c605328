"""The proportions of an open hand: the one idea of a hand that the labeller has.

They say which finger is which, where a fading seam ends, and whether the shape is a hand at all.
"""

import numpy as np

from pdmcore._base.arrays import Array

# The nine zones of high curvature, in order. Each valley is named after the digit before it.
_THUMB, _THUMB_VALLEY, _INDEX, _INDEX_VALLEY, _MIDDLE, _MIDDLE_VALLEY = range(6)
_RING, _RING_VALLEY, _LITTLE = range(6, 9)
_MIDDLE_LENGTH = (_MIDDLE, _MIDDLE_VALLEY)
_SPAN = (_INDEX_VALLEY, _RING_VALLEY)

# A distance, the distance that it is divided by, their usual ratio, and the deviation of its
# logarithm. None changes much as the fingers spread. The figures are rounded from adults' hands,
# and the deviations widened to allow for a slight bend or turn.
_PROPORTIONS = (
    ((_THUMB, _THUMB_VALLEY), _MIDDLE_LENGTH, 0.71, 0.17),
    ((_INDEX, _INDEX_VALLEY), _MIDDLE_LENGTH, 0.91, 0.06),
    ((_MIDDLE, _INDEX_VALLEY), _MIDDLE_LENGTH, 1.01, 0.05),
    ((_RING, _MIDDLE_VALLEY), _MIDDLE_LENGTH, 0.89, 0.06),
    ((_RING, _RING_VALLEY), _MIDDLE_LENGTH, 1.03, 0.06),
    ((_LITTLE, _RING_VALLEY), _MIDDLE_LENGTH, 0.73, 0.1),
    (_MIDDLE_LENGTH, _SPAN, 1.8, 0.16),
    ((_THUMB_VALLEY, _INDEX_VALLEY), _SPAN, 1.13, 0.17),
    ((_THUMB_VALLEY, _RING_VALLEY), _SPAN, 1.7, 0.12),
    ((_INDEX_VALLEY, _MIDDLE_VALLEY), _SPAN, 0.51, 0.12),
    ((_MIDDLE_VALLEY, _RING_VALLEY), _SPAN, 0.54, 0.12),
)
_PAIRS = np.array([row[:2] for row in _PROPORTIONS])
_USUAL, _DEVIATION = np.array([row[2:] for row in _PROPORTIONS]).T


def departures(zones: Array) -> Array:
    """By how many deviations (..., 11) each proportion of `zones` (..., 9, 2) is unusual."""
    places = zones[..., 0] + 1j * zones[..., 1]
    lengths = np.abs(places[..., _PAIRS[..., 0]] - places[..., _PAIRS[..., 1]]) + 1e-6
    return np.asarray(np.log(lengths[..., 0] / lengths[..., 1] / _USUAL) / _DEVIATION)


def misfit(zones: Array) -> Array:
    """The sum (...) of the squared `departures`: about 6 for a real hand."""
    return np.asarray((departures(zones) ** 2).sum(axis=-1))
