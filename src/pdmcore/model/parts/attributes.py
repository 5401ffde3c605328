"""A number that describes the whole object."""

from dataclasses import dataclass

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Part


@dataclass(frozen=True, kw_only=True, eq=False)
class Attribute(Part):
    """Its value is gain × (weights · the judge's descriptors) + shape weights · shape inputs.

    Each array has a row for a plain pose, and one for a mirrored pose. The shape inputs are the
    parameters; the pose's angle, its cosine and its sine; a step's own estimate; and 1.
    """

    name: str
    is_chance: int  # 1 if that sum is the log odds of the value
    mean: float  # of the labels
    weights: Array  # (2, all descriptors' values) int8
    gains: Array  # (2,)
    shape_weights: Array  # (2, modes + 5)
