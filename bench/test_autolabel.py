"""The time to label a photo, and each Numba kernel beside its NumPy twin."""

import numpy as np
import pytest

from pdmcore import autolabel, synthetic
from pdmcore._base.opencv import cv2
from pdmcore.autolabel import kernels
from pdmcore.autolabel.curves import resample
from pdmcore.images import read_image
from support.autolabel_errors import attempt
from support.reference import autolabel as reference
from support.trials import DATA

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
    benchmark.group = name
    expected = getattr(kernels, name)(*ARGUMENTS[name])
    assert np.allclose(benchmark(getattr(module, name), *ARGUMENTS[name]), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("labeller", "photo", "count"),
    [
        (autolabel.hand, None, 79),
        (autolabel.hand, "hands/0000.jpg", 79),
        (autolabel.face_contour, "imm_faces/01-1m.jpg", 44),
    ],
)
def test_label(benchmark, labeller, photo, count):
    if photo and not DATA.is_dir():
        pytest.skip(f"no real data at {DATA}")
    image = read_image(DATA / photo) if photo else SCENE.image
    labeller(image)
    assert len(benchmark(labeller, image).points) == count


@pytest.mark.parametrize("labeller", [autolabel.hand, autolabel.face_contour])
@pytest.mark.parametrize("size", [(800, 600), (4000, 3000)], ids=str)
def test_refusal(benchmark, labeller, size):
    folded = cv2.resize(synthetic.hand(1, fold=1.0).image, size)
    attempt(labeller, folded)
    assert benchmark(attempt, labeller, folded) is None
