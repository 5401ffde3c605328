"""Runs the Python examples of each page, in order, among rendered stand-ins for a user's files.

tests/manual runs the tutorials, the shell examples and the scripts, which take minutes.
"""

import re
from itertools import filterfalse

import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.images import write_image
from pdmcore.video import VideoWriter
from support.manual import OTHER_PAGES, PAGES, blocks_of, examples_of, is_script
from support.programs import ROOT


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [page for page in OTHER_PAGES if examples_of(page, "python")],
    ids=lambda page: page.name,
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
    for example in filterfalse(is_script, examples_of(page, "python")):
        exec(compile(example, page.name, "exec"), names)
        # An example that loops over no fits, tracks or frames would pass by doing nothing.
        if "print(" in example:
            assert capsys.readouterr().out.strip(), f"this example printed nothing:\n{example}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_command_or_python_hides_in_a_block_that_is_not_run(page):
    for language, text in blocks_of(page):
        is_directive = language.startswith("{")
        assert is_directive or language in {"python", "sh", "c", "cpp", "js", "json", "text"}
        if language not in ("python", "sh"):
            assert not re.search(r"^(pdmcore|pip|make|python) |^import pdmcore", text, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_export_is_shown_with_the_command_that_it_needs(page):
    for commands in examples_of(page, "sh"):
        before, export, _ = commands.partition("pdmcore export")
        assert not export or "make web && pip install ." in before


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
        "pc",
        "js",
        "d",
        "Error",
        "LabelError",
    }
    assert "evaluation" in names
    for name in names:  # straight to the loader, as other tests have already imported much
        assert pdmcore.__getattr__(name) is getattr(pdmcore, name)


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/reference/python.md").read_text()
    listed = set(re.findall(r"\w+", " ".join(re.findall(r"^\.\. auto.*", reference, re.M))))
    assert set(pdmcore.__all__) - listed == set(vars(pdmcore.errors)) & set(pdmcore.__all__)
