"""A fitter's trained steps, and the models that can be built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.file import encode
from pdmcore.model.fit import Fit, FitLayout
from pdmcore.model.parts.base import Detector, Judge, Step
from pdmcore.model.parts.detector import TemplateDetector
from pdmcore.model.parts.whole import AppearancePart, ModelParts
from pdmcore.training.orientations import retries
from pdmcore.training.session import Session
from pdmcore.training.states import as_pairs

# After one frame, a fit that began near the truth is near it whatever the image shows. After
# several it has drifted wherever the image says too little.
_TRACKED_FRAMES = 3


@dataclass(frozen=True, kw_only=True)
class TrainedSearch:
    """What a method learns before the judge and the detector."""

    kind: str  # the fitter's
    steps: Sequence[tuple[Step, ...]]  # each model's
    tracking_step: int  # the first step that runs while an object moves as foreseen
    finest_scale: float  # at which any step samples the image
    reads_colour: bool = False
    step_cues: int = 0  # how many cues the steps give the judge, for each point
    turned_starts: bool = True  # whether retries and `find` also start from other angles
    most_retries: int | None = None
    starts_near: bool = False  # whether it begins where a tracker would, and not from a box
    appearance: AppearancePart | None = None
    facts: Mapping[str, str | float] = field(default_factory=dict)  # for `model.training`

    @property
    def skips_network(self) -> bool:
        """Whether a tracker's first refit leaves out the step that gives cues."""
        return self.step_cues > 0 and self.tracking_step > 0

    def as_tracked(self) -> Self:
        """What a tracker makes of an object in a few frames, if it runs only its first refit."""
        return replace(
            self,
            steps=[own[self.tracking_step :] * _TRACKED_FRAMES for own in self.steps],
            tracking_step=0,
            step_cues=0,
            most_retries=0,
            starts_near=True,
        )

    def parts(
        self, session: Session, model: int, judge: Judge, detector: Detector | None = None
    ) -> ModelParts:
        """All that fitting reads of one model."""
        if isinstance(detector, TemplateDetector) and not self.turned_starts:
            detector = replace(detector, tilt=None)
        return ModelParts(
            shape=session.basis.model,
            steps=self.steps[model],
            tracking_step=self.tracking_step,
            # Steps that look at the whole image give the same fit from every start.
            orientations=session.orientations[: 1 if session.whole_image else None],
            retries=retries(session.basis.extent, turned=self.turned_starts)[: self.most_retries],
            judge=judge,
            detector=detector,
        )

    def build(
        self, session: Session, model: int, judge: Judge, detector: Detector | None = None
    ) -> _core.Model:
        """One model, ready to fit."""
        parts = self.parts(session, model, judge, detector)
        return _core.Model(encode(parts.tensors(), self.kind))


def fit_from(model: _core.Model, image: Array, start: Array) -> Fit:
    """A whole fit by a model under construction, from complex start points."""
    return Fit(model.fit(image, start=as_pairs(start)), FitLayout(len(start), 0))
