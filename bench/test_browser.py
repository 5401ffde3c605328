"""The browser module, in Chromium."""

import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from bench.material import KINDS, frames, ready
from bench.measuring import note, report, timed_elsewhere
from support.browser import serving
from support.programs import run
from support.scenes import mean_distance

FRAMES = 16
# A browser optimises code only once it has run for a while, so as many calls again come first.
CALLS = {"fit": 16 * FRAMES, "track": 16 * FRAMES, "find": FRAMES}
# These give a page a clock with ticks of 5 microseconds.
ISOLATION = {
    "Content-Type": "text/html",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
PREPARE = "async (scene) => { window.bench = await (await import('./browser.js')).prepare(scene) }"
AGREEMENT = 0.05  # of the object's size, between the browser's points and Python's

pytestmark = timed_elsewhere


@pytest.fixture(scope="module", params=KINDS, ids="ready:{}".format)
def prepared(request, chromium, tmp_path_factory):
    """A page that holds a model and some frames, and Python's find in the last of those."""
    folder, model = tmp_path_factory.mktemp("site"), ready(request.param)
    images = frames(request.param, tmp_path_factory.mktemp("video"))[: FRAMES // 2]
    images += images[::-1]
    finds = [model.find(image)[0] for image in images]
    model.save(folder / "timed.pdm")
    run(sys.executable, "-m", "pdmcore", "export", folder / "timed.pdm", "-o", folder)
    np.array([cv2.cvtColor(one, cv2.COLOR_BGR2RGBA) for one in images]).tofile(folder / "frames")
    shutil.copy(Path(__file__).with_name("browser.js"), folder)
    height, width = images[0].shape[:2]
    with serving(folder) as address, chromium.new_page() as page:
        page.route("**/blank.html", lambda route: route.fulfill(body="", headers=ISOLATION))
        page.goto(f"{address}/blank.html")
        assert page.evaluate("crossOriginIsolated")
        boxes = [list(map(float, fit.box)) for fit in finds]
        page.evaluate(PREPARE, {"width": width, "height": height, "boxes": boxes})
        yield page, finds[-1].points


@pytest.mark.parametrize("work", CALLS)
def test_work(benchmark, prepared, work):
    """In Chromium, on a video's frames"""
    page, expected = prepared
    seconds, points = page.evaluate("job => bench.timeJob(...job)", [work, 2 * CALLS[work]])
    report(benchmark, seconds[CALLS[work] :])
    gap = mean_distance(np.reshape(points, (-1, 2)), expected)
    note(benchmark, f"{gap:.1f} px from Python's find")
    assert gap < AGREEMENT * np.ptp(expected, axis=0).max()


@pytest.mark.parametrize("source", ["ImageData", "VideoFrame"])
def test_reading(benchmark, prepared, source):
    """In Chromium, reading a frame's pixels first"""
    page, expected = prepared
    seconds, points = page.evaluate("source => bench.timeReading(source)", source)
    report(benchmark, seconds)
    gap = mean_distance(np.reshape(points, (-1, 2)), expected)
    assert gap < AGREEMENT * np.ptp(expected, axis=0).max()
