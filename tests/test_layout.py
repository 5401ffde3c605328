"""What the import linter cannot see: the core's includes, and the code outside the package."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from support.programs import ROOT

CORE = ROOT / "cpp" / "src"


def test_the_folders_of_the_core_include_each_other_in_no_circle():
    includes = defaultdict(set)
    for source in CORE.rglob("*.[ch]pp"):
        folder = source.relative_to(CORE).parts[0]
        for header in re.findall(r'#include "([^"]+)"', source.read_text()):
            includes[folder] |= {header.split("/")[0]} - {folder}
    order = list(TopologicalSorter(includes).static_order())  # a circle raises, and is named
    assert order.index("image") < order.index("parts") < order.index("search")
    assert order.index("search") < order.index("track")


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [("tests", "bench"), ("bench", "tests"), ("support", "tests|bench")],
)
def test_tests_and_benchmarks_share_code_only_through_support(folder, forbidden):
    sources = sorted((ROOT / folder).rglob("*.py"))
    crossing = re.compile(rf"^\s*(from|import) ({forbidden})\b", re.MULTILINE)
    assert sources
    assert [source.name for source in sources if crossing.search(source.read_text())] == []
