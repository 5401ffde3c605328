"""Whole fits, finds and tracked frames on rendered hands. A round is a pass over 40 images."""

import pytest

import pdmcore
from pdmcore.evaluation import start_boxes
from support.scenes import mean_distance


@pytest.fixture(scope="module")
def scenes():
    return list(pdmcore.synthetic.clip(40, seed=5))


@pytest.mark.usefixtures("instruction_set")
def test_fit(benchmark, model, scenes):
    truth = [scene.points for scene in scenes]
    pairs = list(
        zip(
            (scene.image for scene in scenes),
            start_boxes(truth, starts=1)[:, 0].tolist(),
            strict=True,
        )
    )
    benchmark.group = f"fit, {model.kind}"
    assert mean_distance(benchmark(lambda: [model.fit(*pair).points for pair in pairs]), truth) < 2


def test_find(benchmark, cascade, scenes):
    assert all(benchmark(lambda: [cascade.find(scene.image) for scene in scenes]))


def test_track(benchmark, cascade, scenes):
    tracker, out_and_back = pdmcore.Tracker(cascade), scenes[:20] + scenes[19::-1]
    assert all(benchmark(lambda: [tracker.update(scene.image) for scene in out_and_back]))
