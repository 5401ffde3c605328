"""Mending the bites that nails, rings and highlights take out of a skin region's outline."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.autolabel.curves import arc_lengths, resample
from pdmcore.autolabel.hands.silhouette import RADIUS

_SPACING = 2.0  # samples between the ends of the bridges tried
_LONGEST_BITE = np.arange(3, round(1.4 * RADIUS / _SPACING))  # lengths tried, in steps of _SPACING
_WIDEST_BITE = 0.5 * RADIUS  # a little over a finger's width
_LEAST_DEPTH = 0.13  # a bite's area over its mouth's square; a half disc has 0.39
_LEAST_AREA = 3.0  # square samples by which a bite must exceed the least depth
_WEB = 4  # steps of _SPACING next to a valley, where the edge is rightly hollow


def mend(stretch: Array) -> Array:
    """Bridges each small, deep hollow in an open `stretch` (n, 2) of a clockwise outline."""
    lengths = arc_lengths(stretch)
    count = int(lengths[-1] / _SPACING) + 2
    x, y = resample(stretch, count).T
    swept = np.r_[0, np.cumsum(x[:-1] * y[1:] - x[1:] * y[:-1])]
    starts = np.arange(_WEB, count - _WEB)[:, None]
    stops = np.minimum(starts + _LONGEST_BITE, count - 1 - _WEB)
    areas = (x[starts] * y[stops] - x[stops] * y[starts] - swept[stops] + swept[starts]) / 2
    mouths = (x[stops] - x[starts]) ** 2 + (y[stops] - y[starts]) ** 2
    gains = (areas - _LEAST_DEPTH * mouths) * (mouths < _WIDEST_BITE**2)
    places = lengths * (count - 1) / max(lengths[-1], 1e-9)
    kept = np.ones(len(stretch), bool)
    while gains.size and gains.max() > _LEAST_AREA:
        row, column = np.unravel_index(gains.argmax(), gains.shape)
        start, stop = starts[row, 0], stops[row, column]
        kept &= (places <= start) | (places >= stop)
        gains[(starts <= stop) & (stops >= start)] = 0
    return np.asarray(stretch[kept])
