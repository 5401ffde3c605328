import os
import subprocess
import sys

import numpy as np
import pytest

import pdmcore
from pdmcore import timing
from support.kernel_cases import CASES, INTEGER_CASES


@pytest.mark.parametrize("name", CASES)
def test_a_kernel_agrees_with_its_numpy_twin(name, instruction_set):
    case = CASES[name](np.random.default_rng(0))
    case.call()
    np.testing.assert_allclose(case.result(), case.expected, atol=case.tolerance, rtol=0)


@pytest.mark.parametrize("name", INTEGER_CASES)
def test_an_integer_kernel_gives_the_same_bits_on_every_instruction_set(name, instruction_set):
    results = []
    for table in (instruction_set, "scalar"):
        timing.use_instruction_set(table)
        case = CASES[name](np.random.default_rng(1))
        case.call()
        results.append(case.result())
    np.testing.assert_array_equal(*results)


def test_a_whole_fit_is_the_same_on_every_instruction_set(model, rendered_hand, instruction_set):
    points = model.fit(rendered_hand.image, rendered_hand.box).points
    timing.use_instruction_set("scalar")
    gap = abs(points - model.fit(rendered_hand.image, rendered_hand.box).points).mean()
    # A Network's later looks can magnify a difference in rounding to 0.2 pixels.
    assert gap < (0.5 if model.kind == "network" else 0.1)


def test_the_environment_can_force_an_instruction_set():
    program = "import pdmcore.timing as t; print(t.instruction_set())"
    shown = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PDMCORE_ISA": "portable"}
    )
    assert shown.split() == [b"portable"]


def test_an_unknown_instruction_set_is_refused_with_the_choices():
    with pytest.raises(pdmcore.Error, match="choose from scalar portable"):
        timing.use_instruction_set("mmx")
