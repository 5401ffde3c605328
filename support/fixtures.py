"""Fixtures that the tests and the benchmarks share."""

import os
from pathlib import Path

import pytest
from filelock import FileLock

import pdmcore
from pdmcore import timing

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
    """Rendered hands to train on."""
    return pdmcore.synthetic.hands(40, seed=0)


@pytest.fixture(scope="session")
def unseen_hands():
    return pdmcore.synthetic.hands(12, seed=1000)


@pytest.fixture(scope="session")
def rendered_hand():
    return pdmcore.synthetic.hand(2000)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """Gives `train()`'s model under a name. Parallel workers train each model only once.

    PDMCORE_TEST_MODELS names a folder that keeps the models from run to run.
    """
    shared = tmp_path_factory.getbasetemp()
    folder = shared.parent if os.environ.get("PYTEST_XDIST_WORKER") else shared
    folder = Path(os.environ.get("PDMCORE_TEST_MODELS", folder))

    def model(name, train):
        path = folder / f"{name}.pdm"
        with FileLock(folder / f"{name}.lock"):
            if not path.exists():
                train().save(path)
        return pdmcore.load(path)

    return model


@pytest.fixture(scope="session")
def cascade(trained, hands):
    return trained("cascade", lambda: pdmcore.Cascade.train(hands))


@pytest.fixture(scope="session")
def asm(trained, hands):
    return trained("asm", lambda: pdmcore.ASM.train(hands))


@pytest.fixture(scope="session")
def aam(trained, hands):
    return trained("aam", lambda: pdmcore.AAM.train(hands))


@pytest.fixture(scope="session")
def network(trained):
    """The smallest Network, trained on hands whose fingers fold."""
    return trained(
        "network",
        lambda: pdmcore.Network.train(pdmcore.synthetic.hands(40, fold=1), quality="fast"),
    )


@pytest.fixture(params=["cascade", "asm", "aam"])
def model(request):
    """Each of the three linear fitters in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=timing.instruction_sets())
def instruction_set(request):
    """Runs a test on each instruction set that this processor has."""
    before = timing.instruction_set()
    timing.use_instruction_set(request.param)
    yield request.param
    timing.use_instruction_set(before)
