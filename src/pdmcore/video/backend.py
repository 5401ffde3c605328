"""Keeping OpenCV's video back ends quiet: their failures are reported as errors of ours."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pdmcore.opencv import cv2


@contextmanager
def quiet_backend() -> Iterator[None]:
    """Silences OpenCV's log for the block, and FFmpeg's unless the user has asked for it."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # read when FFmpeg is first used
    level = cv2.utils.logging.getLogLevel()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
