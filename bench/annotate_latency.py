"""How long the labelling page keeps its user waiting, in Chromium. `bench.annotate` runs this."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from bench.systems import print_table
from support.annotating import Labeller, command
from support.browser import launch

LABELS = (2, 35)  # that there are at the start of each run
ACCEPTS = 4  # in a run
MOVES = 40  # of the mouse, in each picture's drag
REACH = 25  # pixels

_WATCH = """() => {
    window.drags = [];
    const note = (list) => drags.push(...list.getEntries().map((entry) => entry.duration));
    new PerformanceObserver(note).observe({ type: "measure" });
}"""


def drag_round(user, point):
    """Drags a point in a circle and back. Each move waits for the shape that answers the last."""
    mouse = user.page.mouse
    x, y = user.on_screen(point)
    mouse.move(x, y)
    mouse.down()
    for angle in np.linspace(0, 2 * np.pi, MOVES + 1)[1:]:
        answered = user.page.evaluate("drags.length")
        mouse.move(x + REACH * np.sin(angle), y + REACH * (1 - np.cos(angle)))
        while user.page.evaluate("drags.length") == answered:
            user.page.wait_for_timeout(20)
    mouse.up()
    user.until()


def measure(browser, data, n_labels, folder):
    """Seconds from each Enter to the new draft's proposal, and milliseconds for each move."""
    (folder / "photos").mkdir()
    photos = [shutil.copy(path, folder / "photos") for path in data.image_paths]
    data.replace(images=photos).subset(range(n_labels)).save(folder / "earlier.json")
    words = (folder / "photos", folder / "earlier.json", "-o", folder / "labels")
    waits = []
    with command(*words) as (_, address), browser.new_page() as page:
        user = Labeller(page, address)
        page.evaluate(_WATCH)
        user.until_learned(n_labels)
        for accepted in range(1, ACCEPTS + 1):
            drag_round(user, user.points[27])
            start = time.perf_counter()
            page.keyboard.press("Enter")
            user.until_learned(n_labels + accepted)
            waits.append(time.perf_counter() - start)
        return waits, page.evaluate("drags")


def main(data):
    from playwright.sync_api import sync_playwright

    rows = []
    with sync_playwright() as playwright, launch(playwright) as browser:
        for n_labels in LABELS:
            with tempfile.TemporaryDirectory() as folder:
                waits, drags = measure(browser, data, n_labels, Path(folder))
            rows.append(
                [
                    f"{n_labels + 1} to {n_labels + ACCEPTS}",
                    f"{np.median(waits):.1f} / {max(waits):.1f} s",
                    f"{np.median(drags):.0f} / {np.percentile(drags, 95):.0f} ms",
                ]
            )
    heads = ["Enter to the new proposal, median / worst", "move to redrawn shape, median / 95%"]
    print_table(["labels", *heads], rows)
