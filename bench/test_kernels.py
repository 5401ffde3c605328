"""Each kernel on each instruction set. A case's answer is checked before it is timed."""

import numpy as np
import pytest

from tests.conftest import instruction_set  # noqa: F401
from tests.kernel_cases import CASES


@pytest.mark.parametrize("name", CASES)
@pytest.mark.usefixtures("instruction_set")
def test_kernel(benchmark, name):
    case = CASES[name](np.random.default_rng(0))
    case.call()
    np.testing.assert_allclose(case.result(), case.expected, atol=case.tolerance, rtol=0)
    benchmark.group = name
    benchmark(case.call)
