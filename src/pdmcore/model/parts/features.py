"""What steps read from an image. Every `scale` is in samples to a model unit."""

from dataclasses import dataclass
from typing import Self

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Part

CONTRAST_FLOOR = 2.0
"""Gradients weaker than this, in grey levels, are not normalised up: they are mostly noise."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Descriptors(Part):
    """A descriptor of gradient orientations at each of some landmarks."""

    scale: float
    points: Array  # (descriptors,) landmark indices
    floor: float = CONTRAST_FLOOR


@dataclass(frozen=True, kw_only=True, eq=False)
class Texture(Part):
    """Pixels tied to the shape's triangles, and so read under a piecewise-affine warp."""

    channels: int  # 1 for grey, 3 for colour, 8 for gradient orientations
    scale: float
    band: float  # how far pixels lie outside the triangles, in model units
    floor: float = CONTRAST_FLOOR
    triangles: Array  # (triangles, 3) landmark indices
    ends: Array  # (triangles,) where each triangle's run of pixels ends
    places: Array  # (pixels, 4) barycentric u and v, then an offset x and y in model units

    @property
    def reads_colour(self) -> bool:
        return self.channels == 3


@dataclass(frozen=True, kw_only=True, eq=False)
class Features(Part):
    """What a regression reads: one of these two."""

    descriptors: Descriptors | None = None
    texture: Texture | None = None

    @classmethod
    def of(cls, source: Descriptors | Texture) -> Self:
        """The record that holds either."""
        return cls(texture=source) if isinstance(source, Texture) else cls(descriptors=source)


@dataclass(frozen=True, kw_only=True, eq=False)
class Profiles(Part):
    """Derivative profiles along the normals of contours."""

    scale: float
    chains: Array  # (profiles, 3) the landmark before, the landmark itself, and the one after
    planes: int  # 1 for grey, 3 for colour
    length: int  # samples in a profile
    floor: float  # grey levels of slope, below which a profile is not normalised up


@dataclass(frozen=True, kw_only=True, eq=False)
class Experts(Descriptors):
    """Four linear functions of each landmark's own descriptor.

    They give the x and y of the offset to the landmark, the log odds that this is its part of the
    object, and the log odds that it is occluded.
    """

    weights: Array  # (descriptors, 4, descriptor size) int8
    gains: Array  # (descriptors, 4)
    biases: Array  # (descriptors, 4)

    @property
    def descriptors(self) -> Descriptors:
        """What the experts read."""
        return Descriptors(scale=self.scale, points=self.points, floor=self.floor)
