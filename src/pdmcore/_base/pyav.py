"""The one place that imports PyAV, so that OpenCV is always loaded before it.

The Linux wheels of both bundle X11 libraries. If PyAV's are loaded first, `cv2.imshow` hangs.
"""

from contextlib import suppress

from pdmcore.errors import DependencyError

with suppress(DependencyError):  # An OpenCV that cannot be loaded has no window to hang.
    import pdmcore._base.opencv  # noqa: F401

import av

__all__ = ["av"]
