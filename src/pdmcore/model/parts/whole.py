"""The parts that make up a model file."""

from dataclasses import dataclass

from pdmcore._base.arrays import Array
from pdmcore.model.parts.attributes import Attribute
from pdmcore.model.parts.base import Detector, Judge, Part, Step
from pdmcore.model.parts.presence import Presence
from pdmcore.shape.model import ShapeModel


@dataclass(frozen=True, kw_only=True, eq=False)
class AppearancePart(Part):
    """An AAM's models of texture and appearance. `Appearance` says what each field is."""

    texture_mean: Array
    texture_modes: Array | None = None  # only in format version 1
    packed_texture_modes: Array | None = None  # the same, from `pack_modes`
    texture_variances: Array
    shape_weights: Array
    modes: Array
    variances: Array
    triangles: Array
    pixels: Array
    spacing: float
    tint: Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Assessor(Part):
    """What says how good a search's result is."""

    judge: Judge
    presence: Presence | None


@dataclass(frozen=True, kw_only=True, eq=False)
class ModelParts(Part):
    """A whole model. A pose here is a row of scale, angle, x, y and whether it is mirrored."""

    shape: ShapeModel
    steps: tuple[Step, ...]
    tracking_step: int  # the first step that runs while an object moves as foreseen
    orientations: Array  # (poses, 5) how fits from a box begin
    retries: Array  # (poses, 5) further starts for a doubtful fit, relative to the first
    judge: Judge
    presence: Presence | None = None
    tracking: Assessor | None = None  # for a search that skips a network, and so lacks its cues
    attributes: tuple[Attribute, ...] = ()
    appearance: AppearancePart | None = None
    detector: Detector | None = None
    # (poses, 5) where objects usually lie, relative to the image's size
    places: Array | None = None
