"""Running `pdmcore annotate`, and working its page, for tests and benchmarks."""

import os
import subprocess
import sys
from contextlib import contextmanager

import numpy as np

from pdmcore import Contour, Dataset, synthetic
from pdmcore.images import write_image

PATIENCE = 600_000  # milliseconds; a wait ends on its condition, however slow the machine
FEW_POINTS = [0, 3, 6, 11, 17, 22, 27, 32, 37, 42, 47, 51, 55]  # of a rendered hand

_READ = """async () => {
    const { state } = await import("./state.js");
    const { picture, shapes, active, scheme, selected, status, playing, proposedBy, busy } = state;
    return { picture, shapes, active, scheme, selected, status, playing, proposedBy, busy };
}"""
_TO_SCREEN = """async (point) => {
    const { left, top } = document.getElementById("stage").getBoundingClientRect();
    const [x, y] = (await import("./view.js")).view.toScreen(point);
    return [x + left, y + top];
}"""
_UNTIL = """async () => {
    const { state } = await import("./state.js");
    const deadline = performance.now() + %d;
    const frame = () => new Promise(requestAnimationFrame);
    do {
        if (performance.now() > deadline) throw new Error("the condition never held");
        await frame();
    } while (!(state.status && %s));
    await frame();
}"""
_AT_REST = "!state.busy && document.getElementById('saved').dataset.state !== 'saving'"


@contextmanager
def command(*words):
    """Starts the command in a process of its own. Yields that, and the page's address."""
    line = [sys.executable, "-m", "pdmcore", "annotate", "--no-browser", *map(str, words)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = next((one for one in process.stdout if one.startswith("http")), None)
            assert address, "the command ended before it printed an address"
            yield process, address.strip()
        finally:
            process.terminate()
            process.communicate()


class Labeller:
    """Works a Playwright page with the mouse and the keys. Places are in the picture's pixels."""

    def __init__(self, page, address):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        self.until("state.picture")

    @property
    def state(self):
        return self.page.evaluate(_READ)

    @property
    def points(self):
        state = self.state
        return np.array(state["shapes"][state["active"]]["points"])

    def until(self, condition="true"):
        """Waits for a condition on the page's `state`, with nothing being opened or saved."""
        self.page.evaluate(_UNTIL % (PATIENCE, f"({condition}) && {_AT_REST}"))

    def until_learned(self, n_labels):
        """Waits for the proposal of a draft that knows so many labels."""
        self.until(
            f"state.status.labels === {n_labels} && !state.status.draft.learning && "
            "[null, state.status.draft.version].includes(state.proposedBy)"
        )

    def on_screen(self, point):
        return self.page.evaluate(_TO_SCREEN, [float(value) for value in point])

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.until()

    def click(self, point, **options):
        self.page.mouse.click(*self.on_screen(point), **options)
        self.until()

    def drag(self, start, *path, steps=3):
        self.page.mouse.move(*self.on_screen(start))
        self.page.mouse.down()
        for point in path:
            self.page.mouse.move(*self.on_screen(point), steps=steps)
        self.page.mouse.up()
        self.until()

    def drag_box(self, start, end):
        self.page.keyboard.down("Shift")
        self.drag(start, end)
        self.page.keyboard.up("Shift")

    def shot(self, name):
        """Keeps a screenshot, if PDMCORE_SCREENSHOTS names a folder."""
        if folder := os.environ.get("PDMCORE_SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png")

    def correct(self, truth, tolerance):
        """Drags the worst point onto its label until all are near. Gives the number of drags."""
        for count in range(len(truth) + 1):
            points = self.points
            errors = np.linalg.norm(points - truth, axis=1)
            if errors.max() <= tolerance:
                return count
            worst = int(errors.argmax())
            self.page.locator("#points li").nth(worst).click()
            self.drag(points[worst], truth[worst])
        raise AssertionError("dragging every point did not put them in place")


def small_hands(folder, count, size=(200, 160)):
    """Writes rendered photos, and gives their Dataset, which has thirteen points a hand."""
    hands = synthetic.hands(count, size=size, seed=7, tone=0.8)
    paths = [folder / f"hand_{index}.png" for index in range(count)]
    for index, path in enumerate(paths):
        write_image(path, hands.image(index))
    return Dataset(paths, hands.shapes[:, FEW_POINTS], contours=[Contour(range(len(FEW_POINTS)))])
