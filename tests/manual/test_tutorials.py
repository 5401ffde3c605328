"""Follows each tutorial as it is written, with no file but those that it makes."""

import os
import re

import numpy as np
from numpy.testing import assert_allclose

import pdmcore
from pdmcore import synthetic
from support.manual import steps_of
from support.programs import ROOT
from tests.manual.running import run_line


def follow(name, folder):
    """Saves the tutorial's files and runs its commands. Gives all that those print."""
    environment = os.environ | {"BROWSER": "true", "PYTHONUNBUFFERED": "1"}
    printed = ""
    for file, text in steps_of(ROOT / "docs" / "tutorials" / name):
        if file:
            (folder / file).write_text(text)
        else:
            for command in text.splitlines():
                printed += run_line(command, cwd=folder, env=environment)
    return printed


def index_tips(frames, **options):
    scenes = synthetic.clip(frames, **options)
    return np.array([scene.points[synthetic.TIPS[1]] for scene in scenes])


def test_an_app_on_the_ready_models(tmp_path):
    printed = follow("ready-models.md", tmp_path)
    assert printed.count("A face") == 1
    tip = re.search(r"ended at \[\s*(\d+)\.\s+(\d+)\.\]", printed).groups()
    # The model's tip lies inside the finger, and the renderer's on its outline.
    assert_allclose(np.array(tip, float), index_tips(150)[-1], atol=20)


def test_your_own_object(tmp_path):
    assert "300 of 300" in follow("own-object.md", tmp_path)
    chosen = [*synthetic.TIPS, *synthetic.VALLEYS]
    truth = [scene.points[chosen] for scene in synthetic.clip(300, seed=3)]
    tracks = pdmcore.Tracks.load(tmp_path / "tracks.csv")
    assert np.linalg.norm(tracks.points[:, 0] - truth, axis=-1).mean() < 2


def test_embedding_in_c(tmp_path):
    for name in ("CMakeLists.txt", "cpp", "src"):
        (tmp_path / name).symlink_to(ROOT / name)
    printed = follow("embed-in-c.md", tmp_path)
    rows = np.array(re.findall(r"^frame (\d+): (\d+), (\d+)$", printed, re.MULTILINE), int)
    assert len(rows) > 0  # How many frames meet their deadline depends on the machine.
    truth = index_tips(90, size=(640, 480))[rows[:, 0]]
    assert np.median(np.linalg.norm(rows[:, 1:] - truth, axis=1)) < 25
