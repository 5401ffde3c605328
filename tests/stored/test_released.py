"""Models of a released format must go on giving what the release that wrote them gave."""

import re

import numpy as np
import pytest
import safetensors.numpy

from pdmcore.timing import instruction_sets
from tests.stored import record, record_2

# The most that the median case, nine cases in ten, and every case may differ from the record.
# The record is from AVX2. The released build's other instruction sets differ from it by nearly
# this much: they round floats differently, and now and then that lets another start win.
# Points and uncertainties are shares of the object's size.
ALLOWED = {
    "points": (0.001, 0.003, 0.025),
    "confidence": (0.0005, 0.01, 0.2),
    "uncertainty": (0.0025, 0.008, 0.045),
}
# With version 2's models, the released build's kernels without a fused multiply-add differ more.
ALLOWED_UNFUSED = {
    "points": (0.002, 0.012, 0.06),
    "confidence": (0.003, 0.02, 0.3),
    "uncertainty": (0.004, 0.015, 0.08),
}
UNFUSED = ("scalar", "portable")


def on_every_instruction_set(slow):
    sets = [
        pytest.param(name, marks=pytest.mark.slow if name in slow else ())
        for name in instruction_sets()
    ]
    return pytest.mark.parametrize("instruction_set", sets, indirect=True)


def assert_as_recorded(now, file, name, limits):
    with np.load(record.STORED / file) as stored:
        recorded = {key: stored[key] for key in stored if key.startswith(f"{name}/")}
    assert {key: len(now[key]) for key in now} == {key: len(recorded[key]) for key in recorded}
    for field, allowed in limits.items():
        keys = [key for key in now if key.endswith(field) and len(now[key])]
        gaps = [np.abs(now[key] - recorded[key]).max() for key in keys]
        np.testing.assert_array_less(np.quantile(gaps, [0.5, 0.9, 1]), allowed, err_msg=field)


@pytest.mark.parametrize("name", record.MODELS)
@on_every_instruction_set(slow=["scalar"])
@pytest.mark.usefixtures("instruction_set")
def test_a_model_of_version_1_gives_its_recorded_fits_and_finds(name):
    assert_as_recorded(record.record_of(name), "version_1.npz", name, ALLOWED)


@pytest.mark.parametrize("path", record_2.MODELS, ids=lambda path: path.stem)
@on_every_instruction_set(slow=set(instruction_sets()) - {"avx2"})
def test_a_model_of_version_2_gives_its_recorded_fits_and_finds(path, instruction_set):
    limits = ALLOWED_UNFUSED if instruction_set in UNFUSED else ALLOWED
    assert_as_recorded(record_2.record_of(path), "version_2.npz", path.stem, limits)


def test_the_models_of_version_2_hold_every_kind_of_part():
    assert all(b'"version":"2"' in path.read_bytes() for path in record_2.MODELS)
    names = {name for path in record_2.MODELS for name in safetensors.numpy.load_file(path)}
    steps = ("regression.features.descriptors", "regression.features.texture", "asm.profiles")
    steps += ("asm.patches", "appearance", "gauss_newton", "network.fill", "network.close_up")
    kinds = [rf"steps\.\d+\.{step}" for step in (*steps, "prior")]
    kinds += [f"judge.{kind}" for kind in ("linear", "pointwise", "network")]
    kinds += [f"detector.{kind}" for kind in ("template", "network", "whole_image")]
    kinds += ["presence", "places", "appearance"]
    assert [kind for kind in kinds if not any(re.match(kind, name) for name in names)] == []


def test_the_models_of_version_3_hold_every_part_that_it_added():
    """The core's own tests and the fuzzer begin from these files."""
    paths = list(record.STORED.glob("*_3.pdm"))
    assert all(b'"version":"3"' in path.read_bytes() for path in paths)
    tensors = [one for path in paths for one in safetensors.numpy.load_file(path).items()]
    kinds = (".convolution.", ".sum.", ".refinements.", ".refinement.", "attributes.1.")
    kinds += ("tracking.judge.", "tracking.presence.")
    assert [kind for kind in kinds if not any(kind in name for name, _ in tensors)] == []
    outputs = {values.tobytes() for name, values in tensors if name.endswith(".output")}
    assert outputs >= {b"points", b"depth", b"attributes"}
