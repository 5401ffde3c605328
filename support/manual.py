"""The manual's pages, and the examples on them."""

import re

from support.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUTORIALS = [page for page in PAGES if page.parent.name == "tutorials"]
# The examples of these pages name files that the reader is taken to have.
OTHER_PAGES = [page for page in PAGES if page not in TUTORIALS]


def blocks_of(page):
    """Each fenced block, as its language and its text."""
    return re.findall(r"^```(\S*)[^\n]*\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples_of(page, language):
    return [text for own, text in blocks_of(page) if own == language]


def steps_of(tutorial):
    """Each block that is saved or run, as its file's name or None, and its text."""
    pattern = r"(?:Save (?:this|it) as `(\S+)`:\n\n)?^```(\w*)\n(.*?)^```"
    blocks = re.findall(pattern, tutorial.read_text(), re.MULTILINE | re.DOTALL)
    assert all(file or language == "sh" for file, language, _ in blocks)
    return [(file or None, text) for file, _, text in blocks]


def is_script(example):
    """Whether a Python example starts processes, and so must be run as a file of its own."""
    return '__name__ == "__main__"' in example
