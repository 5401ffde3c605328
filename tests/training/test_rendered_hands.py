"""Each fitter with its default options, newly trained on rendered hands."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from support.scenes import mean_distance, tracked_errors


@pytest.mark.parametrize(("method", "limit"), [("cascade", 1.2), ("asm", 1.05), ("aam", 1.35)])
def test_a_new_model_fits_finds_and_tracks(
    request, trained, hands, pictures, margin, method, limit
):
    if method == "cascade":
        model = request.getfixturevalue("new_cascade")
        assert model.training["choice"].startswith("The Cascade suffices")
    else:
        model = trained(method, pdmcore.train, hands, method=method)
    assert model.kind == method
    assert "turn_pull" not in model.training  # The image shows a hand's angle plainly.

    report = pdmcore.evaluate(model, pdmcore.Dataset(*zip(*pictures, strict=True)))
    margin(f"{method}: median error", report.median, below=limit)
    margin(f"{method}: share found", report.finds.share_found, above=0.9)
    stated = model.training["held_out_median"]
    margin(f"{method}: stated error over true", stated / report.median, above=0.75, below=1.5)
    false_finds = [len(model.find(synthetic.background(seed))) for seed in range(30)]
    margin(f"{method}: finds in a picture of clutter", np.mean(false_finds), below=0.1)
    errors = tracked_errors(model, synthetic.clip(50, seed=3))
    margin(f"{method}: tracked error", np.quantile(errors, 0.9), below=2)


def test_a_model_of_right_hands_finds_no_left_hands(new_cascade, pictures, margin):
    right = [len(new_cascade.find(image)) == 1 for image, _ in pictures]
    left = [len(new_cascade.find(image[:, ::-1])) > 0 for image, _ in pictures]
    margin("right hands found once", np.mean(right), above=0.9)
    margin("left hands found", np.mean(left), below=0.15)


def test_a_large_object_is_found_at_a_tilt_that_training_never_showed(new_cascade, margin):
    scenes = [synthetic.hand(2000 + seed, rotation=(-55, 55)[seed % 2]) for seed in range(60)]
    found = [
        any(mean_distance(fit.points, scene.points) < 3 for fit in new_cascade.find(scene.image))
        for scene in scenes
    ]
    margin("tilted hands found", np.mean(found), above=0.9)
