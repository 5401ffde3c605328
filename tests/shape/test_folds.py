import numpy as np
import pytest

from pdmcore.errors import InputError
from pdmcore.shape.folds import deal_folds, group_numbers, members_of


@pytest.mark.parametrize("n_groups", [2, 3, 4, 5, 9])
def test_any_number_of_groups_is_honoured(n_groups):
    groups = np.arange(36) % n_groups
    folds = deal_folds(groups, 4)
    assert sorted(set(folds)) == list(range(min(n_groups, 4)))
    assert all(len(set(folds[groups == group])) == 1 for group in range(n_groups))


def test_folds_are_as_equal_as_uneven_groups_allow():
    groups = group_numbers("aaaaaaabbbcccddeefghhhhhi", 25)
    members = members_of(deal_folds(groups, 3))
    assert sorted(np.concatenate(members)) == list(range(25))
    assert sorted(len(fold) for fold in members) == [8, 8, 9]


def test_group_numbers_with_gaps_leave_no_fold_empty():
    assert sorted(deal_folds(np.array([7, 7, 90, -1]), 5)) == [0, 0, 1, 2]


def test_the_seed_alone_decides_the_deal():
    first, again, other = (deal_folds(np.arange(20), 4, seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("groups", "folds"), [([0, 0, 0], 4), ([0, 1, 2], 1)])
def test_one_group_or_one_fold_is_refused(groups, folds):
    with pytest.raises(InputError, match="2 folds and 2 groups"):
        deal_folds(np.array(groups), folds)
