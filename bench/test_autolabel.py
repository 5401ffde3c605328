"""The time to label a photo, and each Numba kernel beside its NumPy twin."""

import numpy as np
import pytest

from bench.material import KINDS, photos
from pdmcore import autolabel, synthetic
from pdmcore._base.opencv import cv2
from pdmcore.autolabel import kernels
from pdmcore.autolabel.curves import resample
from support.autolabel_errors import attempt
from support.reference import autolabel as reference

SCENE = synthetic.hand(size=(800, 600))
SKIN = autolabel.HAND_SKIN
ARGUMENTS = {
    "chrominance": (SCENE.image.ravel(), False),
    "skin_probability": (
        SCENE.image.ravel(),
        False,
        np.array(SKIN.mean, float),
        np.linalg.inv(SKIN.covariance),
    ),
    "k_curvature": (resample(SCENE.points, 1500), 31),
    "line_scores": reference.furrowed_scene(),
}


@pytest.mark.parametrize("module", [kernels, reference], ids=["numba", "numpy"])
@pytest.mark.parametrize("name", ARGUMENTS)
def test_kernel(benchmark, name, module):
    """A kernel of the labellers"""
    expected = getattr(kernels, name)(*ARGUMENTS[name])
    assert np.allclose(benchmark(getattr(module, name), *ARGUMENTS[name]), expected, atol=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_label(benchmark, kind):
    """Labelling a photograph automatically"""
    labeller, count = {"hand": (autolabel.hand, 79), "face": (autolabel.face_contour, 44)}[kind]
    image = next(one for one, _ in photos(kind) if one.ndim == 3 and np.ptp(one, axis=2).any())
    labeller(image)
    assert len(benchmark(labeller, image).points) == count


@pytest.mark.parametrize("labeller", [autolabel.hand, autolabel.face_contour])
@pytest.mark.parametrize("size", [(800, 600), (4000, 3000)], ids="{0[0]}x{0[1]}".format)
def test_refusal(benchmark, labeller, size):
    """Refusing to label a photograph"""
    folded = cv2.resize(synthetic.hand(1, fold=1.0).image, size)
    attempt(labeller, folded)
    assert benchmark(attempt, labeller, folded) is None
