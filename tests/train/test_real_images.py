"""Each fitter on the first fold of a real set."""

import pytest

import pdmcore
from bench.trials import Trials


@pytest.mark.parametrize(
    ("fitter", "name", "limit"),
    [("Cascade", "wings", 2.6), ("ASM", "hands", 5.0), ("AAM", "imm_faces", 5.8)],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_default_model_fits_and_finds_real_objects(real_data, fitter, name, limit):
    trials = Trials(name, real_data)
    fold = trials.folds[0]
    model = getattr(pdmcore, fitter).train(fold.train)
    assert trials.errors(lambda image, box: model.fit(image, box).points, fold).mean() < limit
    found = [len(model.find(fold.test.image(index))) for index in range(len(fold.test))]
    assert found.count(1) >= 0.85 * len(found)
