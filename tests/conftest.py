"""For tests that train: their seed, their models, and the margins of their figures.

Another processor trains another model, much as another seed does. So a figure of a new model is
checked through `margin`, and `make margins` shows how far each limit lies from what the seeds give.
"""

import os
import statistics
from collections import defaultdict
from pathlib import Path

import pytest
from filelock import FileLock

import pdmcore
from support import arena

# A limit must lie this many standard deviations beyond the mean over the seeds.
LEAST_ROOM = 4


def pytest_addoption(parser):
    parser.addoption(
        "--seeds", type=int, help="run only the tests that train, with so many seeds each"
    )


def pytest_configure(config):
    if config.getoption("seeds"):
        config.pluginmanager.register(Survey())


class Survey:
    """Repeats the tests that train, and reports each figure's spread beside its limit."""

    def __init__(self):
        self.values = defaultdict(list)
        self.rows = []

    def pytest_generate_tests(self, metafunc):
        if "training_seed" in metafunc.fixturenames:
            seeds = range(metafunc.config.getoption("seeds"))
            metafunc.parametrize("training_seed", seeds, scope="session")

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if "training_seed" in item.fixturenames]

    def pytest_runtest_logreport(self, report):
        if report.when == "call":
            for name, (value, side, limit) in report.user_properties:
                self.values[report.location[0], name, side, limit].append(value)

    def pytest_sessionfinish(self, session):
        for (file, name, side, limit), values in sorted(self.values.items()):
            gap = (limit - statistics.mean(values)) * (1 if side == "below" else -1)
            room = gap / (statistics.stdev(values) or 1e-9) if len(values) > 1 else 0
            if room < LEAST_ROOM:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
            self.rows.append(
                f"{'NARROW' if room < LEAST_ROOM else 'ok':6} {Path(file).stem}, {name}: "
                f"{min(values):.3g} to {max(values):.3g}, {side} {limit:g} "
                f"by {min(room, 99):.1f} deviations"
            )

    def pytest_terminal_summary(self, terminalreporter):
        for row in self.rows:
            terminalreporter.line(row)


@pytest.fixture(scope="session")
def training_seed():
    return 0


@pytest.fixture
def margin(request, training_seed, record_property):
    """`margin(name, value, below=)` or `above=` asserts that a new model's figure is in bounds."""

    def check(name, value, **bounds):
        for side, limit in bounds.items():
            record_property(name, (float(value), side, limit))
            holds = {"below": value < limit, "above": value > limit}[side]
            # A survey goes on to the test's other figures, and judges them all at its end.
            assert holds or request.config.getoption("seeds"), (
                f"{name} is {value:.4g}, not {side} {limit}"
            )

    return check


@pytest.fixture(scope="session")
def trained(tmp_path_factory, training_seed):
    """`trained(name, train, data, **options)` is a new model that several tests share.

    Parallel workers train it only once. PDMCORE_TEST_MODELS names a folder that keeps such models
    from run to run.
    """
    own = tmp_path_factory.getbasetemp()
    folder = own.parent if os.environ.get("PYTEST_XDIST_WORKER") else own
    folder = Path(os.environ.get("PDMCORE_TEST_MODELS", folder))

    def model(name, train, data, **options):
        path = folder / f"{name}-{training_seed}.pdm"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                train(data, seed=training_seed, **options).save(path)
        return pdmcore.load(path)

    return model


@pytest.fixture(scope="session")
def beetle_model(trained):
    return trained("beetles", pdmcore.Cascade.train, arena.labelled(), quality="fast")
