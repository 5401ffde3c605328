"""Runs one line of the manual's shell examples."""

import re
import subprocess
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from support.programs import run

SERVERS = ("pdmcore annotate", "python -m http.server")


def run_line(command, **options):
    """What a command prints. A server is stopped once its page has been fetched."""
    if not command.startswith(SERVERS):
        return run("bash", "-o", "pipefail", "-c", command, timeout=900, **options)
    words = ["bash", "-c", f"exec {command}"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, **options) as server:
        try:
            addresses = (re.search(r"http://127[^\s)]+", line) for line in server.stdout)
            address = next(filter(None, addresses), None)
            assert address, f"{command} gave no address"
            visitor = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            with visitor.open(address[0], timeout=60) as page:
                assert b"<html" in page.read()
        finally:
            server.terminate()
            server.communicate(timeout=60)
    return address[0]
