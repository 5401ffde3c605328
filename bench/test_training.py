"""Training, and measuring a model."""

import numpy as np
import pytest

import pdmcore
from bench.material import SETS, model_for, trials_of
from bench.measuring import note, time_once

CASES = [(SETS[0], method) for method in ("cascade", "asm", "aam", "network")]
CASES += [(name, "cascade") for name in SETS[1:]]

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("name", "method"), CASES)
def test_train(benchmark, name, method):
    """Training, on all cores"""
    trials = trials_of(name)
    fold, rounds = trials.folds[0], 1 if method == "network" else 3
    model = time_once(benchmark, pdmcore.train, fold.train, method=method, rounds=rounds)
    errors = trials.errors(lambda image, box: model.fit(image, box).points, fold)
    note(benchmark, f"{errors.mean():.2f} {trials.unit}, from {len(fold.train)} pictures")
    assert np.median(errors) < trials.fails_above


@pytest.mark.parametrize("name", SETS)
def test_evaluate(benchmark, name):
    """`evaluate`"""
    test = trials_of(name).folds[0].test
    report = time_once(benchmark, pdmcore.evaluate, model_for(name), test, rounds=3)
    note(benchmark, f"{report.finds.share_found:.0%} found, of {len(test)}")
    assert report.finds.share_found > 0.85
