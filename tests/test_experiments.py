"""The experiments take half an hour and real data. These parts of them take neither."""

import pytest

from experiments import figures
from experiments.paper_searches import Search


def test_the_page_of_figures_is_made_from_the_results():
    assert figures.PAGE.read_text(encoding="utf-8") == figures.page(), "run `make figures`"


@pytest.mark.slow
def test_the_papers_search_runs_by_itself(hands, unseen_hands):
    search = Search("asm", [(hands, unseen_hands)], descriptor="profile")
    assert search.floor() < search.from_labels().mean() < 3
