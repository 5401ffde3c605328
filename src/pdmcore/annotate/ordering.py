"""Which pictures would teach the most.

A picture teaches about those that look like it. It is worth the more, the more of them there are,
the less they look like any labelled one, and the larger the model's uncertainty. Taking the best
in turn is the greedy answer to a weighted facility location problem.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2

# Pictures are compared at this many pixels a side.
# They are compared whole, as an object's place is least sure in the very pictures that matter.
_DESCRIPTOR_SIDE = 24
_LEAST_CONTRAST = 1.0  # grey levels


def spread_order(count: int) -> list[int]:
    """The numbers below `count`, in an order of which every beginning is evenly spread."""
    bits = max(count - 1, 1).bit_length()
    halvings = (int(f"{step:0{bits}b}"[::-1], 2) * count >> bits for step in range(1 << bits))
    return list(dict.fromkeys(halvings)) if count else []


def descriptor_of(image: Array) -> Array:
    """A normalised grey thumbnail, as a vector of length 1 or less."""
    small = cv2.resize(image, (_DESCRIPTOR_SIDE, _DESCRIPTOR_SIDE), interpolation=cv2.INTER_AREA)
    grey = np.atleast_3d(small).mean(axis=2).ravel()
    return np.asarray((grey - grey.mean()) / (grey.std() + _LEAST_CONTRAST) / _DESCRIPTOR_SIDE)


def most_instructive(
    descriptors: Sequence[Array], uncertainties: Sequence[float], known: Sequence[Array]
) -> list[int]:
    """The indices of `descriptors`, best first. Each is best once the earlier ones are labelled.

    Args:
        uncertainties: the model's expected error on each, as a share of the object's size.
        known: the descriptors of the labelled pictures, of which there is at least one.
    """
    if not descriptors:
        return []
    apart = cdist(np.array(descriptors), np.array(descriptors))
    to_known = cdist(np.array(descriptors), np.array(known)).min(axis=1)
    order: list[int] = []
    for _ in descriptors:
        gains = np.maximum(to_known - apart, 0) @ np.array(uncertainties)
        gains[order] = -1
        order.append(int(gains.argmax()))
        to_known = np.minimum(to_known, apart[order[-1]])
    return order
