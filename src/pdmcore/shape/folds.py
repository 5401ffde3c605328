"""Dealing samples into folds, with each group wholly in one."""

from collections.abc import Hashable, Iterable

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError


def generator(seed: int, stream: int = 0) -> np.random.Generator:
    """Random numbers for a user's seed. Each `stream` is independent of the others."""
    if seed < 0:
        raise InputError(f"a seed must be 0 or more, not {seed}")
    return np.random.default_rng([seed, stream])


def group_numbers(groups: Iterable[Hashable] | None, n: int) -> Array:
    """Each sample's group as a number from 0, (n,). Without groups, each sample is its own."""
    if groups is None:
        return np.arange(n)
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(group, len(numbers)) for group in groups], dtype=int)


def deal_folds(groups: Array, folds: int, seed: int = 0) -> Array:
    """Each sample's fold (n,), as a number from 0, given its group (n,) as a whole number.

    No group is split, and the folds are as equal in size as the groups allow. With fewer groups
    than `folds`, each group is a fold, so there are `result.max() + 1` folds and none is empty.
    """
    check_foldable(groups, folds)
    _, numbers, members = np.unique(groups, return_inverse=True, return_counts=True)
    shuffled = generator(seed).permutation(len(members))
    largest_first = shuffled[np.argsort(-members[shuffled], kind="stable")]
    loads = np.zeros(min(folds, len(members)), dtype=int)
    fold_of_group = np.zeros(len(members), dtype=int)
    for group in largest_first:
        emptiest = loads.argmin()
        fold_of_group[group] = emptiest
        loads[emptiest] += members[group]
    return np.asarray(fold_of_group[numbers])


def check_foldable(groups: Array, folds: int) -> None:
    """Raises unless samples of these groups (n,) can be held out in this many folds."""
    count = len(np.unique(groups))
    if folds < 2 or count < 2:
        raise InputError(
            f"cross-validation takes 2 folds and 2 groups or more, not {folds} and {count}"
        )


def members_of(folds: Array) -> list[Array]:
    """The indices of the samples in each fold, given each sample's fold (n,)."""
    return [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
