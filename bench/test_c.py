"""The C API, through the program that cpp/examples gives to users."""

import csv
from functools import cache

import cv2
import pytest

import pdmcore
from bench.material import KINDS, frames
from bench.measuring import note, report, timed_elsewhere
from support.programs import ROOT, build, run

MOST_FRAMES = 100


@pytest.fixture(scope="module")
def rows_for(tmp_path_factory):
    """The program's rows for a ready model, by the kind of work."""
    definitions = f"PDMCORE_SOURCE={ROOT}", "CMAKE_BUILD_TYPE=Release"
    folder = build("bench", *definitions, source=ROOT / "cpp" / "examples", targets=["bench"])

    @cache
    def rows(kind):
        file = tmp_path_factory.mktemp(kind) / "frames.ppm"
        images = frames(kind, file.parent)[:MOST_FRAMES]
        file.write_bytes(b"".join(cv2.imencode(".ppm", image)[1].tobytes() for image in images))
        printed = run(folder / "bench", file, pdmcore.ready.file_of(f"ready:{kind}"))
        return {row["work"]: row for row in csv.DictReader(printed.splitlines(), delimiter="\t")}

    return rows


@timed_elsewhere
@pytest.mark.parametrize("work", ["fit", "find", "track"])
@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_c(benchmark, rows_for, kind, work):
    """From C, on a video's frames"""
    row = rows_for(kind)[work]
    report(benchmark, [float(row["p50"]) * 1e-6])
    benchmark.extra_info |= {"p99": float(row["p99"]) * 1e-6, "calls": int(row["calls"])}
    note(benchmark, f"{float(row['held']):.0%} held")
    assert float(row["held"]) > 0.85
