"""Fixtures that the tests and the benchmarks share."""

import os
from pathlib import Path

import pytest

import pdmcore
from pdmcore import timing
from pdmcore.fitters import FITTERS
from support import models

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def real_data():
    """The folder of real images and labels. Without it a test skips, unless it is required."""
    folder = Path(os.environ.get("PDMCORE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("PDMCORE_REQUIRE_DATA") else pytest.skip
        stop(f"no real data at {folder}: set PDMCORE_DATA")
    return folder


@pytest.fixture(scope="session")
def hands():
    """The rendered hands that the stored Cascade, ASM and AAM were trained on."""
    return models.training_hands()


@pytest.fixture(scope="session")
def unseen_hands():
    return pdmcore.synthetic.hands(12, seed=1000)


@pytest.fixture(scope="session")
def rendered_hand():
    return pdmcore.synthetic.hand(2000)


@pytest.fixture(scope="session")
def cascade():
    return models.load("cascade")


@pytest.fixture(scope="session")
def asm():
    return models.load("asm")


@pytest.fixture(scope="session")
def aam():
    return models.load("aam")


@pytest.fixture(scope="session")
def network():
    """Unlike the other three, it has also seen fingers fold."""
    return models.load("network")


@pytest.fixture(params=FITTERS)
def model(request):
    """The stored model of each fitter in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def coarseness(model):
    """What a limit on `model`'s error is multiplied by. A Network is less exact than the others."""
    return 2.5 if model.kind == "network" else 1


@pytest.fixture(params=timing.instruction_sets())
def instruction_set(request):
    """Runs a test on each instruction set that this processor has."""
    before = timing.instruction_set()
    timing.use_instruction_set(request.param)
    yield request.param
    timing.use_instruction_set(before)
