"""The 8-bit network against its NumPy twin, and against the floats that training holds."""

from dataclasses import replace

import numpy as np
import pytest

import pdmcore
from pdmcore import _core
from pdmcore.model.file import encode
from support.reference import network as twin

pytest.importorskip("jax")
from pdmcore.training.network import architecture
from pdmcore.training.network.quantising import Quantiser

POINTS = 5


def outputs(layers, crops):
    return _core.network_outputs(encode({"layers": [one.tensors() for one in layers]}), crops)


@pytest.fixture(scope="module")
def pictures():
    return np.array([pdmcore.synthetic.hand(seed, size=(64, 64)).image for seed in range(6)])


@pytest.fixture(scope="module")
def quantiser(pictures):
    plans = architecture.plan_layers((24, 32, 40), POINTS)
    return Quantiser(plans, _core.network_crops(pictures, planes=3))


@pytest.fixture(scope="module")
def weights(quantiser):
    return architecture.random_weights(quantiser.plans, np.random.default_rng(0))


@pytest.fixture(scope="module")
def layers(quantiser, weights):
    return quantiser.quantised(weights)


@pytest.mark.usefixtures("instruction_set")
def test_a_crop_is_the_picture_normalised(pictures):
    crops = _core.network_crops(pictures, planes=3)
    np.testing.assert_allclose(crops[..., :3], [twin.crop(one) for one in pictures], atol=2)


@pytest.mark.usefixtures("instruction_set")
def test_every_instruction_set_gives_the_twins_bits(layers, quantiser):
    crops = quantiser.crops[:2]
    np.testing.assert_array_equal(outputs(layers, crops), [twin.run(layers, one) for one in crops])


def test_bytes_compute_nearly_what_the_floats_do(layers, quantiser, weights):
    maps = architecture.hidden_maps(
        quantiser.plans, weights, quantiser.crops, architecture.batch_normalise
    )
    expected = np.asarray(architecture.head_output(weights[-1], maps[-1]))
    gaps = outputs(layers, quantiser.crops)[..., : 2 * POINTS] - expected
    assert gaps.std() < 0.15 * expected.std()


def test_training_can_resume_from_stored_layers(layers, quantiser):
    resumed = quantiser.resumed(layers[:-1])
    features = architecture.hidden_maps(
        quantiser.plans, resumed, quantiser.crops, architecture.batch_normalise
    )[-1]
    head = layers[-1]
    again = np.asarray(features) * _core.CROP_DEVIATION @ head.weights[:, 0, 0].T * head.scales
    stored = outputs(layers, quantiser.crops) - head.offsets
    assert (again - stored).std() < 0.15 * stored.std()


@pytest.mark.parametrize(
    ("index", "change", "cause"),
    [
        (1, {"stride": 3}, "even number"),
        (0, {"window": 2}, "does not suit"),
        (7, {"joins": 0}, "another size"),
        (7, {"joins": 9}, "out of range"),
        (3, {"weights": np.zeros((32, 3, 3, 8), np.int8)}, "wrong shape"),
    ],
)
def test_layers_that_do_not_fit_together_are_refused(layers, quantiser, index, change, cause):
    spoilt = [*layers[:index], replace(layers[index], **change), *layers[index + 1 :]]
    with pytest.raises(pdmcore.Error, match=cause):
        outputs(spoilt, quantiser.crops)
