"""Runs the Python examples of each page, in order, among rendered stand-ins for a user's files."""

import re

import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.images import write_image
from pdmcore.video import VideoWriter
from support.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_run(page, hands, cascade, rendered_hand, tmp_path, monkeypatch, capsys):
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
        # An example that loops over no fits, tracks or frames would pass by doing nothing.
        if "print(" in example:
            assert capsys.readouterr().out.strip(), f"this example printed nothing:\n{example}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes_being_run(page):
    languages = set(re.findall(r"^```(\w+)", page.read_text(), re.MULTILINE))
    assert languages <= {"python", "sh", "c", "cpp", "js", "json", "xml", "csv", "yaml", "text"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def test_every_name_in_the_manual_loads_from_a_bare_import():
    text = "".join(page.read_text() for page in PAGES)
    names = set(re.findall(r"\bpdmcore\.(\w+)", text)) - {
        "h",
        "hpp",
        "js",
        "d",
        "Error",
        "LabelError",
    }
    assert "evaluation" in names
    for name in names:  # straight to the loader, as other tests have already imported much
        assert pdmcore.__getattr__(name) is getattr(pdmcore, name)
