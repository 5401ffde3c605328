"""The smallest Network, newly trained: in a window, on the whole image, and from a start."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.model.parts.network import operations_in
from pdmcore.video import read_frames
from support.calibration import auc
from support.models import training_hands
from support.scenes import pictures_of, tracked_errors
from tests.stored.record import STORED

pytest.importorskip("jax")


@pytest.mark.slow
def test_folding_fingers_are_found_and_tracked(trained, margin):
    model = trained("folding", pdmcore.Network.train, training_hands(fold=1), quality="fast")
    assert not model.training["whole_image"]
    report = pdmcore.evaluate(model, synthetic.hands(40, seed=3000, fold=1))
    margin("folding: median error", report.median, below=4.3)
    margin("folding: share found", report.finds.share_found, above=0.9)
    false_finds = [len(model.find(synthetic.background(seed))) for seed in range(30)]
    margin("folding: finds in a picture of clutter", np.mean(false_finds), below=0.3)
    errors = tracked_errors(model, synthetic.clip(60, seed=2, fold=1))
    margin("folding: tracked error", np.median(errors), below=7)


def filters_of(model, layer):
    operations = operations_in(model._contents.group("steps.0.network"))
    return operations[layer].weights.ravel().astype(float)


def test_a_network_of_the_whole_image_can_begin_from_one_of_other_points(trained, hands, margin):
    start = STORED / "network_2.pdm"
    model = trained("started", pdmcore.train, hands, start=start, whole_image=True)
    assert (model.n_points, model.training["quality"]) == (56, "fast")
    likeness = np.corrcoef(filters_of(model, 3), filters_of(pdmcore.load(start), 3))[0, 1]
    margin("started: likeness of its filters to the start's", likeness, above=0.3)

    unseen = synthetic.hands(30, seed=1000)
    margin("started: median error", pdmcore.evaluate(model, unseen).median, below=3.5)
    from_two_boxes = [
        model.fit(unseen.image(0), box) for box in [(0, 0, 50, 50), (99, 9, 400, 300)]
    ]
    np.testing.assert_allclose(*(fit.points for fit in from_two_boxes), atol=0.5)


@pytest.mark.slow
def test_a_real_hand_is_learned_from_forty_frames(real_data, trained, margin):
    joints = np.load(real_data / "clips" / "hand_palm.npz")["points"][:, 0, :, :2]
    (clip,) = (real_data / "clips").glob("hand_palm.m*")
    chosen = np.linspace(0, len(joints) - 1, 40).round().astype(int)
    images = (frame.image for frame in read_frames(clip) if frame.index in chosen)
    data = pdmcore.Dataset(images, joints[chosen])
    model = trained("hand_palm", pdmcore.Network.train, data, quality="fast")

    scenes = (synthetic.Scene(frame.image, joints[frame.index]) for frame in read_frames(clip))
    shares = tracked_errors(model, scenes) / np.ptp(joints, axis=1).max(axis=1)
    unseen = np.delete(shares, chosen)
    margin("hand_palm: median error, as a share of the size", np.median(unseen), below=0.031)
    margin("hand_palm: frames within 5%", np.mean(unseen < 0.05), above=0.78)


@pytest.mark.slow
def test_train_chooses_a_network_of_the_whole_image_for_a_reaching_mouse(
    real_data, training_seed, margin
):
    data = pdmcore.Dataset.load(real_data / "reaching")
    is_test = np.arange(len(data)) % 3 == 0
    shares = []
    model = pdmcore.train(
        data.subset(~is_test),
        quality="fast",
        seed=training_seed,
        progress=lambda _, share: shares.append(share),
    )
    assert shares == sorted(shares)
    assert (shares[0], shares[-1], shares.count(1)) == (0, 1, 1)
    assert (model.kind, model.training["whole_image"]) == ("network", True)
    assert model.training["choice"].endswith("so the Network was kept.")

    test = data.subset(is_test)
    fits = [model.find(image, min_confidence=0)[0] for image, _ in pictures_of(test)]
    errors = np.linalg.norm([fit.points for fit in fits] - test.shapes, axis=2)
    margin("reaching: median error", np.nanmedian(errors), below=9)
    visibility = np.array([fit.visibility for fit in fits])
    margin("reaching: AUC of visibility", auc(visibility, test.visible), above=0.95)
