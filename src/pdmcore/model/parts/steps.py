"""The kinds of step. A change has the four terms of a pose, then one for each shape mode."""

from dataclasses import dataclass

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Step
from pdmcore.model.parts.features import Experts, Features, Profiles, Texture


@dataclass(frozen=True, kw_only=True, eq=False)
class RegressionStep(Step):
    """A learned linear update of low rank, from features to a change."""

    kind = "regression"

    features: Features
    weights: Array  # (rank, features) int8
    centres: Array  # (rank,) what the weights give for the mean features
    update: Array  # (rank + modes + 1, change) from those sums, the parameters and a constant
    iterations: int = 1


@dataclass(frozen=True, kw_only=True, eq=False)
class PatchMatchers(Experts):
    """Experts whose offsets are taken as measurements."""

    precisions: Array  # (descriptors, 3) the xx, xy and yy of each measurement's precision


@dataclass(frozen=True, kw_only=True, eq=False)
class ProfileMatchers(Profiles):
    """A Gaussian model of each landmark's profile."""

    across: float  # a match's precision across its contour, per squared model unit
    along: float  # a match's precision along its contour, per squared model unit
    stride_cost: float  # what a long move adds to a match's cost
    means: Array  # (profiles, planes × length)
    whitening: Array  # (profiles, lower triangle) the inverse Cholesky factor of the covariance


@dataclass(frozen=True, kw_only=True, eq=False)
class AsmStep(Step):
    """One level of an ASM: each landmark proposes a move, and the shape model is fitted to all."""

    kind = "asm"

    scale: float
    modes: int  # how many shape modes this level may change
    iterations: int
    profiles: ProfileMatchers | None
    patches: PatchMatchers | None


@dataclass(frozen=True, kw_only=True, eq=False)
class AppearanceStep(Step):
    """One level of Cootes's search over the combined appearance parameters."""

    kind = "appearance"

    to_shape: Array  # (appearance modes, shape modes)
    from_shape: Array  # (shape modes, appearance modes)
    limits: Array  # (appearance modes,)
    iterations: int
    texture: Texture
    mean: Array  # (texture values,)
    to_texture: Array  # (appearance modes, texture values)
    update: Array  # (4 + appearance modes, texture values) from a residual to a change


@dataclass(frozen=True, kw_only=True, eq=False)
class GaussNewtonStep(Step):
    """Alternating inverse compositional iterations on the texture model."""

    kind = "gauss_newton"

    texture: Texture
    iterations: int
    neighbours: Array  # (pixels, 4) the pixels left, right, above and below; else the pixel itself
    slopes: Array  # (pixels, 2) one over the distance between those neighbours, in x and y
    mean: Array  # (texture values,)
    modes: Array  # (texture modes, texture values)
    precision: float  # of one residual


@dataclass(frozen=True, kw_only=True, eq=False)
class PriorStep(Step):
    """Pulls the fit towards the start's angle, the usual angles and the mean shape."""

    kind = "prior"

    usual_angles: Array  # (angles, 2) in radians, and whether the pose is mirrored
    turn_deviation: float  # of a fit's angle, for an object that lies as expected; in radians
    turn_pull: float  # the share of such a turn that is taken back
    shape_pull: Array  # (modes, modes) from the parameters to what is taken off them


@dataclass(frozen=True, kw_only=True, eq=False)
class RefinementStep(Step):
    """Moves each point towards its expert's measurement, and so off the shape model."""

    kind = "refinement"

    patches: PatchMatchers
    slack: float  # the variance of a point about the shape model, in squared model units
