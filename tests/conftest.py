"""Fixtures that all tests share."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def real_data():
    """The folder of real images and labels. Without it a test skips, unless it is required."""
    folder = Path(os.environ.get("PDMCORE_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("PDMCORE_REQUIRE_DATA") else pytest.skip
        stop(f"no real data at {folder}: set PDMCORE_DATA")
    return folder
