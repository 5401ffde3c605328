"""Installs in clean environments outside the checkout. These need the package index."""

import json
import os
import sys
import zipfile

import pytest

from pdmcore import ready
from support.programs import ROOT, run

# Nothing of the checkout's own environment may help.
CLEAN = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
}


def install(folder, requirement):
    run(sys.executable, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "--quiet", "--no-compile", requirement, env=CLEAN)
    return folder / "venv" / "bin"


def check_demo(programs, folder):
    figures = json.loads(run(programs / "pdmcore", "demo", "--json", cwd=folder, env=CLEAN))
    assert figures["frames_held"] == figures["frames"]
    assert figures["error_pixels"] < 1


def check_ready_models(programs, folder):
    assert "ready:face" in ready.names()
    for name in ready.names():
        facts = json.loads(run(programs / "pdmcore", "info", name, "--json", cwd=folder, env=CLEAN))
        assert facts["file_bytes"] == ready.file_of(name).stat().st_size
    pose = (
        "import pdmcore as p; print(p.ready.head_pose(p.load('ready:face').shape_model.mean).yaw)"
    )
    assert abs(float(run(programs / "python", "-c", pose, cwd=folder, env=CLEAN))) < 5


def test_a_wheel_built_from_the_sdist_runs_the_demo_and_writes_pages(tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, env=CLEAN)
    (wheel,) = tmp_path.glob("*.whl")
    programs = install(tmp_path, wheel)
    check_demo(programs, tmp_path)
    check_ready_models(programs, tmp_path)
    run(
        programs / "pdmcore",
        "info",
        "demo-output/hand.pdm",
        "-o",
        "page.html",
        cwd=tmp_path,
        env=CLEAN,
    )
    assert "<svg" in (tmp_path / "page.html").read_text()

    run(
        programs / "pdmcore",
        "export",
        "demo-output/hand.pdm",
        "-o",
        "site",
        cwd=tmp_path,
        env=CLEAN,
    )
    assert (tmp_path / "site/pdmcore/core.wasm").read_bytes().startswith(b"\0asm")

    # Every page's files are in the wheel, not only those that the commands above have used.
    tracked = run("git", "ls-files", "pdmcore", cwd=ROOT / "src").splitlines()
    assert tracked
    with zipfile.ZipFile(wheel) as archive:
        assert set(tracked) - set(archive.namelist()) == set()


@pytest.mark.skipif(
    not os.environ.get("PDMCORE_TEST_GIT"), reason="set PDMCORE_TEST_GIT to install from git too"
)
def test_an_install_from_git_runs_the_demo(tmp_path):
    programs = install(tmp_path, f"git+{ROOT.as_uri()}")
    check_demo(programs, tmp_path)
    check_ready_models(programs, tmp_path)
