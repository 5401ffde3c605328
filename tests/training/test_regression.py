"""The regressions and classifiers, on arrays with a known answer."""

import numpy as np
import pytest
from scipy.optimize import minimize

import pdmcore
from pdmcore._core import DESCRIPTOR_SIZE
from pdmcore.model.parts.features import Descriptors
from pdmcore.training.folds import FINAL, FOLDS
from pdmcore.training.solvers.classifiers import fit_logistic, fit_svm
from pdmcore.training.solvers.compression import FeatureCompression
from pdmcore.training.solvers.local import DESCRIPTOR_MEAN, LocalRegression, OffsetRegressors
from pdmcore.training.solvers.quantising import quantise
from pdmcore.training.solvers.ridge import FoldedRidge
from pdmcore.training.solvers.stage import Patches, Stage
from pdmcore.training.states import POSE_TERMS, ShapeBasis, as_complex, as_pairs


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def linear_problem(rng, *, rows, noise):
    inputs = rng.standard_normal((FOLDS, rows, 30), np.float32)
    targets = inputs @ rng.standard_normal((30, 2)) + rng.normal(0, noise, (FOLDS, rows, 2))
    return inputs, targets.astype(np.float32)


@pytest.mark.parametrize("left_out", [None, 0, 3])
def test_ridge_solves_the_penalised_least_squares_of_the_folds_that_it_sees(rng, left_out):
    inputs, targets = linear_problem(rng, rows=40, noise=1)
    seen = [fold for fold in range(FOLDS) if fold != left_out]
    penalty = 0.2 * np.square(inputs).sum() / 30
    design = np.vstack([*inputs[seen], np.sqrt(penalty) * np.eye(30)])
    expected, *_ = np.linalg.lstsq(design, np.vstack([*targets[seen], np.zeros((30, 2))]), None)
    np.testing.assert_allclose(
        FoldedRidge(inputs, targets).solve(0.2, left_out), expected, atol=1e-4
    )


def test_ridge_chooses_a_larger_penalty_for_noisier_targets(rng):
    paths = [
        FoldedRidge(*linear_problem(rng, rows=20, noise=noise)).best_path(0.1)
        for noise in (0.5, 12)
    ]
    clean, noisy = (path.penalties[path.best] for path in paths)
    assert clean < 0.02
    assert noisy > 0.5


def test_one_factorisation_gives_nearly_the_regressions_of_the_penalties_round_it(rng):
    ridge = FoldedRidge(*linear_problem(rng, rows=20, noise=6))
    path = ridge.best_path(0.3)
    exact = np.array([ridge.solve_each(penalty)[FINAL] for penalty in path.penalties])
    gaps = np.linalg.norm(path.weights[FINAL][:, None] - exact, axis=(2, 3))
    assert gaps.argmin(axis=1).tolist() == list(range(len(exact)))
    assert (np.diag(gaps) < 0.25 * np.linalg.norm(exact, axis=(1, 2))).all()


def test_quantised_weights_are_within_half_a_step_and_zeros_stay_zero(rng):
    weights = rng.normal(size=(3, 50)) * [[1e-4], [100], [0]]
    byte_weights, gains = quantise(weights)
    assert abs(byte_weights).max(axis=1).tolist() == [127, 127, 0]
    assert (abs(byte_weights * gains[:, None] - weights) <= gains[:, None] / 2).all()


def test_weights_on_compressed_features_expand_to_the_same_function(rng):
    features = rng.normal(size=(200, 3 * DESCRIPTOR_SIZE))
    mean = features.mean(axis=0)
    compression = FeatureCompression(features, mean, most=30)
    weights = rng.normal(size=(30, 2))
    np.testing.assert_allclose(
        compression.compress(features) @ weights, (features - mean) @ compression.expand(weights)
    )


def descriptors_showing(offsets, rng):
    """Rows of noisy descriptors that are linear in offsets (rows, points, 2), given in samples."""
    values = DESCRIPTOR_MEAN + offsets @ rng.normal(0, 3, (2, DESCRIPTOR_SIZE))
    noisy = values + rng.normal(0, 1, values.shape)
    return np.rint(noisy).clip(0, 127).astype(np.uint8).reshape(len(offsets), -1)


def test_a_local_fold_model_knows_nothing_of_its_own_fold(rng):
    offsets = rng.normal(size=(400, 2, 2))
    folds = np.arange(400) % FOLDS
    regression = LocalRegression(descriptors_showing(offsets, rng), folds)
    targets = offsets.transpose(1, 0, 2)
    spoilt = np.where(folds[:, None] == 1, 50, targets)
    weights, _ = regression.fit(targets, np.ones((2, 400)))
    spoilt_weights, predictions = regression.fit(spoilt, np.ones((2, 400)))
    np.testing.assert_allclose(spoilt_weights[1], weights[1], atol=1e-6)
    assert abs(spoilt_weights[FINAL] - weights[FINAL]).max() > 1
    assert abs(predictions - targets)[:, folds == 1].mean() < 0.05


def test_a_landmark_on_a_straight_edge_has_little_precision_along_it(rng):
    offsets = rng.normal(0, 0.8, (2000, 1, 2))
    regression = LocalRegression(
        descriptors_showing(offsets * (1, 0), rng), np.arange(2000) % FOLDS
    )
    regressors = OffsetRegressors.train(
        regression, as_complex(offsets).T, usable=np.ones((1, 2000), bool), scale=1
    )
    across, along = np.diag(regressors.precisions[0])
    assert across > 100 * along


@pytest.mark.parametrize("regression", ["local", "global"])
def test_a_stage_learns_to_undo_offsets_that_its_features_show(rng, regression):
    shapes = rng.normal(size=(6, 2)) + rng.normal(0, 0.2, (40, 6, 2))
    basis = ShapeBasis(pdmcore.ShapeModel.train(shapes, n_modes=3))
    descriptors = Descriptors(scale=100, points=np.arange(6))
    states = basis.mean_states(np.ones(1200, complex), np.zeros(1200, complex))
    changes = rng.normal(0, 0.012, states.shape).astype(np.float32)
    labels = basis.points(basis.advance(states, changes))
    values = descriptors_showing(as_pairs(basis.offsets(states, labels)) * descriptors.scale, rng)
    row_weights = np.ones((1200, 1), np.float32)

    stage = Stage(basis, descriptors, values=values, states=states, folds=np.arange(1200) % FOLDS)
    if regression == "local":
        stage.add_local(Patches.of(descriptors), labels, np.ones(1200, bool))
    else:
        stage.add_global(changes, row_weights, most_inputs=60, first_penalty=0.1)
    held_out, steps = stage.finish(row_weights, most_rank=basis.n_terms)

    step = steps[FINAL]
    sums = values.astype(int) @ step.weights.T - step.centres
    as_stored = np.hstack([sums, states[:, POSE_TERMS:], row_weights]) @ step.update
    for predicted in (held_out, as_stored):
        assert abs(predicted - changes).mean() < 0.08 * abs(changes).mean()


def two_classes(rng):
    is_positive = rng.random(90) < 0.3
    inputs = rng.normal(size=(90, 5)) * (1, 2, 5, 1, 1) + np.where(is_positive, 1.5, 0)[:, None]
    return inputs, is_positive, rng.uniform(0.5, 3, 90)


def test_the_svm_reaches_the_minimum_that_a_general_optimiser_finds(rng):
    inputs, is_positive, row_weights = two_classes(rng)
    signs = np.where(is_positive, 1, -1)
    inputs[0] *= 0  # the first row is always active, so it must lie within the margin
    signs[0], is_positive[0] = 1, True

    def loss(line):
        slack = np.maximum(0, 1 - signs * (inputs @ line[:-1] + line[-1]))
        return row_weights @ slack**2 + 4 * line[:-1] @ line[:-1]

    weights, bias = fit_svm(
        inputs.astype(np.float32),
        is_positive,
        folds=np.arange(90) % FOLDS,
        row_weights=row_weights,
        penalty=4,
        iterations=10,
    )[FINAL]
    np.testing.assert_allclose([*weights, bias], minimize(loss, np.zeros(6)).x, atol=1e-4)


def test_logistic_regression_reaches_the_minimum_that_a_general_optimiser_finds(rng):
    inputs, is_positive, row_weights = two_classes(rng)
    design = np.column_stack([inputs, np.ones(90)])

    def loss(weights):
        misfit = np.logaddexp(0, np.where(is_positive, -1, 1) * (design @ weights))
        standardised = [*(weights[:-1] * inputs.std(axis=0)), design.mean(axis=0) @ weights / 10]
        return row_weights @ misfit + np.square(standardised).sum() / 2

    weights = fit_logistic(design, is_positive, row_weights=row_weights)
    np.testing.assert_allclose(weights, minimize(loss, np.zeros(6)).x, atol=1e-4)
