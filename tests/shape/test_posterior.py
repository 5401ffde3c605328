import numpy as np
import pytest
from numpy.testing import assert_allclose

from pdmcore import Pose, ShapeModel
from tests.shape.shapes import linear_shapes, posed


@pytest.mark.parametrize("noise", [0.0, 2.0])
def test_with_a_known_pose_the_posterior_is_the_textbook_gaussian(noise):
    shapes, _ = linear_shapes(noise=0.5)
    model, pose = ShapeModel.train(shapes, n_modes=5), Pose.from_angle(200, 0.4, (30, 50))
    prior, given = model.instance([], pose), model.instance([0.03, -0.02], pose)
    given[3:] = np.nan
    modes = (200 * model.modes @ pose.rotation.T).reshape(5, -1)
    cov = modes.T * model.variances @ modes + 200**2 * model.noise_variance * np.eye(40)
    gain = cov[:, :6] @ np.linalg.inv(cov[:6, :6] + noise**2 * np.eye(6))
    left = (cov - gain @ cov[:6]).reshape(20, 2, 20, 2)
    posterior = model.posterior(given, noise=noise, pose=pose)
    assert_allclose(posterior.mean.ravel(), prior.ravel() + gain @ (given - prior)[:3].ravel())
    assert_allclose(posterior.covariances, left[range(20), :, range(20)], atol=1e-9)
    drawn = posterior.sample(5000)[:, 10]
    assert_allclose(np.cov(drawn.T), posterior.covariances[10], atol=0.1 * drawn.var(axis=0).max())


@pytest.mark.parametrize("dims", [2, 3])
def test_with_an_unknown_pose_the_covariances_match_the_real_misses(dims):
    shapes = posed(linear_shapes(500, noise=0.3, dims=dims)[0])
    model, squared = ShapeModel.train(shapes[:400], n_modes=5), []
    for shape in shapes[400:]:
        given = np.where(np.arange(20)[:, None] < 5, shape, np.nan)
        posterior = model.posterior(given)
        assert_allclose(posterior.mean, model.complete(given), atol=0.05)
        misses = (shape - posterior.mean)[5:, :, None]
        squared.append(misses.mT @ np.linalg.solve(posterior.covariances[5:], misses))
    assert np.mean(squared) == pytest.approx(dims, rel=0.35)
