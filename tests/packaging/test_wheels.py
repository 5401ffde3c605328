"""Every dependency has a wheel on each system and Python that the manual claims."""

import re
import sys
import tomllib

import pytest

from support.programs import ROOT, run

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PYTHONS = re.findall(r"Python :: (3\.\d+)", " ".join(PROJECT["project"]["classifiers"]))
# For each system: whether it has JAX, and the Pythons on which it has Numba.
SYSTEMS = {
    "x86_64-manylinux_2_28": (True, PYTHONS),
    "aarch64-manylinux_2_28": (True, PYTHONS),
    "aarch64-apple-darwin": (True, PYTHONS),
    "x86_64-pc-windows-msvc": (True, PYTHONS),
    "x86_64-apple-darwin": (False, ["3.11", "3.12", "3.13"]),
    "aarch64-pc-windows-msvc": (False, ["3.12", "3.13", "3.14"]),
}


def resolved(requirements, *options):
    words = (
        sys.executable,
        "-m",
        "uv",
        "pip",
        "compile",
        "--quiet",
        "--no-annotate",
        "--no-header",
    )
    return run(*words, *options, "-", input=requirements.encode())


@pytest.fixture(scope="module")
def newest_versions():
    """The version for each system and Python. Like pip, this takes one that has no wheel too."""
    requirements = "\n".join(PROJECT["project"]["dependencies"])
    return resolved(requirements, "--universal", "--python-version", PYTHONS[0])


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_the_versions_that_pip_would_take_have_wheels(newest_versions, system, python, monkeypatch):
    if (system, python) == ("aarch64-pc-windows-msvc", "3.11"):
        pytest.skip("Windows on Arm is claimed from Python 3.12")
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "15.0")
    target = ("--python-platform", system, "--python-version", python)
    pins = resolved(newest_versions, *target, "--offline", "--no-deps", "--only-binary", ":all:")
    names = {pin.partition("==")[0] for pin in pins.splitlines()}
    has_jax, with_numba = SYSTEMS[system]
    assert ("jax" in names, "numba" in names) == (has_jax, python in with_numba)


def test_the_wheels_are_built_for_every_python_that_is_claimed():
    minors = ",".join(python.removeprefix("3.") for python in PYTHONS)
    assert PROJECT["tool"]["cibuildwheel"]["build"] == f"cp3{{{minors}}}-*"
    assert PROJECT["project"]["requires-python"] == f">={PYTHONS[0]}"
