"""The options with which the ready models are made: depth, attributes, backgrounds, a detector."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic

SIZE = (160, 160)


def scenes_of(seeds, **options):
    return [synthetic.hand(seed, size=SIZE, left=seed % 2 == 1, **options) for seed in seeds]


def depths_of(points):
    """As if each hand were a bowl: its points are deeper the further they are from its middle."""
    distances = np.linalg.norm(points - points.mean(axis=-2, keepdims=True), axis=-1)
    return distances - distances.mean(axis=-1, keepdims=True)


@pytest.mark.slow
def test_one_call_learns_depth_a_side_and_a_detector_network(trained, margin):
    pytest.importorskip("jax")
    seen = scenes_of(range(60))
    points = np.array([scene.points[::3] for scene in seen])
    shapes = np.dstack([points, depths_of(points)])
    sides = np.where(np.arange(60) % 5 == 0, np.nan, np.arange(60) % 2)
    data = pdmcore.Dataset([scene.image for scene in seen], shapes, attributes={"left": sides})
    model = trained(
        "everything",
        pdmcore.train,
        data,
        architecture=pdmcore.Architecture(widths=(16, 24, 32), blocks=(0, 0, 2)),
        examples=32_000,
        detector="network",
        backgrounds=[synthetic.background(seed) for seed in range(500, 540)],
    )
    assert (model.kind, model.has_depth, model.attribute_names) == ("network", True, ("left",))

    unseen = [scenes_of([seed], rotation=37 * seed)[0] for seed in range(1000, 1040)]
    finds = [model.find(scene.image) for scene in unseen]
    margin("everything: share found at any angle", np.mean([bool(one) for one in finds]), above=0.7)
    fits = [model.fit(scene.image, start=scene.points[::3] + 2) for scene in unseen]
    true = depths_of(np.array([scene.points[::3] for scene in unseen]))
    depth_error = abs([fit.depth for fit in fits] - true).mean() / abs(true).mean()
    margin("everything: error of depth, over that of none", depth_error, below=0.5)
    told = [(fit.attributes["left"] > 0.5) == (at % 2 == 1) for at, fit in enumerate(fits)]
    margin("everything: share of sides told", np.mean(told), above=0.85)
    false_finds = [len(model.find(synthetic.background(seed))) for seed in range(30)]
    margin("everything: finds in a picture of clutter", np.mean(false_finds), below=0.3)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"widths": [12]}, "multiple of 8, not 12"),
        ({"widths": []}, "number of widths"),
        ({"widths": 16}, "must be a list"),
        ({"widths": None}, "must be a list"),
        ({"blocks": [1]}, "1 counts of blocks for 3 widths"),
        ({"side": 48}, "multiple of 32"),
    ],
)
def test_an_impossible_architecture_is_explained(options, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        pdmcore.Architecture(**options)


@pytest.mark.parametrize(
    ("fitter", "options", "cause"),
    [
        (pdmcore.Cascade, {"examples": 1000}, "is for a Network"),
        (pdmcore.Cascade, {"backgrounds": []}, "holds no pictures"),
        (pdmcore.Cascade, {"backgrounds": np.zeros((9, 9, 3), np.uint8)}, "a list of files"),
        (pdmcore.Cascade, {"checkpoint": 3}, "a folder's path"),
        (pdmcore.Network, {"architecture": (16, 24)}, r"pdmcore\.Architecture"),
        (pdmcore.Network, {"whole_image": True, "detector": "network"}, "no use for a detector"),
        (pdmcore.Network, {"whole_image": True, "stages": 2}, "rules out whole_image"),
        (pdmcore.Network, {"stages": -1}, "stages"),
    ],
)
def test_an_option_that_cannot_be_used_is_explained(hands, fitter, options, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        fitter.train(hands, **options)
