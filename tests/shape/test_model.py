import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pdmcore import Pose, ShapeModel
from pdmcore.errors import FormatError, InputError
from pdmcore.shape.alignment import similarity_basis
from tests.shape.shapes import linear_shapes, posed


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("n", [12, 200])
def test_five_modes_in_any_pose_are_recovered_exactly(dims, n):
    shapes = posed(linear_shapes(n, dims=dims)[0])
    model = ShapeModel.train(shapes, variance=0.9999)
    assert model.n_modes == 5
    assert_allclose(model.instance(*model.decompose(shapes)), shapes, atol=0.05)
    basis = np.vstack([model.modes.reshape(5, -1), similarity_basis(model.mean)])
    assert_allclose(basis @ basis.T, np.eye(len(basis)), atol=1e-9)
    assert_allclose(model.decompose(shapes)[0].var(axis=0, ddof=1), model.variances)


@pytest.mark.parametrize("dims", [2, 3])
def test_mean_and_variances_agree_with_ktch(dims):
    pytest.importorskip("ktch", minversion="0.11")  # the lowest SciPy brings an older one
    from ktch.landmark import GeneralizedProcrustesAnalysis

    shapes = posed(linear_shapes(40, dims=dims, noise=0.3)[0])
    theirs = GeneralizedProcrustesAnalysis(n_dim=dims).fit_transform(shapes.reshape(40, -1))
    theirs = np.asarray(theirs)
    # ktch may mirror its result, and leaves the shapes on the sphere.
    model = ShapeModel.train(shapes, n_modes=10, reflect=True)
    mean = theirs.mean(axis=0).reshape(-1, dims)
    assert_allclose(model.decompose(mean)[1].invert(mean), model.mean, atol=1e-4)
    tangent = theirs.T / (theirs @ mean.ravel() / np.linalg.norm(mean))
    assert_allclose(model.variances, np.linalg.eigvalsh(np.cov(tangent))[::-1][:10], rtol=1e-3)


def test_the_mean_keeps_the_labels_orientation():
    shapes, _ = linear_shapes()
    assert abs(np.mean(ShapeModel.train(shapes).decompose(shapes)[1].angle)) < 1e-4


def test_a_mirrored_pose_negates_x_and_then_turns():
    pose = Pose.from_angle(2, np.pi / 2, (10, 20), mirrored=True)
    assert_allclose(pose.apply([[1, 0], [0, 1]]), [[10, 18], [8, 20]])
    assert_allclose(pose.invert([10, 18]), [1, 0], atol=1e-12)
    assert pose.mirrored
    assert pose.angle == pytest.approx(np.pi / 2)


@pytest.mark.parametrize("dims", [2, 3])
@pytest.mark.parametrize("n", [5, 60])
def test_a_set_of_both_hands_gives_the_model_of_one(dims, n):
    shapes, _ = linear_shapes(n, dims=dims)
    mixed = shapes.copy()
    mixed[::3, :, 0] *= -1
    model, plain = ShapeModel.train(mixed), ShapeModel.train(shapes)
    assert model.reflect
    assert not plain.reflect
    assert_allclose(model.variances, plain.variances)
    assert list(model.decompose(mixed)[1].mirrored) == [i % 3 == 0 for i in range(n)]
    assert ShapeModel.train(mixed, reflect=False).variances[0] > 10 * plain.variances[0]


@pytest.mark.parametrize("bend", [0.0, 0.02, 0.3, 1.0])
@pytest.mark.parametrize("n", [6, 50])
def test_a_line_that_bends_either_way_is_not_taken_for_two_hands(bend, n):
    x = np.linspace(-1, 1, 9)
    for seed in range(20):
        rng = np.random.default_rng(seed)
        y = rng.normal(scale=bend, size=(n, 1)) * x**2 + rng.normal(scale=0.005, size=(n, 9))
        assert not ShapeModel.train(np.stack([x + 0 * y, y], axis=-1)).reflect


def test_one_flipped_label_in_hundreds_neither_spoils_the_modes_nor_allows_mirroring():
    shapes, _ = linear_shapes()
    plain = ShapeModel.train(shapes)
    shapes[0, :, 1] *= -1
    model = ShapeModel.train(shapes)
    assert not model.reflect
    assert_allclose(model.variances, plain.variances)


@pytest.mark.parametrize("dims", [2, 3])
def test_training_and_completion_see_through_missing_points(dims):
    shapes = posed(linear_shapes(dims=dims, noise=0.05)[0], scales=(1, 1))
    holed = shapes.copy()
    holed[np.random.default_rng(1).random(shapes.shape[:2]) < 0.2] = np.nan
    model = ShapeModel.train(holed, n_modes=5)
    assert_allclose(model.variances, ShapeModel.train(shapes, n_modes=5).variances, rtol=0.03)
    filled, missing = model.complete(holed), np.isnan(holed)
    assert abs(filled - shapes)[missing].mean() < 0.08
    assert (filled[~missing] == shapes[~missing]).all()


def test_projection_obeys_hard_and_soft_limits():
    shapes, _ = linear_shapes()
    for restriction, expected in (("sigma", 2), ("soft", 2.75)):
        model = ShapeModel.train(shapes, sigmas=2, restriction=restriction)
        deviation = np.sqrt(model.variances[0])
        far = model.instance([5 * deviation], Pose.from_angle(300, 1, (5, 6)))
        assert model.decompose(model.project(far))[0][0] == pytest.approx(expected * deviation)


@pytest.mark.parametrize("n", [1, 2, 3])
def test_a_few_shapes_give_one_mode_fewer(n):
    shapes, _ = linear_shapes(n)
    model = ShapeModel.train(shapes, variance=1.0)
    assert model.n_modes == n - 1
    assert_allclose(model.project(shapes), shapes, atol=1e-6)


def test_identical_shapes_give_no_modes():
    shapes = posed(np.repeat(linear_shapes(1)[0], 50, axis=0))
    model = ShapeModel.train(shapes, variance=1.0)
    assert model.n_modes == 0
    assert_allclose(model.project(shapes[3]), shapes[3])


@pytest.mark.parametrize("dims", [2, 3])
def test_collinear_points_give_finite_modes(dims):
    shapes = np.zeros((10, 5, dims))
    shapes[..., 0] = np.arange(5) + np.random.default_rng(0).normal(scale=0.1, size=(10, 5))
    shapes = posed(shapes)
    model = ShapeModel.train(shapes, variance=1.0)
    assert (model.n_modes, model.reflect) == (3, False)
    assert_allclose(model.project(shapes), shapes, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_the_unit_does_not_matter(unit):
    shapes, _ = linear_shapes()
    assert_allclose(ShapeModel.train(shapes * unit).variances, ShapeModel.train(shapes).variances)


@pytest.mark.parametrize(
    ("value", "message"), [(7.0, "coincide"), (np.inf, "infinite"), (np.nan, "fewer than 2")]
)
def test_a_shape_that_cannot_be_aligned_is_named(value, message):
    shapes, _ = linear_shapes(6)
    shapes[4] = value
    with pytest.raises(InputError, match=f"sample 4 .*{message}"):
        ShapeModel.train(shapes)


def test_bad_requests_name_their_cause():
    shapes, _ = linear_shapes(4)
    with pytest.raises(InputError, match="have 3"):
        ShapeModel.train(shapes, n_modes=4)
    with pytest.raises(InputError, match="same number of points"):
        ShapeModel.train([shapes[0], shapes[1, :5]])
    with pytest.raises(InputError, match=r"\(20, 2\), not \(5, 2\)"):
        ShapeModel.train(shapes).project(shapes[0, :5])
    shapes[:, 2] = np.nan
    with pytest.raises(InputError, match="point 2 is missing from every shape"):
        ShapeModel.train(shapes)


def test_a_model_survives_its_arrays_and_pickling():
    model = ShapeModel.train(linear_shapes()[0], restriction="soft", reflect=True)
    for copy in (ShapeModel.from_arrays(model.to_arrays()), pickle.loads(pickle.dumps(model))):
        assert (copy.restriction, copy.reflect) == ("soft", True)
        for name, array in model.to_arrays().items():
            assert (copy.to_arrays()[name] == array).all()
    with pytest.raises(FormatError, match="damaged"):
        ShapeModel.from_arrays({**model.to_arrays(), "limits": np.zeros(3)})
