"""The manual's pages, and the examples on them."""

import re

from support.programs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page):
    """Each fenced block, as its language and its text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples_of(page, language):
    return [text for own, text in blocks_of(page) if own == language]


def is_script(example):
    """Whether a Python example starts processes, and so must be run as a file of its own."""
    return '__name__ == "__main__"' in example
