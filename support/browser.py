"""Chromium under Playwright, for the tests and benchmarks of pages. They need the `web` extra."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture(scope="session")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="session")
def chromium(playwright):
    """A browser that the tests share. Each makes a context of its own."""
    with launch(playwright) as browser:
        yield browser


def launch(playwright, *flags):
    """Starts the system's Chromium, with no window."""
    program = shutil.which("chromium")
    assert program, "there is no chromium on the PATH: install it, as with apt install chromium"
    return playwright.chromium.launch(executable_path=program, args=flags)


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    """Serves a folder as `python -m http.server` would, and yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
