"""Showing frames in a window."""

import subprocess
import sys
from typing import Self

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore.errors import DependencyError

_QUIT_KEYS = (ord("q"), 27)  # q and Esc
_LARGEST = 1280  # pixels: the longest side at which the window opens


class Window:
    """A window to use in a `with` block, from the main thread."""

    def __init__(self, title: str) -> None:
        if not _can_open_window():
            raise DependencyError(
                "cannot open a window: that needs a display, and opencv-python rather than its "
                "headless build. To see the result without one, write a video with --overlay"
            )
        self._title = title.encode("ascii", "replace").decode()
        self._shown = False
        self._was_visible = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shown:
            cv2.destroyAllWindows()

    def show(self, image: Array, seconds: float = 0.0) -> bool:
        """Shows a frame for so long. False once the user presses q or Esc, or closes the window."""
        if not self._shown:
            cv2.namedWindow(self._title, cv2.WINDOW_NORMAL | cv2.WINDOW_GUI_NORMAL)
            zoom = min(1.0, _LARGEST / max(image.shape))
            cv2.resizeWindow(
                self._title, round(image.shape[1] * zoom), round(image.shape[0] * zoom)
            )
            self._shown = True
        cv2.imshow(self._title, image)
        key = cv2.waitKey(max(1, round(1000 * seconds)))
        try:
            visible = cv2.getWindowProperty(self._title, cv2.WND_PROP_VISIBLE) > 0
        except cv2.error:
            visible = False
        # Some toolkits never report a window as visible, so only a change means that it closed.
        closed = self._was_visible and not visible
        self._was_visible = self._was_visible or visible
        return key not in _QUIT_KEYS and not closed


def _can_open_window() -> bool:
    if sys.platform != "linux":
        return bool(cv2.currentUIFramework())
    # With no screen to reach, Qt aborts the process; so another process tries first.
    trial = [sys.executable, "-c", "import cv2; cv2.namedWindow('pdmcore')"]
    return subprocess.run(trial, capture_output=True).returncode == 0
