"""The browser module's time in Chromium, as a ratio to native code's in the same run.

    make web && python -m bench.web [MODEL PICTURE]

The picture must show the model's object, and is made to sway. By default, a Cascade is trained on
rendered hands. The two sides take turns, and each figure is the median of all their calls.
"""

import argparse
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

import pdmcore
from pdmcore import timing
from pdmcore.cli import main as pdmcore_command
from pdmcore.drawing import canvas
from support.browser import launch, serving
from support.scenes import mean_distance, moved

FRAMES = 16
SWAY_PIXELS = 6
ROUNDS = 12
# These are not counted: a browser optimises code only once it has run for a while.
WARMING_ROUNDS = 4
# The calls in a round.
CALLS = {"fit": 16 * FRAMES, "track": 16 * FRAMES, "find": 4}
# These give a page a clock with ticks of 5 microseconds.
ISOLATION = {
    "Content-Type": "text/html",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
}
# The two sides' points must agree to within this many pixels, or the times are not of one job.
AGREEMENT = 0.5

PREPARE = "async (scene) => { window.bench = await (await import('./web.js')).prepare(scene) }"


def swaying_frames(picture, fit):
    """RGBA frames, and the box of the object in each."""
    turns = np.linspace(0, 2 * np.pi, FRAMES, endpoint=False)
    shifts = SWAY_PIXELS * np.column_stack([np.cos(turns), np.sin(turns)])
    rgba = cv2.cvtColor(picture, cv2.COLOR_BGR2RGBA)
    frames = np.array([moved(rgba, fit.points, shift)[0] for shift in shifts])
    return frames, (fit.box + np.tile(shifts, 2)).tolist()


def native_jobs(model, frames, boxes):
    tracker = pdmcore.Tracker(model, channels="rgb")
    tracker.start(frames[0], boxes[0])
    return {
        "fit": lambda i: model.fit(frames[i], boxes[i], channels="rgb"),
        "track": lambda i: tracker.update(frames[i])[0],
        "find": lambda i: model.find(frames[i], channels="rgb")[0],
    }


def time_native(job, calls):
    seconds = []
    for call in range(calls):
        begun = perf_counter()
        result = job(call % FRAMES)
        seconds.append(perf_counter() - begun)
    return seconds, result.points


def compare(page, jobs):
    print(f"{'':6}{timing.instruction_set():>12}{'browser':>12}{'ratio':>8}")
    for name, job in jobs.items():
        rounds = []
        for _ in range(ROUNDS):
            native, expected = time_native(job, CALLS[name])
            browser, points = page.evaluate("job => bench.timeJob(...job)", [name, CALLS[name]])
            assert mean_distance(np.reshape(points, (-1, 2)), expected) < AGREEMENT
            rounds.append((native, browser))
        native, browser = np.median(rounds[WARMING_ROUNDS:], axis=(0, 2)) * 1e6
        print(f"{name:6}{native:9.0f} µs{browser:9.0f} µs{browser / native:8.2f}")


def time_reading(page):
    print("Reading a frame's pixels, which comes on top:")
    for name in page.evaluate("Object.keys(bench.readers)"):
        seconds = page.evaluate("name => bench.timeReading(name)", name)
        print(f"  {name:24}{np.median(seconds) * 1e6:7.0f} µs")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="MODEL PICTURE")
    if files := parser.parse_args().files:
        model, picture = pdmcore.load(files[0]), canvas(files[1])
    else:
        model = pdmcore.Cascade.train(pdmcore.synthetic.hands(40))
        picture = pdmcore.synthetic.hand(2000, size=(640, 480)).image
    if "avx2" in timing.instruction_sets():
        timing.use_instruction_set("avx2")
    frames, boxes = swaying_frames(picture, model.find(picture)[0])
    height, width = picture.shape[:2]

    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        model.save(folder / "timed.pdm")
        with redirect_stdout(StringIO()):
            assert pdmcore_command(["export", str(folder / "timed.pdm"), "-o", name]) == 0
        frames.tofile(folder / "frames.rgba")
        (folder / "web.js").write_text(Path(__file__).with_suffix(".js").read_text())
        with serving(folder) as address, launch(playwright) as browser:
            page = browser.new_page()
            page.route("**/blank.html", lambda route: route.fulfill(body="", headers=ISOLATION))
            page.goto(f"{address}/blank.html")
            assert page.evaluate("crossOriginIsolated")
            page.evaluate(
                PREPARE,
                {"width": width, "height": height, "boxes": boxes},
            )
            print(f"{model} in {width}×{height} pixels; Chromium {browser.version}")
            compare(page, native_jobs(model, frames, boxes))
            time_reading(page)


if __name__ == "__main__":
    main()
