"""Each linear fitter on the first fold of a real set. tests/network has the Network's."""

import numpy as np
import pytest

import pdmcore
from support.calibration import Outcomes, all_provoked_fits, calibration_error
from support.scenes import pictures_of
from support.trials import Trials


@pytest.mark.parametrize(
    ("method", "name", "most_error", "most_calibration_error"),
    [
        ("cascade", "lfpw", 3.55, 0.08),
        ("cascade", "wings", 2.35, 0.14),
        ("asm", "hands", 3.6, 0.13),
        ("aam", "imm_faces", 5.25, 0.13),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_default_model_fits_finds_and_judges_real_objects(
    real_data, trained, margin, method, name, most_error, most_calibration_error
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
    gap = calibration_error(outcomes.confidence, outcomes.right)
    margin(f"{name}: calibration error", gap, below=most_calibration_error)
