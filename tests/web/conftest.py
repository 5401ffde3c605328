"""The exported site, served with the stored models and pictures. `make test-web` builds it."""

import shutil

import numpy as np
import pytest

from pdmcore.cli import main
from pdmcore.images import read_image, write_image
from pdmcore.model.file import Contents, Exact, encode
from support.browser import serving
from support.programs import ROOT
from support.scenes import box_of

STORED = ROOT / "tests" / "stored"


@pytest.fixture(scope="session")
def hand():
    return read_image(STORED / "hand.ppm")


@pytest.fixture(scope="session")
def truth():
    return np.loadtxt(STORED / "hand.txt")


@pytest.fixture(scope="session")
def site(tmp_path_factory, hand):
    folder = tmp_path_factory.mktemp("site")
    assert main(["export", str(STORED / "cascade_2.pdm"), "-o", str(folder)]) == 0
    for path in [*STORED.glob("*.pdm"), *ROOT.glob("tests/web/*.js")]:
        shutil.copy(path, folder)
    write_image(folder / "hand.png", hand)
    (folder / "blank.html").touch()

    # A model with no detector, whose description has what JSON lacks.
    old = Contents((STORED / "cascade.pdm").read_bytes())
    tensors = {name: array for name, array in old.group().items() if "detector" not in name}
    about = old.about | {"training": {"error": np.nan}, "point_names": ['NaN "é"'] * 13}
    (folder / "no_detector.pdm").write_bytes(encode(Exact(tensors), old.kind, about))
    return folder


@pytest.fixture(scope="session")
def address(site):
    with serving(site) as served:
        yield served


@pytest.fixture
def page(chromium, address):
    with chromium.new_context(base_url=address) as context:
        blank = context.new_page()
        blank.goto("/blank.html")
        yield blank


@pytest.fixture
def javascript(page, truth):
    """Runs the body of an async function, and gives what it returns, as JSON would.

    The body sees the module's exports, those of scenes.js, and the stored `hand` as ImageData, with
    its `truth` and its `box`.
    """

    def run(body):
        source = f"""async ({{ truth, box }}) => {{
          const {{ Model, Tracker, Picture, PdmError }} = await import("./pdmcore/pdmcore.js");
          const {{ hand, placed, failure, yuvFrame, plain }} = await import("./scenes.js");
          return plain(await (async () => {{ {body} }})());
        }}"""
        return page.evaluate(source, {"truth": truth.ravel().tolist(), "box": list(box_of(truth))})

    return run
