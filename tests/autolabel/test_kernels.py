import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pdmcore import autolabel, synthetic
from pdmcore.autolabel import kernels
from pdmcore.autolabel.curves import resample
from support.reference import autolabel as reference

PIXELS = np.r_[0, 0, 0, np.random.default_rng(0).integers(256, size=3 * 5000)].astype(np.uint8)


@pytest.mark.parametrize("space", ["ycbcr", "ratios"])
def test_colour_kernels_match_their_twins(space):
    model = autolabel.SkinModel.train([PIXELS[:600].reshape(10, 20, 3) // 4 + 90], space=space)
    arguments = PIXELS, space == "ratios", np.array(model.mean), np.linalg.inv(model.covariance)
    expected = reference.skin_probability(*arguments)
    assert expected.max() > 0.9
    assert np.allclose(kernels.skin_probability(*arguments), expected, atol=1e-4)
    assert np.allclose(kernels.chrominance(*arguments[:2]), reference.chrominance(*arguments[:2]))


def test_k_curvature_matches_its_twin():
    outline = resample(synthetic.hand().points, 900)
    expected = reference.k_curvature(outline, 25)
    assert np.allclose(kernels.k_curvature(outline, 25), expected, atol=1e-3)
    assert expected.min() < -0.9 < 0.9 < expected.max()


def test_line_scores_match_their_twin_and_favour_the_furrow():
    scores = kernels.line_scores(*reference.furrowed_scene())
    assert np.allclose(scores, reference.line_scores(*reference.furrowed_scene()), atol=1e-3)
    assert scores.argmax() == 0


@pytest.mark.parametrize("user_cache", [True, False])
def test_kernels_run_from_an_install_that_cannot_be_written_to(tmp_path, user_cache):
    # A file in a folder's place stops every user, root included, from writing there.
    shutil.copy(kernels.__file__, tmp_path / "installed.py")
    (tmp_path / "__pycache__").touch()
    home = tmp_path / ("home" if user_cache else "__pycache__")
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    script = "import installed, numpy; print(installed.chrominance(numpy.ones(3, 'u1'), True)[0])"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert b"0.333" in printed
    assert any(Path(tmp_path).rglob("*.nbc")) == user_cache
