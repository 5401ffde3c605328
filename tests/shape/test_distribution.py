import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pdmcore import ShapeModel, estimate_model_error
from pdmcore.shape import components
from pdmcore.shape.distribution import Distribution
from tests.shape.shapes import along_first_mode, linear_shapes, with_moving_point

SKEWED = np.random.default_rng(0).gamma(3, 4, 600) - 12


def test_observed_limits_keep_the_ends_of_a_t_and_shut_out_the_space_above_its_bar():
    # The stem runs from y = 0 down to 40, and the bar from x = -8 to 8.
    stem = np.column_stack([np.zeros(500), np.linspace(0, 40, 500)])
    bar = np.column_stack([np.linspace(-8, 8, 200), np.zeros(200)])
    shapes = with_moving_point(np.vstack([stem, bar]))
    observed = ShapeModel.train(shapes, n_modes=2, restriction="observed")
    usual = ShapeModel.train(shapes, n_modes=2)
    ends, above = with_moving_point([(-8, 0), (8, 0), (0, 40)]), with_moving_point([(0, -20)])
    assert_allclose(observed.project(ends), ends, atol=0.02)
    assert observed.project(above)[0, -1, 1] > -4
    assert usual.project(above)[0, -1, 1] < -19.9
    assert abs(usual.project(ends)[1, -1, 0]) < 7.6
    study = estimate_model_error(shapes, train_sizes=1, splits=5)
    assert study.limit_cost()[2] > 0.003


def test_pooled_histograms_keep_a_known_skew_whatever_the_eigenvectors_signs(monkeypatch):
    original, rng = components.principal_components, np.random.default_rng(1)

    def with_random_signs(offsets):
        modes, variances = original(offsets)
        return modes * rng.choice([-1, 1], (len(modes), 1)), variances

    monkeypatch.setattr(components, "principal_components", with_random_signs)
    skewness = estimate_model_error(
        along_first_mode(SKEWED)[0], train_sizes=1
    ).distribution.skewness
    assert abs(skewness[0]) == pytest.approx(stats.skew(SKEWED), abs=0.2)


def test_modes_of_nearly_equal_strength_are_not_pooled_into_one_another():
    rng = np.random.default_rng(0)
    # Each shape moves along one axis only, so the two modes swap between splits but do not mix.
    path = np.zeros((400, 2))
    path[:200, 0] = stats.zscore(rng.gamma(2, size=200))
    path[200:, 1] = 0.99 * stats.zscore(rng.uniform(size=200))
    study = estimate_model_error(with_moving_point(path), train_sizes=[200], alignment="none")
    first, second = abs(study.distribution.skewness)
    assert first > 0.6 * stats.skew(path[:, 0])
    assert second < 0.3


def test_the_best_gaussian_of_gaussian_scores_has_their_width():
    scores = np.random.default_rng(0).normal(size=(2, 50_000)) * [[1], [0.5]]
    distribution = Distribution.of(list(scores), 50_000)
    assert_allclose(distribution.gaussians, [[0.0399, 1], [0.0798, 0.5]], rtol=0.02)
    at = np.array([[0, 0], [1, -0.5]])
    expected = stats.norm.logpdf(at, scale=[1, 0.5]).sum(axis=1)
    assert_allclose(distribution.log_density(at), expected, atol=0.06)


def test_probability_and_samples_follow_a_skewed_distribution():
    shapes, _ = along_first_mode(SKEWED)
    model = ShapeModel.train(shapes, n_modes=1, restriction="observed")
    real = model.decompose(shapes)[0][:, 0]
    long_side = np.sign(stats.skew(real)) * np.sqrt(model.variances)
    assert model.log_probability(2.5 * long_side) > model.log_probability(-2.5 * long_side) + 2
    assert np.isfinite(model.log_probability([1e200]))
    grid = np.linspace(-50, 50, 5001)
    total = np.exp(model.log_probability(grid[:, None] * long_side)).sum() * 0.02
    assert total == pytest.approx(1, abs=0.01)
    drawn = model.decompose(model.sample(4000, seed=1))[0][:, 0]
    assert stats.ks_2samp(drawn, real).statistic < 0.05
    assert model.limits[0, 0] <= drawn.min() < drawn.max() <= model.limits[0, 1]
    assert (model.sample(3, seed=1) == model.sample(3, seed=1)).all()


def test_a_truncated_model_is_the_one_trained_with_fewer_modes():
    shapes, _ = linear_shapes(50, noise=0.3)
    cut = ShapeModel.train(shapes, n_modes=9).truncate(3).to_arrays()
    for name, array in ShapeModel.train(shapes, n_modes=3).to_arrays().items():
        assert_allclose(cut[name], array)


@pytest.mark.parametrize("n", [1, 2])
def test_the_smallest_models_sample_and_score(n):
    model = ShapeModel.train(linear_shapes(n)[0])
    model = ShapeModel.from_arrays(model.to_arrays())
    assert np.isfinite(model.sample(4)).all()
    assert np.isfinite(model.log_probability([]))
