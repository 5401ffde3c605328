"""Each kernel on each instruction set. A case's answer is checked before it is timed."""

from itertools import cycle

import cv2
import numpy as np
import pytest

from pdmcore._core import kernels
from support.kernel_cases import CASES


@pytest.mark.parametrize("name", CASES)
@pytest.mark.usefixtures("instruction_set")
def test_kernel(benchmark, name):
    """A kernel of the core"""
    case = CASES[name](np.random.default_rng(0))
    case.call()
    np.testing.assert_allclose(case.result(), case.expected, atol=case.tolerance, rtol=0)
    benchmark(case.call)


@pytest.mark.parametrize("work", ["reduce", "only read"])
def test_pixels_from_main_memory(benchmark, work):
    """256×256 pixels from main memory

    A fit is the first to touch its picture, so the time to read that is `reduce`'s limit.
    """
    # Written, so that each has memory of its own; and zero, so that no reader can stop early.
    regions = cycle([np.full((345, 361, 3), 0, np.uint8)[40:296, 40:296] for _ in range(600)])
    out = np.ones((129, 128), np.uint16)
    calls = {
        "reduce": lambda: kernels.reduce(next(regions), 2, 1, (0, 1, 1, 2), out) or out[1, 0],
        "only read": lambda: cv2.hasNonZero(next(regions).reshape(256, -1)),
    }
    assert not benchmark(calls[work])
