import numpy as np
import pytest

from pdmcore.shape.gaussian import Gaussian
from pdmcore.shape.pca import principal_components


def centred_rows(n, columns):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(n, 6)) * [9, 5, 3, 2, 1, 0.5] @ rng.normal(size=(6, columns))
    return rows - rows.mean(axis=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("size", [(60, 12), (12, 60)])
def test_tall_and_wide_rows_give_the_covariances_eigenvectors(size, dtype):
    rows = centred_rows(*size)
    modes, variances = principal_components(rows.astype(dtype))
    values, vectors = np.linalg.eigh(np.cov(rows.T))
    assert modes.dtype == dtype
    assert variances == pytest.approx(values[::-1][:6], rel=1e-3)
    assert abs(modes @ vectors[:, ::-1][:, :6]) == pytest.approx(np.eye(6), abs=1e-3)


def test_a_share_of_the_variance_keeps_the_fewest_modes_that_hold_it():
    rows = centred_rows(60, 12)
    total = rows.var(axis=0, ddof=1).sum()
    _, variances = principal_components(rows, variance=0.9)
    assert variances[:-1].sum() < 0.9 * total <= variances.sum()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_identical_rows_have_no_modes(dtype):
    modes, variances = principal_components(np.zeros((4, 9), dtype), variance=0.9)
    assert (modes.shape, variances.shape) == ((0, 9), (0,))


@pytest.mark.parametrize("missing", [[], [3], [0, 1, 2, 4, 5, 7, 8, 11]])
def test_a_gaussian_fills_and_measures_as_its_full_covariance_does(missing):
    rows = centred_rows(60, 12)
    modes, variances = principal_components(rows, variance=0.9)
    covariance = modes.T * variances @ modes + 2.0 * np.eye(12)
    given = np.setdiff1d(range(12), missing)
    weights = np.linalg.solve(covariance[np.ix_(given, given)], rows[:, given].T).T
    partial = rows.copy()
    partial[:, missing] = np.nan
    gaussian = Gaussian(modes, variances, 2.0)
    assert gaussian.fill(partial) == pytest.approx(weights @ covariance[given])
    assert gaussian.residuals(partial)[0] == pytest.approx((weights * rows[:, given]).sum(axis=1))
