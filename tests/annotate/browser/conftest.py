from contextlib import contextmanager

import pytest

from support.annotating import Labeller
from support.annotating_api import serving

WINDOW = {"width": 1366, "height": 650}  # what a browser leaves of a screen of 1366×768


@pytest.fixture
def visit(chromium):
    """Opens an address in a new tab. No script may fail in any."""
    users = []
    with chromium.new_context(viewport=WINDOW) as context:

        def new_tab(address):
            users.append(Labeller(context.new_page(), str(address)))
            return users[-1]

        yield new_tab
    assert [error for user in users for error in user.errors] == []


@pytest.fixture
def labelling(visit, output, no_learning):
    """Serves some inputs, with nothing learned from them, and opens the page."""

    @contextmanager
    def start(*inputs, model=None):
        with serving(*inputs, output=output, model=model) as tab:
            yield visit(tab.address)

    return start
