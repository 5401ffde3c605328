"""Dividing samples into training and test sets, with each group wholly on one side."""

from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.folds import generator

# The largest default training set leaves a tenth to test on, much as in the paper (300 of 350).
LARGEST_SHARE = 0.9


def training_sizes(wanted: Sequence[int] | int, groups: Array) -> Array:
    """Checks and sorts the sizes `wanted`, or spreads that many evenly up to nine tenths."""
    n = len(groups)
    members = np.bincount(groups)
    most = n - members.min()
    if most < 2:
        raise InputError(
            f"holding shapes out takes 3 shapes or more, in 2 groups or more; there are {n} "
            f"in {len(members)}"
        )
    if isinstance(wanted, int | np.integer):
        # Leave room to hold out any group, unless one group is most of the data.
        room = n - members.max() if 2 * members.max() <= n else most
        largest = min(int(LARGEST_SHARE * n), room)
        wanted = [max(round(largest * (step + 1) / wanted), 2) for step in range(wanted)]
    sizes = np.unique(wanted)
    if not len(sizes) or sizes.dtype.kind not in "iu" or sizes[0] < 2 or sizes[-1] > most:
        raise InputError(
            f"training sizes must be whole numbers from 2 to {most}, which leaves some of the "
            f"{n} shapes to test on, not {sizes.tolist()}"
        )
    return sizes


def nested_splits(groups: Array, sizes: Array, seed: int, split: int) -> list[tuple[Array, Array]]:
    """One random (train, test) pair of indices for each of the rising `sizes`.

    Each training set holds the one before it, and each test set ends with the one after it. A
    group that a size cuts through gives what is needed to training and nothing to the test.
    """
    rng = generator(seed, split)
    members = np.bincount(groups)
    places = rng.permutation(len(members))
    # The last place, which is never trained on, goes to a group that the largest size can spare.
    can_be_spared = members <= len(groups) - sizes[-1]
    places[np.where(can_be_spared, places, -1).argmax()] = len(members)
    order = np.lexsort((rng.random(len(groups)), places[groups]))
    ranks = places[groups[order]]
    return [(order[:size], order[ranks > ranks[size - 1]]) for size in sizes]
