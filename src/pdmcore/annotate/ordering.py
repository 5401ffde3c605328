"""Which pictures would teach the most.

A picture teaches about those that look like it. It is worth the more, the more of them there are,
the less they look like any labelled one, and the more the model doubts them. Taking the best in
turn is the greedy answer to a weighted facility location problem.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2

# Pictures are compared whole, at this many pixels a side. On the clip hand_back that did better
# than comparing the objects, whose places are least sure in the very pictures that matter.
_LOOK_SIDE = 24
_LEAST_CONTRAST = 1.0  # grey levels


def spread_order(count: int) -> list[int]:
    """The numbers below `count`, in an order of which every beginning is evenly spread."""
    bits = max(count - 1, 1).bit_length()
    halvings = (int(f"{step:0{bits}b}"[::-1], 2) * count >> bits for step in range(1 << bits))
    return list(dict.fromkeys(halvings)) if count else []


def look_of(image: Array) -> Array:
    """What a picture looks like, as a vector of length 1 or less."""
    small = cv2.resize(image, (_LOOK_SIDE, _LOOK_SIDE), interpolation=cv2.INTER_AREA)
    grey = np.atleast_3d(small).mean(axis=2).ravel()
    return np.asarray((grey - grey.mean()) / (grey.std() + _LEAST_CONTRAST) / _LOOK_SIDE)


def most_instructive(
    looks: Sequence[Array], doubts: Sequence[float], known: Sequence[Array]
) -> list[int]:
    """The indices of `looks`, best first. Each is the best once those before it are labelled.

    Args:
        doubts: the model's expected error on each, as a share of the object's size.
        known: the looks of the labelled pictures, of which there is at least one.
    """
    if not looks:
        return []
    apart = cdist(np.array(looks), np.array(looks))
    to_known = cdist(np.array(looks), np.array(known)).min(axis=1)
    order: list[int] = []
    for _ in looks:
        gains = np.maximum(to_known - apart, 0) @ np.array(doubts)
        gains[order] = -1
        order.append(int(gains.argmax()))
        to_known = np.minimum(to_known, apart[order[-1]])
    return order
