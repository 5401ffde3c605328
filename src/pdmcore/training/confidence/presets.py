"""Confidence and uncertainty that are set beforehand, for a model of too few photos to learn them.

Learned from one photo, they take any other photo of the object for a failure. These rank fits well,
but are not calibrated. The constants were fitted on rendered hands, imm_faces and wings.
"""

from dataclasses import replace

import numpy as np

from pdmcore import _core
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.model.parts.presence import Presence
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.confidence.judge import Tolerance

TOLERANCE = Tolerance(mean=0.05, point=0.15)

# The logarithm of a point's expected error, as a share of the object's size, is linear in its cues.
_ERROR_WEIGHTS = {"match": -0.06, "near_offset": 0.68, "whole_match": -0.16}
_ERROR_BIAS = -3.5
_UNIT_LIFT = 20  # keeps the judge's one rectified unit above 0
_HIDDEN_LOG_ODDS = -5
_CONFIDENCE_SLOPE = 3  # log odds, for each factor of e by which the error is within the tolerance
_BLIND_ERROR = 0.1  # of the object's size

# The log odds of presence are linear in the experts' mean match, and ignore the shape's likelihood.
_PRESENCE_WEIGHTS = (2.0, 0.0)
_PRESENCE_BIAS = -0.7


def with_preset_confidence(parts: ModelParts) -> ModelParts:
    """A model whose judge is blank, with a complete judge and a test of presence."""
    blank = parts.judge
    assert isinstance(blank, PointwiseJudge)
    extent = float(np.ptp(parts.shape.mean, axis=0).max())
    pooled = {
        "log_mean_error": -_CONFIDENCE_SLOPE,
        "constant": _CONFIDENCE_SLOPE * np.log(TOLERANCE.mean * extent),
    }
    judge = replace(
        blank,
        unit_weights=np.array([[_ERROR_WEIGHTS.get(cue, 0.0) for cue in _core.POINT_CUES]]),
        unit_biases=blank.unit_biases + _UNIT_LIFT,
        output_weights=np.array([[1.0], [0], [0]]),
        output_biases=np.array([np.log(extent) + _ERROR_BIAS - _UNIT_LIFT, _HIDDEN_LOG_ODDS, 0]),
        confidence_weights=np.array([pooled.get(cue, 0.0) for cue in _core.POOLED_CUES]),
        blind_error=_BLIND_ERROR * extent,
    )
    presence = Presence(
        weights=np.zeros(len(parts.shape.mean) * _core.DESCRIPTOR_SIZE, np.int8),
        gain=0.0,
        cue_weights=np.array(_PRESENCE_WEIGHTS),
        bias=_PRESENCE_BIAS,
    )
    return replace(parts, judge=judge, presence=presence)
