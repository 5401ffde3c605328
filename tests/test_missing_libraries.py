"""Platforms with no JAX or Numba, and the small install. tests/packaging has the real ones."""

import sys

import numpy as np
import pytest

import pdmcore
from pdmcore._base.jit import compiled
from pdmcore.autolabel import kernels
from pdmcore.cli import main
from pdmcore.errors import DependencyError
from pdmcore.shape import residuals


@pytest.fixture
def _no_jax(monkeypatch):
    monkeypatch.setitem(sys.modules, "jax", None)


@pytest.mark.usefixtures("_no_jax")
def test_without_jax_training_a_network_says_why_it_cannot(hands):
    with pytest.raises(DependencyError, match=r"needs JAX.*Intel Macs or Windows on Arm"):
        pdmcore.Network.train(hands)


@pytest.mark.usefixtures("_no_jax")
def test_without_jax_a_doubtful_cascade_is_kept_with_the_reason(hands, monkeypatch):
    monkeypatch.setattr("pdmcore.training.choice._LEAST_ASTRAY_SHARE", 0)
    model = pdmcore.train(hands.subset(range(6)), quality="fast")
    assert model.kind == "cascade"
    assert "It was kept, because training a Network needs JAX" in model.training["choice"]


def test_without_numba_a_kernel_gives_the_same_as_plain_python(monkeypatch):
    pytest.importorskip("numba")
    rng = np.random.default_rng(0)
    pixels = rng.integers(256, size=300, dtype=np.uint8)
    shapes = rng.normal(size=(3, 4, 2)), rng.normal(size=(3, 2)), rng.normal(size=(2, 8))

    def results():
        return (
            kernels.skin_probability(pixels, False, np.array([150.0, 110]), np.eye(2) / 900),
            *residuals.errors_by_count(*shapes, np.ones((3, 4))),
        )

    expected = results()
    monkeypatch.setitem(sys.modules, "numba", None)
    for module, name in (
        (kernels, "chrominance"),
        (kernels, "skin_probability"),
        (residuals, "_peel"),
    ):
        function = getattr(module, name).py_func
        assert compiled(function) is function
        monkeypatch.setattr(module, name, function)
    for plain, fast in zip(results(), expected, strict=True):
        np.testing.assert_allclose(plain, fast, rtol=1e-3, atol=1e-5)


def test_a_command_names_a_library_that_is_not_installed(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pdmcore.cli.modes", None)
    assert main(["modes", "photos"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "pdmcore.cli.modes" in line
    assert line.endswith("pip install .")
