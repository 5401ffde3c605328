import os
import sys

from support.programs import ROOT, run

PROGRAM = """
import sys, numpy, pdmcore, pdmcore.cli
print(pdmcore.load(sys.argv[1]).fit(numpy.zeros((50, 50), "uint8"), box=(5, 5, 40, 40)).status)
sys.stderr = sys.stdout
pdmcore.cli.main(["demo"])
"""


def test_a_picture_that_pyav_decodes_loads_opencv_first():
    """In the other order, OpenCV's windows hang."""
    program = """
import sys, pdmcore
asked = []
sys.addaudithook(lambda event, about: event == "import" and asked.append(about[0]))
pdmcore.images.read_image(sys.argv[1])
print(*(name for name in dict.fromkeys(asked) if name in ("av", "cv2")))
"""
    assert run(sys.executable, "-c", program, ROOT / "tests/stored/hand.ppm").split() == [
        "cv2",
        "av",
    ]


def test_without_libgl_fitting_works_and_the_rest_gives_the_fix(tmp_path):
    (tmp_path / "cv2.py").write_text(
        "raise ImportError('libGL.so.1: cannot open shared object file')"
    )
    model, environment = (
        ROOT / "tests/stored/cascade.pdm",
        os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    status, message = run(
        sys.executable, "-c", PROGRAM, model, env=environment, cwd=tmp_path
    ).splitlines()
    assert status == "lost"
    assert "libGL.so.1" in message
    assert "pip install opencv-python-headless" in message
