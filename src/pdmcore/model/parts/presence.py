"""The test of whether a fit lies on an object at all."""

from dataclasses import dataclass

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Part


@dataclass(frozen=True, kw_only=True, eq=False)
class Presence(Part):
    """The log odds are gain × (weights · the judge's descriptors) + cue weights · cues + bias."""

    weights: Array  # (all descriptors' values,) int8
    gain: float
    cue_weights: Array  # on the experts' mean match, how unlikely the shape is, and the steps' cues
    bias: float
