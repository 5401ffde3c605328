"""How the recipes open OpenGL."""

from typing import Any

WITH_NO_SCREEN: dict[str, Any] = {"backend": "egl"}
"""Settings for ModernGL. Mesa's EGL draws on the processor, with no window or graphics card."""
