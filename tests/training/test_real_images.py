"""Each fitter on the first fold of a real set, against the means in docs/trials.md."""

import pytest

import pdmcore
from support.trials import Trials


@pytest.mark.parametrize(
    ("fitter", "name", "published"),
    [
        ("Cascade", "lfpw", 3.48),
        ("Cascade", "wings", 2.09),
        ("ASM", "hands", 3.15),
        ("AAM", "imm_faces", 5.12),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_default_model_fits_and_finds_real_objects(real_data, fitter, name, published):
    trials = Trials(name, real_data)
    fold = trials.folds[0]
    model = getattr(pdmcore, fitter).train(fold.train)
    error = trials.errors(lambda image, box: model.fit(image, box).points, fold).mean()
    assert error < 1.1 * published
    found = [len(model.find(fold.test.image(index))) for index in range(len(fold.test))]
    assert found.count(1) >= 0.9 * len(found)
