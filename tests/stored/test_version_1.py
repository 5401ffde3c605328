"""Models of format version 1 must go on giving what the release that wrote them gave."""

import numpy as np
import pytest

from pdmcore.timing import instruction_sets
from tests.stored.record import MODELS, STORED, record_of

# The most that the median case, nine cases in ten, and every case may differ from the record.
# The record is from AVX2. The released build's other instruction sets differ from it by nearly
# this much: they round floats differently, and now and then that lets another start win.
# Points and uncertainties are shares of the object's size.
ALLOWED = {
    "points": (0.001, 0.003, 0.025),
    "confidence": (0.0005, 0.01, 0.2),
    "uncertainty": (0.0025, 0.008, 0.045),
}
INSTRUCTION_SETS = [
    pytest.param(name, marks=pytest.mark.slow if name == "scalar" else ())
    for name in instruction_sets()
]


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("instruction_set", INSTRUCTION_SETS, indirect=True)
@pytest.mark.usefixtures("instruction_set")
def test_a_released_model_gives_its_recorded_fits_and_finds(name):
    now = record_of(name)
    with np.load(STORED / "version_1.npz") as file:
        recorded = {key: file[key] for key in file if key.startswith(f"{name}/")}
    assert {key: len(now[key]) for key in now} == {key: len(recorded[key]) for key in recorded}
    for field, allowed in ALLOWED.items():
        gaps = [np.abs(now[key] - recorded[key]).max() for key in now if key.endswith(field)]
        np.testing.assert_array_less(np.quantile(gaps, [0.5, 0.9, 1]), allowed, err_msg=field)
