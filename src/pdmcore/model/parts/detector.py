"""The detector, which proposes where objects may be."""

from dataclasses import dataclass

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Detector


@dataclass(frozen=True, kw_only=True, eq=False)
class TemplateDetector(Detector):
    """A linear template of orientation cells. A window whose score is positive is worth a fit."""

    kind = "template"

    columns: int
    scale: float  # samples to a model unit; a cell is two samples wide
    floor: float  # grey levels of gradient, below which a cell is not normalised up
    corner: Array  # x and y of the first cell, in model units
    least_share: float  # the default smallest object, as a share of the image's shorter side
    tilt: float | None = None  # radians to either side, at which large objects are also sought
    weights: Array  # (rows, columns, orientations) int8
    gain: float
    bias: float
