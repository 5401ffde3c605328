"""Each linear fitter on the first fold of a real set. tests/network has the Network's."""

import numpy as np
import pytest

import pdmcore
from support.calibration import Outcomes, all_provoked_fits, excess_log_odds
from support.scenes import pictures_of
from support.trials import Trials


@pytest.mark.parametrize(
    ("method", "name", "most_error", "excess_range"),
    [
        pytest.param("cascade", "lfpw", 3.55, (-1.2, 0.8), marks=pytest.mark.slow),
        ("cascade", "wings", 2.35, (-2.3, 1.7)),
        ("asm", "hands", 3.6, (-1.7, 2.0)),
        ("aam", "imm_faces", 5.25, (-0.6, 0.95)),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_default_model_fits_finds_and_judges_real_objects(
    real_data, trained, margin, method, name, most_error, excess_range
):
    trials = Trials(name, real_data)
    fold = trials.folds[0]
    model = trained(name, pdmcore.train, fold.train, method=method)
    errors = trials.errors(lambda image, box: model.fit(image, box).points, fold)
    margin(f"{name}: mean error", errors.mean(), below=most_error)

    pictures = pictures_of(fold.test)
    found = [len(model.find(image)) == 1 for image, _ in pictures]
    margin(f"{name}: share found once", np.mean(found), above=0.9)
    outcomes = Outcomes.of(model, all_provoked_fits(model, (pictures * 30)[:240]))
    excess = excess_log_odds(outcomes.confidence, outcomes.right)
    least, most = excess_range
    margin(f"{name}: excess log odds of confidence", excess, above=least, below=most)
