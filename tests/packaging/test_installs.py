"""Installs in clean environments outside the checkout. These need the package index."""

import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from pdmcore import ready, synthetic
from pdmcore.timing import instruction_sets
from pdmcore.video import read_frames
from support import models
from support.manual import examples_of
from support.programs import ROOT, run
from support.scenes import mean_distance

# Nothing of the checkout's own environment may help.
CLEAN = {
    name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
}


PYTHONS = {"oldest": sys.executable, "newest": ROOT / "build/python-newest/bin/python"}

FIT_AND_TRACK = """
import sys, numpy, pdmcore
model, image = pdmcore.load(sys.argv[1]), numpy.load(sys.argv[2])
tracker = pdmcore.Tracker(model)
points = pdmcore.smooth([tracker.update(image)[0].points for _ in range(3)])[-1]
fit = model.fit(image, model.find(image)[0].box)
face = pdmcore.load("ready:face")
pdmcore.ready.head_pose(face.shape_model.mean), pdmcore.load("ready:hand").find(image)
print([points.tolist(), fit.points.tolist()])
"""


def new_environment(folder, python=sys.executable):
    run(python, "-m", "venv", folder / "venv")
    return folder / "venv" / "bin"


def install(folder, requirement, python=sys.executable):
    programs = new_environment(folder, python)
    run(programs / "pip", "install", "--quiet", "--no-compile", requirement, env=CLEAN)
    return programs


def install_as_the_manual_says(programs, words):
    """Runs, in the clone, the one command of docs/guides/install.md that has these words."""
    (command,) = [one for one in examples_of(ROOT / "docs/guides/install.md", "sh") if words in one]
    path = f"{programs}{os.pathsep}{CLEAN['PATH']}"
    run("bash", "-c", command, cwd=ROOT, env=CLEAN | {"PATH": path})


def check_demo(programs, folder):
    figures = json.loads(run(programs / "pdmcore", "demo", "--json", cwd=folder, env=CLEAN))
    assert figures["frames_held"] == figures["frames"]
    assert figures["error_pixels"] < 1.05  # the limit of tests/cli/test_demo.py


def check_ready_models(programs, folder):
    assert "ready:face" in ready.names()
    for name in ready.names():
        facts = json.loads(run(programs / "pdmcore", "info", name, "--json", cwd=folder, env=CLEAN))
        assert facts["file_bytes"] == ready.file_of(name).stat().st_size
    pose = (
        "import pdmcore as p; print(p.ready.head_pose(p.load('ready:face').shape_model.mean).yaw)"
    )
    assert abs(float(run(programs / "python", "-c", pose, cwd=folder, env=CLEAN))) < 5


def check_without_jax_and_numba(programs, folder):
    run(programs / "pip", "uninstall", "--yes", "jax", "jaxlib", "optax", "numba", "llvmlite")
    here = {"cwd": folder, "env": CLEAN}
    synthetic.hands(6, size=(240, 180)).save(folder / "photos")
    labelled = run(programs / "pdmcore", "label", "hand", "photos", "-o", "set", "--json", **here)
    assert len(json.loads(labelled)["labelled"]) >= 5
    training = (programs / "pdmcore", "train", "photos", "-o", "few.pdm", "--json")
    assert json.loads(run(*training, "--max-error", "9", **here))["method"] == "cascade"
    refused = subprocess.run([*training, "--method", "network"], capture_output=True, **here)
    (line,) = refused.stderr.decode().splitlines()
    assert (refused.returncode, "needs JAX" in line) == (1, True)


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

    check_without_jax_and_numba(programs, tmp_path)


def test_a_small_install_fits_and_tracks_and_can_grow_to_export(tmp_path, rendered_hand):
    programs = new_environment(tmp_path)
    install_as_the_manual_says(programs, "--no-deps")
    files = [path for path in programs.parent.rglob("*") if not path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < 100e6
    np.save(tmp_path / "hand.npy", rendered_hand.image)
    words = (programs / "python", "-c", FIT_AND_TRACK, models.FOLDER / "cascade.pdm", "hand.npy")
    for points in json.loads(run(*words, cwd=tmp_path, env=CLEAN)):
        assert mean_distance(points, rendered_hand.points) < 2

    install_as_the_manual_says(programs, "make web")
    run(programs / "pdmcore", "export", "-o", "site", cwd=tmp_path, env=CLEAN)
    assert (tmp_path / "site/pdmcore/core.wasm").read_bytes().startswith(b"\0asm")


@pytest.mark.parametrize("python", PYTHONS)
def test_an_install_from_git_trains_and_tracks_on_the_vector_kernels(tmp_path, real_data, python):
    """git gives what is committed, so this does not see the working tree."""
    programs = install(tmp_path, f"git+{ROOT.as_uri()}", PYTHONS[python])
    here = {"cwd": tmp_path, "env": CLEAN}
    kernels = "import pdmcore.timing as timing; print(timing.instruction_set())"
    assert (
        run(programs / "python", "-c", kernels, **here).strip()
        == instruction_sets()[-1]
        != "scalar"
    )

    words = ("train", real_data / "wings", "-o", "wing.pdm", "--json")
    assert json.loads(run(programs / "pdmcore", *words, **here))["held_out_error"] < 3

    clip = real_data / "clips" / "face_blinks.mp4"
    words = ("track", "ready:face", clip, "-o", "points.jsonl", "--overlay", "seen.mp4")
    run(programs / "pdmcore", *words, **here)
    frames, seen = (sum(1 for _ in read_frames(path)) for path in (clip, tmp_path / "seen.mp4"))
    assert len((tmp_path / "points.jsonl").read_text().splitlines()) == seen == frames
