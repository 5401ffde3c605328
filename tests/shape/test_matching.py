import numpy as np

from pdmcore import Dataset
from pdmcore.shape.matching import match_finds, object_sizes, physical_scale

SHAPE = np.array([(0, 0), (100, 0), (100, 50), (0, 50)], float)


def matches(labels, finds):
    labels = np.array([SHAPE + np.array([x, 0]) for x in labels])
    finds = np.array([SHAPE + np.array([x, 0]) for x in finds])
    return match_finds(labels, finds, object_sizes(labels)).tolist()


def test_each_object_takes_its_own_find_and_a_far_one_is_no_find():
    assert matches([0, 300, 600], [630, 305, 20]) == [2, 1, -1]
    assert matches([0], []) == [-1]


def test_one_find_serves_two_labellings_but_not_two_objects():
    assert matches([0, 1], [5]) == [0, 0]
    assert matches([0, 20], [5]) == [0, -1]


def test_a_physical_scale_needs_every_sample_in_one_unit():
    def scale(**options):
        return physical_scale(Dataset(None, [SHAPE, SHAPE], **options))

    lengths, unit = scale(scales=[2, 3], units=["mm", "mm"])
    assert (lengths.tolist(), unit) == ([2, 3], "mm")
    assert scale() is scale(scales=[2, None]) is scale(scales=[2, 3], units=["mm", None]) is None
