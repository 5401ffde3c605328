"""A Network that ends in a Cascade's stages, which track without it while they are sure."""

import numpy as np
import pytest
from scipy.special import logit

import pdmcore
from pdmcore import _core, synthetic
from pdmcore.images import read_image
from support.models import training_hands
from support.scenes import mean_distance, tracked_errors
from tests.model.test_malformed_parts import load_changed
from tests.stored.make_3 import STORED, contents_of

HAND, LABELS = read_image(STORED / "hand.ppm"), np.loadtxt(STORED / "hand.txt")
JUDGE = "tracking.judge.pointwise"
# With these a judge expects no error, which marks the fits that it has judged.
NO_ERRORS = {f"{JUDGE}.error_gains": np.zeros(2), f"{JUDGE}.hidden_error": 0.0}


def tracked(changes):
    """The fits of a still hand, after its first frame."""
    model = load_changed("staged_3", NO_ERRORS | changes)
    tracker = pdmcore.Tracker(model)
    assert tracker.start(HAND, start=LABELS).fit.uncertainty.all()
    return [tracker.update(HAND)[0].fit for _ in range(8)]


def test_an_easy_frame_is_tracked_without_the_network():
    for fit in tracked({}):
        assert not fit.uncertainty.any()
        assert mean_distance(fit.points, LABELS) < 2


def test_the_network_holds_an_object_that_the_stages_do_not_know():
    for fit in tracked({"tracking.presence.bias": -1000.0}):
        assert fit.uncertainty.all()
        assert fit.confidence > 0.5


def test_the_network_overrules_stages_that_are_present_but_unsure():
    weights = contents_of("staged_3").group(JUDGE)["confidence_weights"] * 0
    weights[_core.POOLED_CUES.index("constant")] = logit(0.89)
    assert all(fit.uncertainty.all() for fit in tracked({f"{JUDGE}.confidence_weights": weights}))


def test_stages_cannot_follow_depth(hands):
    pytest.importorskip("jax")
    deep = hands.replace(shapes=np.dstack([hands.shapes, hands.shapes[..., 1] / 2]))
    with pytest.raises(pdmcore.Error, match="stages= cannot follow depth"):
        pdmcore.train(deep, stages=2)


@pytest.mark.slow
def test_a_network_with_stages_finds_and_tracks(trained, margin):
    pytest.importorskip("jax")
    model = trained("stages", pdmcore.train, training_hands(), stages=2, quality="fast")
    assert model.kind == "network"
    assert model._contents.group("tracking.judge")
    report = pdmcore.evaluate(model, synthetic.hands(40, seed=3000))
    margin("stages: median error", report.median, below=1.7)
    margin("stages: share found", report.finds.share_found, above=0.9)
    errors = tracked_errors(model, synthetic.clip(60, seed=2))
    margin("stages: tracked error", np.median(errors), below=1.9)
