"""The `pdmcore` command, from its start to its exit."""

import json
import sys

import pytest

import pdmcore
from bench.material import KINDS, photos, video, write_numbered
from bench.measuring import note, time_once
from support.programs import run


def time_command(benchmark, *words):
    return time_once(benchmark, run, sys.executable, "-m", "pdmcore", *words, rounds=5)


@pytest.mark.parametrize("kind", ["face"], ids="info ready:{}".format)
def test_info(benchmark, kind):
    """A command"""
    assert "68" in time_command(benchmark, "info", f"ready:{kind}")


@pytest.mark.parametrize("kind", KINDS, ids="track ready:{}".format)
def test_track(benchmark, kind, tmp_path):
    """A command"""
    words = f"ready:{kind}", video(kind, tmp_path), "-o", tmp_path / "points.csv", "--json"
    summary = json.loads(time_command(benchmark, "track", *words))
    note(benchmark, f"held in {summary['held']} of {summary['frames']} frames")
    assert summary["held"] >= 0.9 * summary["frames"] > 0


@pytest.mark.parametrize("kind", KINDS, ids="fit ready:{}".format)
def test_fit(benchmark, kind, tmp_path):
    """A command"""
    images, output = [image for image, _ in photos(kind)], tmp_path / "points.csv"
    folder = write_numbered(images, tmp_path).parent
    time_command(benchmark, "fit", f"ready:{kind}", *folder.glob("*.bmp"), "-o", output, "--force")
    found = len(pdmcore.Dataset.load(output))
    note(benchmark, f"found in {found} of {len(images)} photos")
    assert found >= 0.85 * len(images)
