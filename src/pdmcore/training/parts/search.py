"""A fitter's trained steps, and the models that can be built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.file import encode
from pdmcore.model.fit import Fit
from pdmcore.model.parts.base import Detector, Judge, Step
from pdmcore.model.parts.whole import AppearancePart, ModelParts
from pdmcore.training.parts.orientations import retries
from pdmcore.training.parts.session import Session
from pdmcore.training.states import as_complex, as_pairs


@dataclass(frozen=True, kw_only=True)
class TrainedSearch:
    """What a recipe learns before the judge and the detector."""

    kind: str  # the fitter's
    steps: Sequence[tuple[Step, ...]]  # each model's
    tracking_step: int  # the first step that runs while an object moves as foreseen
    finest_scale: float  # at which any step samples the image
    reads_colour: bool = False
    appearance: AppearancePart | None = None
    facts: Mapping[str, str | int] = field(default_factory=dict)  # for `model.training`

    def parts(
        self, session: Session, model: int, judge: Judge, detector: Detector | None = None
    ) -> ModelParts:
        """All that fitting reads of one model."""
        return ModelParts(
            shape=session.basis.model,
            steps=self.steps[model],
            tracking_step=self.tracking_step,
            orientations=session.orientations,
            retries=retries(session.basis.extent),
            judge=judge,
            detector=detector,
        )

    def build(
        self, session: Session, model: int, judge: Judge, detector: Detector | None = None
    ) -> _core.Model:
        """One model, ready to fit."""
        return self.load(self.parts(session, model, judge, detector))

    def load(self, parts: ModelParts) -> _core.Model:
        """A model of these parts, ready to fit."""
        return _core.Model(encode(parts.tensors(), self.kind))


def fit_from(model: _core.Model, image: Array, start: Array) -> Array:
    """The points that a model under construction fits, from start points."""
    values = model.fit(image, start=as_pairs(start))
    return as_complex(Fit(values, len(start), 0).points)
