"""The one place that imports OpenCV, so that a missing system library gets a useful message."""

from pdmcore.errors import DependencyError

try:
    import cv2
except ImportError as error:
    raise DependencyError(
        f"OpenCV cannot be loaded ({error}). Install its system libraries (Debian and Ubuntu: "
        "apt-get install libgl1 libglib2.0-0), or use the build that needs none: "
        "pip uninstall opencv-python && pip install opencv-python-headless"
    ) from error

__all__ = ["cv2"]
