"""The judge, which gives a fit its confidence, and each point its uncertainty and visibility."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Judge
from pdmcore.model.parts.features import Experts

_CERTAIN_LOG_ODDS = 30
_EXPERT_OUTPUTS = 4  # `Experts` lists them


@dataclass(frozen=True, kw_only=True, eq=False)
class PointwiseJudge(Judge):
    """A small network on each point's cues, and a logistic regression on its pooled outputs."""

    kind = "pointwise"

    experts: Experts
    neighbours: Array  # (points, 2, 4) the points near each, and some further out
    unit_weights: Array  # (units, point cues)
    unit_biases: Array  # (units, points)
    output_weights: Array  # (3, units) the log of the error; the log odds of hidden, and of astray
    output_biases: Array  # (3,)
    confidence_weights: Array  # (pooled cues,)
    error_gains: Array  # (2,) on the errors, at a confidence of 0 and of 1
    hidden_error: float  # the least uncertainty of a hidden point, in model units
    blind_error: float  # the uncertainty of a fit about which nothing is known

    @classmethod
    def always_sure(cls, experts: Experts, neighbours: Array, step_cues: int) -> Self:
        """A judge that gathers cues but accepts every fit, so that none tries a second start."""
        is_constant = np.array(_core.POOLED_CUES) == "constant"
        return cls(
            experts=experts,
            neighbours=neighbours,
            unit_weights=np.zeros((1, len(_core.POINT_CUES) + 2 * step_cues)),
            unit_biases=np.zeros((1, len(neighbours))),
            output_weights=np.zeros((3, 1)),
            output_biases=np.zeros(3),
            confidence_weights=np.where(is_constant, _CERTAIN_LOG_ODDS, 0.0),
            error_gains=np.ones(2),
            hidden_error=0.0,
            blind_error=0.0,
        )

    @classmethod
    def blind(cls, n_points: int, scale: float, step_cues: int) -> Self:
        """The same without trained experts, for fits of which only the points are wanted."""
        weights = np.zeros((n_points, _EXPERT_OUTPUTS, _core.DESCRIPTOR_SIZE), np.int8)
        zeros = np.zeros(weights.shape[:2])
        experts = Experts(
            scale=scale, points=np.arange(n_points), weights=weights, gains=zeros, biases=zeros
        )
        neighbours = np.zeros((n_points, 2, _core.JUDGE_NEIGHBOURS), int)
        return cls.always_sure(experts, neighbours, step_cues)
