"""The stored Network, on fingers that fold. tests/model has what it shares with the others."""

import pickle
import sys

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from support.programs import run
from support.scenes import mean_distance


@pytest.fixture(scope="module")
def scenes():
    return [synthetic.hand(3000 + seed, fold=1) for seed in range(12)]


def share_off(points, scene):
    return mean_distance(points, scene.points) / np.ptp(scene.points, axis=0).max()


def test_folded_fingers_are_found_with_no_box(network, scenes):
    finds = [network.find(scene.image) for scene in scenes]
    assert all(finds)
    assert sum(len(found) - 1 for found in finds) <= 2
    errors = [share_off(found[0].points, scene) for found, scene in zip(finds, scenes, strict=True)]
    assert np.mean(errors) < 0.02


@pytest.mark.parametrize("options", [{"rotation": 170}, {"rotation": -80, "scale": 0.3}])
def test_any_rotation_and_size_is_fitted_from_a_start(network, options):
    scenes = [synthetic.hand(3100 + seed, fold=1, **options) for seed in range(7)]
    errors = [share_off(network.fit(one.image, start=one.points + 8).points, one) for one in scenes]
    assert np.median(errors) < 0.025


def test_a_deep_picture_is_fitted_as_its_bytes_are(network, scenes):
    image, box = scenes[1].image, scenes[1].box
    deep = network.fit(image * np.uint16(16), box)
    assert mean_distance(deep.points, network.fit(image, box).points) < 1


def test_a_picture_with_no_object_is_lost(network):
    for image in (synthetic.background(5), np.full((360, 480, 3), 90, np.uint8)):
        assert network.fit(image, (150, 60, 330, 300)).status == "lost"
        assert not network.find(image)


def test_points_beyond_the_picture_are_not_in_view(network):
    scene = synthetic.hand(3200, rotation=0)
    edge = round(scene.points[0, 1]) - 25
    fit = network.fit(scene.image[:edge], start=scene.points)
    assert fit.visibility[[0, -1]].max() < fit.visibility[list(synthetic.TIPS)].min()
    assert fit.visibility[list(synthetic.TIPS)].min() > 0.8


def test_a_pin_is_obeyed(network, scenes):
    scene = scenes[2]
    pin = scene.points[17] + (9, 0)
    free = network.fit(scene.image, scene.box)
    pinned = network.fit(scene.image, scene.box, pinned={17: pin})
    np.testing.assert_allclose(pinned.points[17], pin, atol=1e-3)
    assert pinned.points[16, 0] > free.points[16, 0] + 1


def test_folding_fingers_are_tracked_under_one_id(network):
    tracker = pdmcore.Tracker(network)
    held = [(tracker.update(scene.image), scene) for scene in synthetic.clip(60, seed=2, fold=1)]
    assert {len(tracks) for tracks, _ in held[5:]} == {1}
    assert {tracks[0].id for tracks, _ in held[5:]} == {0}
    assert np.mean([share_off(tracks[0].points, scene) for tracks, scene in held[5:]]) < 0.025


def test_it_comes_back_whole_and_loads_without_jax(network, tmp_path):
    assert pickle.loads(pickle.dumps(network)).to_bytes() == network.to_bytes()
    network.save(tmp_path / "net.pdm")
    program = "import sys, pdmcore; print(pdmcore.load(sys.argv[1]).kind, 'jax' in sys.modules)"
    assert run(sys.executable, "-c", program, tmp_path / "net.pdm").split() == ["network", "False"]


def test_only_a_network_of_that_size_or_less_can_be_a_start(network, cascade, hands):
    pytest.importorskip("jax")
    with pytest.raises(pdmcore.Error, match="start must be a Network"):
        pdmcore.Network.train(hands, start=cascade)
    with pytest.raises(pdmcore.Error, match="quality='balanced'"):
        pdmcore.Network.train(hands, start=network, quality="fast")
