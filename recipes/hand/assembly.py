"""Putting the model together, and calibrating its confidence on the pile that is held out."""

from dataclasses import replace

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.model.file import encode
from pdmcore.model.model import Model
from pdmcore.model.parts.network import Layer, NetworkDetector, NetworkJudge, NetworkStep
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.network.calibration import Trials, calibrated_judge, run_trials
from pdmcore.training.examples.sources import FILL
from pdmcore.training.confidence.judge import DEFAULT_POINT_TOLERANCE
from pdmcore.training.orientations import retries
from pdmcore.training.states import as_complex, longer_side
from recipes.hand.decoys import false_fits
from recipes.hand.examples import SIDE
from recipes.hand.material import Material, Pile
from recipes.hand.rig import DIGIT_JOINTS, N_JOINTS

_MEAN_TOLERANCE = 0.05  # of the hand's size, within which the mean error of a right fit lies
_TRUST = 25.0  # of the network over the shape model
_MOST_LOOKS = 3
_RETRIES = 2  # the rotated ones
_UPRIGHT = np.array([[1, 0, 0, 0, 0], [1, 0, 0, 0, 1]], np.float32)  # a box holds either hand
_TRIAL_BATCHES = 30  # of renders, and as many of photographs
_SCENERY_TRIALS = 3000  # pictures

_DIGITS = ("thumb", "index", "middle", "ring", "little")
_THUMB_JOINTS = ("cmc", "mcp", "ip", "tip")
_FINGER_JOINTS = ("mcp", "pip", "dip", "tip")


def draft(material: Material, layers: tuple[Layer, ...], detector: NetworkDetector) -> Model:
    """A model that is sure of every fit."""
    return Model(_packed(_parts(material, layers, detector), material))


def calibrated(material: Material, layers: tuple[Layer, ...], detector: NetworkDetector) -> bytes:
    """The contents of the finished model's file."""
    trials = _trials(draft(material, layers, detector), material.held_out)
    judge = calibrated_judge(
        trials, mean_limit=_MEAN_TOLERANCE, point_limit=DEFAULT_POINT_TOLERANCE
    )
    return _packed(replace(_parts(material, layers, detector), judge=judge), material)


def _parts(material: Material, layers: tuple[Layer, ...], detector: NetworkDetector) -> ModelParts:
    step = NetworkStep(
        side=SIDE,
        planes=3,
        whole_image=0,
        close_up=None,
        fill=FILL,
        iterations=_MOST_LOOKS,
        trust=_TRUST,
        layers=layers,
    )
    return ModelParts(
        shape=material.shape,
        steps=(step,),
        tracking_step=0,
        orientations=_UPRIGHT,
        retries=retries(float(longer_side(as_complex(material.shape.mean))))[:_RETRIES],
        judge=NetworkJudge.always_sure(),
        detector=detector,
    )


def _trials(model: Model, pile: Pile) -> Trials:
    """Fits to hands from poor starts, and to whatever the detector mistakes for a hand."""
    makers = [pile.rendered, pile.photographed] * _TRIAL_BATCHES
    rng = np.random.default_rng(6)
    parts = [run_trials(model, makers, whole_image=False, rng=rng, monitor=Monitor({}))]
    no_hand = np.full((N_JOINTS, 2), np.nan), np.zeros(N_JOINTS, bool)
    for _, fit in false_fits(model, pile.rendered.backgrounds, _SCENERY_TRIALS, rng):
        parts.append(Trials.of(fit, *no_hand))
    return Trials.joined(parts)


def _packed(parts: ModelParts, material: Material) -> bytes:
    names = ["wrist"]
    for digit in _DIGITS:
        joints = _THUMB_JOINTS if digit == "thumb" else _FINGER_JOINTS
        names += [f"{digit}_{joint}" for joint in joints]
    pile = material.training
    about = {
        "contours": [([0, *joints], False) for joints in DIGIT_JOINTS.tolist()],
        "mirror": None,
        "point_names": names,
        "training": {
            "images": len(pile.rendered.sources) + len(pile.photos),
            "tolerance": _MEAN_TOLERANCE,
            "point_tolerance": DEFAULT_POINT_TOLERANCE,
            "whole_image": False,
        },
    }
    return encode(parts.tensors(), "network", about)
