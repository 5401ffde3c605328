"""The reader refuses graphs, refinements and attributes that do not fit together, and says why."""

import numpy as np
import pytest
import safetensors.numpy

import pdmcore
from pdmcore import _core
from pdmcore.errors import FormatError
from pdmcore.model.file import Exact, encode
from tests.stored.make_3 import NETWORK, contents_of

STRIDED = f"{NETWORK}.operations.0.convolution"
SECOND = f"{NETWORK}.operations.1.convolution"
SUM = f"{NETWORK}.operations.7.sum"
POINTS, DEPTH, ATTRIBUTES = (f"{NETWORK}.operations.{at}.convolution" for at in (14, 15, 16))


def load_changed(name, changes, without=()):
    contents = contents_of(name)
    tensors = {
        key: Exact(values)
        for key, values in contents.group().items()
        if not key.startswith(without)
    }
    for key, value in changes.items():
        tensors[key] = np.frombuffer(value.encode(), np.uint8) if isinstance(value, str) else value
    return pdmcore.load(encode(tensors, contents.kind, contents.about))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        (f"{SECOND}.input", "nowhere", "input names no earlier map"),
        (f"{SECOND}.input", "layer 1", "input names no earlier map"),
        (f"{SECOND}.input", "layer 5", "input names no earlier map"),
        (f"{SECOND}.input", 3, "input has the wrong shape"),
        (f"{SECOND}.output", "layer 0", "output is the name of an earlier map"),
        (f"{SECOND}.output", "image", "output is the name of an earlier map"),
        (f"{SECOND}.stride", 3, "stride must leave an even number"),
        (f"{SECOND}.weights", np.zeros((16, 3, 3, 8), np.int8), "weights has the wrong shape"),
        (f"{SECOND}.scales", np.ones(12), "scales must be a multiple of 8"),
        (f"{SECOND}.offsets", np.full(16, np.nan), "offsets holds a value out of range"),
        (f"{STRIDED}.window", 2, "window does not suit"),
        (f"{SUM}.addend", "layer 0", "addend names a map of another size"),
        (f"{SUM}.input", "image", "input must be a hidden map"),
        (f"{DEPTH}.input", "points", "input names a head"),
        (f"{DEPTH}.stride", 2, "window does not suit"),
        (f"{POINTS}.output", "heat", "have no head with two channels for each point"),
        (f"{POINTS}.is_head", 0, "have no head with two channels for each point"),
        (f"{NETWORK}.operations.17.pool.input", "image", r"operations\.17\.pool': upgrade"),
        (f"{NETWORK}.operations.99.sum.input", "image", r"operations\.99\.sum\.input': upgrade"),
        (f"{NETWORK}.slack", -1.0, "slack holds a value out of range"),
        (f"{NETWORK}.refinements.0.points", np.arange(1, 14), "points holds a value out of range"),
        (f"{NETWORK}.attribute_count", 5, "attribute_count holds a value out of range"),
        (f"{NETWORK}.attribute_count", 3, "attributes are not as many as the network gives"),
        ("attributes.1.name", "right_hand", "name is that of an earlier attribute"),
        ("attributes.1.name", "a\0b", "name holds a control character"),
        ("attributes.1.name", "", "name must have from 1 to 256"),
        ("attributes.1.name", "a" * 257, "name must have from 1 to 256"),
        ("attributes.1.is_chance", 2, "is_chance holds a value out of range"),
        ("attributes.1.weights", np.zeros((2, 72), np.int8), "weights has the wrong shape"),
        ("attributes.1.shape_weights", np.zeros((2, 6)), "shape_weights has the wrong shape"),
        ("judge.pointwise.unit_weights", np.zeros((8, 17)), "unit_weights has the wrong shape"),
    ],
    ids=lambda value: value[:50] if isinstance(value, str) else "",
)
def test_a_tensor_that_does_not_suit_the_others_is_named(name, value, cause):
    with pytest.raises(FormatError, match=cause):
        load_changed("network_3", {name: value})


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("slack", np.inf, "holds a value out of range"),
        ("slack", None, "is missing"),
        ("patches.precisions", np.ones((12, 3)), "has the wrong shape"),
        ("patches.points", np.arange(1, 14), "holds a value out of range"),
    ],
)
def test_a_bad_refinement_step_is_named(field, value, cause):
    (name,) = (one for one in contents_of("cascade_3").group() if f"refinement.{field}" in one)
    with pytest.raises(FormatError, match=f"{name} {cause}"):
        load_changed("cascade_3", {name: value})


def test_depth_needs_a_channel_for_each_point():
    swapped = {f"{DEPTH}.output": "attributes", f"{ATTRIBUTES}.output": "depth"}
    with pytest.raises(FormatError, match="a depth that does not suit the heat maps"):
        load_changed("network_3", swapped)


def test_attributes_need_a_judge_that_reads_descriptors():
    judge = contents_of("network_2").group("judge")
    with pytest.raises(FormatError, match="attributes need a judge with experts"):
        load_changed("network_3", {"judge": judge}, without=("judge", "presence"))


@pytest.mark.parametrize("name", ["network_3", "cascade_3"])
def test_a_network_is_its_models_first_step(name):
    second = contents_of("network_3").group("steps.0")
    with pytest.raises(FormatError, match="a network that is not the first step"):
        load_changed(name, {"steps.1": Exact(second)}, without=("steps.1.",))


def test_the_judge_of_a_search_that_skips_the_network_has_no_weights_for_its_cues():
    judge = contents_of("staged_3").group("judge")
    with pytest.raises(FormatError, match=r"tracking\.judge.*unit_weights"):
        load_changed("staged_3", {"tracking.judge": Exact(judge)}, without=("tracking.judge",))


def test_a_layer_of_version_2_cannot_join_a_later_one(monkeypatch):
    old = contents_of("network_2")
    tensors = safetensors.numpy.load(old.file) | {f"{NETWORK}.layers.6.joins": np.int32(9)}
    monkeypatch.setattr(_core, "FORMAT_VERSION", 2)
    spoilt = encode(Exact(tensors), old.kind, old.about)
    with pytest.raises(FormatError, match="joins one that does not come before it"):
        pdmcore.load(spoilt)
