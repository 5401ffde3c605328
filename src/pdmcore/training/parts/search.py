"""A fitter's trained steps, and the models that can be built from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.model.file import encode
from pdmcore.model.fit import Fit
from pdmcore.model.parts.base import Detector, Judge, Step
from pdmcore.model.parts.detector import TemplateDetector
from pdmcore.model.parts.whole import AppearancePart, ModelParts
from pdmcore.training.augment.starts import box_starts
from pdmcore.training.parts.orientations import retries
from pdmcore.training.parts.session import Session
from pdmcore.training.states import as_complex, as_pairs

_PIXELS_PER_SAMPLE = 2  # at the finest step, when a photo is drawn to be fitted


@dataclass(frozen=True, kw_only=True)
class TrainedSearch:
    """What a recipe learns before the judge and the detector."""

    kind: str  # the fitter's
    steps: Sequence[tuple[Step, ...]]  # each model's
    tracking_step: int  # the first step that runs while an object moves as foreseen
    finest_scale: float  # at which any step samples the image
    reads_colour: bool = False
    turned_starts: bool = True  # whether retries and `find` also start from other angles
    appearance: AppearancePart | None = None
    facts: Mapping[str, str | float] = field(default_factory=dict)  # for `model.training`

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
            orientations=session.orientations,
            retries=retries(session.basis.extent, turned=self.turned_starts),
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


def fit_from_boxes(
    session: Session,
    search: TrainedSearch,
    model: _core.Model,
    sample: int,
    count: int,
    rng: np.random.Generator,
) -> Array:
    """`count` fits to one photo from boxes like those of `evaluate`, in the model's frame."""
    examples, basis = session.examples, session.basis
    rendering = examples.draw(
        sample, scale=_PIXELS_PER_SAMPLE * search.finest_scale, colour=search.reads_colour
    )
    labels = np.tile(examples.points[sample], (count, 1))
    rotations = np.full(count, session.rotations[sample])
    starts = box_starts(basis, labels, rotations, rng, wide_share=0)
    fitted = [
        fit_from(model, rendering.image, start) for start in basis.points(rendering.place(starts))
    ]
    return rendering.to_model(np.array(fitted))
