from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pdmcore import Dataset, ShapeModel, estimate_model_error
from pdmcore.errors import InputError
from pdmcore.shape.folds import group_numbers
from pdmcore.shape.splits import nested_splits, training_sizes
from support.reference.model_error import split_errors
from tests.shape.shapes import linear_shapes, posed


@pytest.mark.parametrize("dims", [2, 3])
def test_five_modes_plus_noise_give_five(dims):
    shapes = posed(linear_shapes(120, noise=0.1, dims=dims)[0], scales=(1, 1))
    study = estimate_model_error(shapes, train_sizes=[50, 100], splits=10)
    assert study.modes_for(mean_error=0.2) == study.modes_for(max_error=0.4) == 5
    assert study.advise(max_error=0.4).verdict == "enough"
    assert ShapeModel.train(shapes, max_error=0.4).n_modes == 5


@pytest.mark.parametrize("dims", [2, 3])
def test_each_split_equals_a_model_trained_on_its_training_shapes_alone(dims):
    shapes = posed(linear_shapes(90, noise=0.5, dims=dims)[0])
    study = estimate_model_error(shapes, train_sizes=[8, 20], splits=2, seed=3)
    for size, (train, test) in enumerate(nested_splits(np.arange(90), study.train_sizes, 3, 1)):
        for k in (0, 3, 7, 19):
            expected = split_errors(shapes[train], shapes[test], min(k, len(train) - 1))
            assert_allclose(study.split_errors[1, :, size, k], expected, rtol=1e-4)


def test_errors_are_in_the_labels_units():
    shapes, _ = linear_shapes(30, noise=0.5)
    small, large = (estimate_model_error(shapes * f, splits=2).max_error for f in (1e-6, 1e6))
    assert_allclose(large, small * 1e12, rtol=1e-4)


def test_copies_of_a_subject_do_not_flatter_the_error_when_grouped():
    shapes = np.repeat(linear_shapes(12, noise=1)[0], 4, axis=0)
    data = Dataset(None, shapes, groups=np.repeat(range(12), 4))
    assert estimate_model_error(shapes, train_sizes=1, splits=5).mean_error.min() < 0.01
    assert estimate_model_error(data, train_sizes=1, splits=5).mean_error.min() > 1


def test_a_numpy_integer_is_a_count_of_training_sizes_and_not_a_size():
    assert training_sizes(np.int64(3), np.arange(100)).tolist() == [30, 60, 90]


def test_splits_have_the_exact_size_and_share_no_group():
    groups = group_numbers("aaaaaaabbbcccddeefghhhhhi", 25)
    sizes = training_sizes([3, 10, 23], groups)
    for split in range(30):
        for size, (train, test) in zip(sizes, nested_splits(groups, sizes, 0, split), strict=True):
            assert (len(train), len(test) > 0) == (size, True)
            assert not set(groups[train]) & set(groups[test])


def test_intervals_are_students_and_narrow_on_request():
    shapes, _ = linear_shapes(40, noise=0.5)
    study = estimate_model_error(shapes, train_sizes=[30], splits=6)
    values = study.split_errors[:, 1, 0, 2]
    low, high = stats.t.interval(0.95, 5, scale=stats.sem(values))
    assert study.interval()[0, 2] == pytest.approx((high - low) / 2)
    assert study.variance()[0, 2] == pytest.approx(values.var(ddof=1))
    assert (study.max_error_95 > study.max_error).all()
    wanted = study.interval().max() / 2
    longer = estimate_model_error(shapes, train_sizes=[30], splits=6, precision=wanted)
    assert longer.interval().max() <= wanted
    assert (longer.split_errors[:6] == study.split_errors).all()
    assert estimate_model_error(shapes, splits=2, precision=1e-9, max_splits=5).splits == 5


def test_a_limit_out_of_reach_is_refused_with_what_can_be_reached():
    study = estimate_model_error(linear_shapes(12, noise=1)[0], splits=5)
    with pytest.raises(InputError, match=f"lowest reachable is {study.max_error[-1].min():.3g}"):
        study.modes_for(max_error=0.01)
    assert study.advise(max_error=0.01).verdict == "label more"


def test_the_predicted_gain_brackets_what_more_labels_really_bring():
    shapes, _ = linear_shapes(400, deviations=20 / np.arange(1, 31), noise=0.2)
    truth = estimate_model_error(shapes, train_sizes=[40, 80], splits=15).differences("mean")[0, 8]
    gain = estimate_model_error(shapes[:40]).gain(8, more=40, measure="mean")
    assert 0 < gain.low < truth < gain.high < 3 * truth


def test_one_nonlinear_movement_is_called_so():
    x = np.linspace(0, 100, 40)
    bumps = np.exp(-(((x - np.random.default_rng(0).uniform(0, 100, (600, 1))) / 4) ** 2))
    shapes = np.stack([x + 0 * bumps, 10 * bumps + (x - 50) ** 2 / 50], axis=-1)
    advice = estimate_model_error(shapes, train_sizes=[250, 500], splits=8).advise(max_error=1)
    assert advice.verdict == "non-linear"
    assert "more labels will not help" in str(advice)


def test_each_alignment_leaves_the_movements_that_it_does_not_remove():
    shapes, _ = linear_shapes(60)
    shifted = shapes + np.random.default_rng(0).normal(scale=30, size=(60, 1, 2))
    counts = [
        estimate_model_error(shifted, train_sizes=1, splits=2, alignment=name).modes_for(
            max_error=1e-3
        )
        for name in ("procrustes", "anchor", "none")
    ]
    assert counts == [5, 6, 7]  # scaling to unit size bends five modes into a sixth direction


def test_missing_points_and_left_hands_barely_move_the_curves():
    shapes, _ = linear_shapes(100, noise=0.2)
    clean = estimate_model_error(shapes, train_sizes=1, splits=4).mean_error[0, :8]
    shapes[::2, :, 0] *= -1
    shapes[np.random.default_rng(0).random((100, 20)) < 0.03] = np.nan
    rough = estimate_model_error(shapes, train_sizes=1, splits=4).mean_error[0, :8]
    assert_allclose(rough, clean, rtol=0.06)


def test_an_executor_gives_the_serial_study():
    shapes, _ = linear_shapes(30, noise=0.5)
    with ThreadPoolExecutor(2) as pool:
        pooled = estimate_model_error(shapes, splits=4, executor=pool)
    assert (pooled.split_errors == estimate_model_error(shapes, splits=4).split_errors).all()


def test_three_shapes_and_identical_shapes_are_enough():
    assert estimate_model_error(linear_shapes(3)[0], splits=2).max_error.shape == (1, 2)
    same = np.repeat(linear_shapes(1)[0], 10, axis=0)
    assert estimate_model_error(same, splits=2).modes_for(max_error=1e-6) == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train_sizes": [10]}, "from 2 to 9"),
        ({"train_sizes": [0.5]}, "whole numbers"),
        ({"groups": [1] * 10}, "2 groups"),
        ({"groups": [1, 2]}, "2 groups for 10"),
        ({"splits": 1}, "2 splits"),
        ({"alignment": "affine"}, "one of"),
        ({"alignment": "anchor", "anchor": 20}, "no point 20"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        estimate_model_error(linear_shapes(10)[0], **options)


def test_real_hands_need_more_labels(real_data):
    advice = estimate_model_error(Dataset.load(real_data / "hands")).advise(max_error=10)
    assert 10 <= advice.n_modes <= 18
    assert advice.verdict == "label more"


def test_a_point_that_a_small_training_set_lacks_is_left_out_of_its_error():
    shapes, _ = linear_shapes(20, noise=0.3)
    whole = estimate_model_error(shapes, splits=4)
    shapes[2:, 5] = np.nan
    study = estimate_model_error(shapes, splits=4)
    assert study.train_sizes[0] == 3
    np.testing.assert_allclose(study.mean_error[:, 0], whole.mean_error[:, 0], rtol=0.2)
