"""Small, fast deformable shape models: find landmarks and track them in live video.

Names load on first use, so that a program which only loads a model and fits it never pays for
importing OpenCV, SciPy or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pdmcore.errors import Error, LabelError

if TYPE_CHECKING:
    from pdmcore import autolabel, synthetic
    from pdmcore.contour import Contour
    from pdmcore.dataset import Dataset
    from pdmcore.evaluation import cross_validate, evaluate
    from pdmcore.fit import Fit
    from pdmcore.fitters import AAM, ASM, Cascade, load
    from pdmcore.model import Model
    from pdmcore.shape.model import ShapeModel
    from pdmcore.shape.model_error import estimate_model_error
    from pdmcore.shape.pose import Pose
    from pdmcore.tracking import Track, Tracker, smooth

__version__ = "0.1.0"
__all__ = [
    "AAM",
    "ASM",
    "Cascade",
    "Contour",
    "Dataset",
    "Error",
    "Fit",
    "LabelError",
    "Model",
    "Pose",
    "ShapeModel",
    "Track",
    "Tracker",
    "autolabel",
    "cross_validate",
    "estimate_model_error",
    "evaluate",
    "load",
    "smooth",
    "synthetic",
]

_MODULES = (
    *("autolabel", "drawing", "errors", "evaluation", "images", "label_checks", "reports"),
    *("shape", "synthetic", "timing", "video"),
)
_HOMES = {
    "contour": ("Contour",),
    "dataset": ("Dataset",),
    "evaluation": ("cross_validate", "evaluate"),
    "fitters": ("AAM", "ASM", "Cascade", "load"),
    "fit": ("Fit",),
    "model": ("Model",),
    "shape.model": ("ShapeModel",),
    "shape.model_error": ("estimate_model_error",),
    "shape.pose": ("Pose",),
    "tracking": ("Track", "Tracker", "smooth"),
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"pdmcore.{name}")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"pdmcore.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module 'pdmcore' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
