"""Runs the Python examples of each page, in order, among rendered stand-ins for a user's files."""

import re

import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.images import write_image
from pdmcore.video import VideoWriter
from tests.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, hands, cascade, rendered_hand, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hands.subset(range(30)).save("photos")
    write_image("new.png", rendered_hand.image)
    cascade.save("hand.pdm")
    with VideoWriter("clip.mp4") as video:
        for scene in synthetic.clip(20):
            video.write(scene.image)
    names = {}
    for example in EXAMPLE.findall(page.read_text()):
        exec(compile(example, page.name, "exec"), names)
    assert len(names) > 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_name_in_the_manual_loads_from_a_bare_import():
    text = "".join(page.read_text() for page in PAGES)
    names = set(re.findall(r"\bpdmcore\.(\w+)", text)) - {"h", "hpp", "Error", "LabelError"}
    assert "evaluation" in names
    for name in names:  # straight to the loader, as other tests have already imported much
        assert pdmcore.__getattr__(name) is getattr(pdmcore, name)
