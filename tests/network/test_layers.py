"""The core's 8-bit graphs against the floats that JAX computes in training."""

import pickle
import sys
from importlib.util import find_spec

import numpy as np
import pytest

import pdmcore
from pdmcore import _core
from pdmcore.model.file import encode
from pdmcore.model.parts.network import Convolution, Sum
from support.programs import ROOT, run
from support.reference import network as twin

GRAPHS = 8


def outputs(operations, head, crops):
    file = encode({"operations": [one.tensors() for one in operations]})
    return _core.network_outputs(file, head, crops)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    if not find_spec("jax"):
        pytest.skip("JAX is not installed")
    file = tmp_path_factory.mktemp("graphs") / "cases.pickle"
    run(sys.executable, "-m", "support.reference.graphs", file, GRAPHS, cwd=ROOT)
    return pickle.loads(file.read_bytes())


@pytest.mark.usefixtures("instruction_set")
def test_a_crop_is_the_picture_normalised():
    pictures = np.array([pdmcore.synthetic.hand(seed, size=(64, 64)).image for seed in range(6)])
    crops = _core.network_crops(pictures, planes=3)
    np.testing.assert_allclose(crops[..., :3], [twin.crop(one) for one in pictures], atol=2)


@pytest.mark.usefixtures("instruction_set")
def test_a_random_graph_of_whole_numbers_gives_exactly_what_jax_does(cases):
    assert len(cases["random"]) == GRAPHS
    for case in cases["random"]:
        for name, expected in case["heads"].items():
            computed = outputs(case["operations"], name, case["crops"])
            assert expected.std(axis=(0, 1, 2)).max() > 0.1
            np.testing.assert_array_equal(computed[..., : expected.shape[3]], expected)


@pytest.mark.usefixtures("instruction_set")
def test_a_grey_crop_gives_the_same_without_its_constant_channels(cases):
    for case in cases["random"]:
        crops = case["crops"].copy()
        crops[..., 1:] = _core.CROP_MEAN
        for name in case["heads"]:
            whole, grey = (
                outputs(case["operations"], name, one) for one in (crops, crops[..., :1])
            )
            np.testing.assert_array_equal(grey, whole)


def test_every_instruction_set_gives_the_same_bits(cases, instruction_set):
    operations, crops = (cases["trained"][name] for name in ("operations", "crops"))
    computed = outputs(operations, "points", crops)
    pdmcore.timing.use_instruction_set("scalar")
    np.testing.assert_array_equal(computed, outputs(operations, "points", crops), instruction_set)


@pytest.mark.parametrize("floats", ["floats", "resumed", "grown"])
def test_bytes_compute_nearly_what_training_holds_before_storing_and_after_resuming(cases, floats):
    case = cases["trained"]
    gaps = outputs(case["operations"], "points", case["crops"])[..., :10] - case[floats]
    assert np.sqrt(np.mean(gaps**2)) < 0.15 * case[floats].std()


def test_hidden_maps_are_rounded_and_kept_from_0_to_127_and_heads_are_not():
    def layer(source, output, inputs, scale, offset):
        weights = np.zeros((8, 1, 1, inputs), np.int8)
        weights[..., 0] = 1
        return Convolution(
            input=source,
            output=output,
            is_head=int(inputs == 8),
            window=1,
            stride=1,
            weights=weights,
            scales=np.full(8, scale),
            offsets=np.full(8, offset),
        )

    crops = np.tile(np.array([0, 11, 30, 120], np.uint8).reshape(1, 2, 2, 1), 4)
    operations = (
        layer("image", "one", 4, 2.7, -20.0),
        Sum(input="one", addend="one", output="two"),
        layer("one", "single", 8, 1.0, 0.0),
        layer("two", "double", 8, -2.0, 0.5),
    )
    assert outputs(operations, "single", crops)[..., 0].ravel().tolist() == [0, 10, 61, 127]
    doubled = outputs(operations, "double", crops)[..., 0].ravel()
    assert doubled.tolist() == [0.5, -39.5, -243.5, -253.5]
