"""The draft: the ASM on a budget of about a second, from as little as one labelled picture.

It proposes shapes while someone labels. The constants were chosen on rendered hands, imm_faces and
wings.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.evaluation.boxes import start_boxes
from pdmcore.model.model import Model
from pdmcore.model.parts.detector import TemplateDetector
from pdmcore.model.parts.features import Descriptors
from pdmcore.model.parts.steps import AsmStep
from pdmcore.shape.model import ShapeModel
from pdmcore.training import pipeline
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.examples.augmentation import Augmentation, Sometimes
from pdmcore.training.examples.lighting import RELIGHT, invert
from pdmcore.training.folds import FINAL, FOLDS
from pdmcore.training.methods.asm import AsmMethod
from pdmcore.training.options import AsmOptions
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex, as_pairs
from pdmcore.training.steps.experts import TrainedExperts, train_experts
from pdmcore.training.steps.smooth_shapes import widened

# One thread leaves a processor core for the labelling page.
_OPTIONS = AsmOptions(descriptor="both", profile_length=3, threads=1)
_EXAMPLES = 128
_EFFORT = 0.2
_LIGHTING: tuple[Augmentation, ...] = (Sometimes(0.2, invert), *RELIGHT)
_WIDTHS = (26, 42, 68, 105, 160)  # of each level, in samples across the object
_JUDGED_WIDTH = 68  # of the judge's experts, in samples across the object
# A mirror order is believed if it takes the mean's mirror image this near the mean, as a cosine.
_LEAST_SYMMETRY = 0.9
_SMALLER = 0.6  # the smallest object that is sought, relative to the smallest label
_LEAST_SHARE = 0.005  # of the picture's shorter side


@dataclass
class DraftMethod(AsmMethod):
    """Its shape model has room for smooth deformations, and its confidence is preset."""

    options: AsmOptions = _OPTIONS
    learns_confidence: ClassVar[bool] = False
    _prunes_profiles: ClassVar[bool] = True
    _least_mode: ClassVar[float] = 0.05

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        if data.mirror is not None and not _is_symmetric(data, data.mirror):
            data = data.replace(mirror=None)
        return Session(
            data,
            self.options,
            monitor,
            n_examples=_EXAMPLES,
            colour=bool(data.contours),
            effort=_EFFORT,
            lighting=_LIGHTING,
            widen=lambda model: widened(model, data.shapes, data.contours),
        )

    def search(self, session: Session) -> tuple[TrainedSearch, TrainedExperts]:
        # A proposal is sought from many starts anyway, so no fit needs retries.
        search = replace(self._levels(session), most_retries=0)
        basis, rng = session.basis, session.generator("experts")
        judged = Descriptors(scale=_JUDGED_WIDTH / basis.extent, points=np.arange(basis.n_points))
        return search, train_experts(session, judged, occlusion=False, rng=rng)

    def _scales(self, session: Session) -> list[float]:
        return [width / session.basis.extent for width in _WIDTHS]


class Accuracy(NamedTuple):
    """How a model does on labels that it has not seen."""

    error: float  # the mean, in the pictures' pixels
    uncertainty_gain: float = 1.0  # which makes the fits' uncertainty as large as their error


class DraftModel:
    """A model of one labelled object or more, each with two points or more.

    Args:
        data: pieces of pictures. Its `scales` are the pictures' pixels to one of the pieces'.
        least_share: the smallest object's size, over the shorter side of its whole picture.
    """

    def __init__(self, data: Dataset, *, least_share: float) -> None:
        method = DraftMethod()
        with one_blas_thread:
            self._assembly = pipeline.assemble(method, method.session(data, Monitor({})))
        final = self._assembly.models[FINAL]
        # The pieces do not show how large objects are in whole pictures.
        sought = float(np.clip(_SMALLER * least_share, _LEAST_SHARE, _SMALLER))
        assert isinstance(final.detector, TemplateDetector)
        detector = replace(final.detector, least_share=sought)
        self.model = Model(self._assembly.file(replace(final, detector=detector)))

    def held_out_accuracy(self) -> Accuracy | None:
        """The fold models' accuracy on labels that they have not seen; None with one label."""
        if not self._assembly.session.folds.of_sample.any():
            return None
        with one_blas_thread:
            return self._accuracy([self._fold_model(fold) for fold in range(FOLDS)])

    def accuracy_of(self, model: Model) -> Accuracy:
        """The accuracy of another model's fits, from boxes round the labels."""
        return self._accuracy([model] * FOLDS)

    def _accuracy(self, models: list[Model]) -> Accuracy:
        session = self._assembly.session
        data, lengths = session.data, []
        scales = np.ones(len(data)) if data.scales is None else data.scales
        for at, boxes in enumerate(start_boxes(as_pairs(session.examples.shapes))):
            for box in boxes:
                fit = models[session.folds.of_sample[at]].fit(data.image(at), tuple(box))
                errors = np.linalg.norm(fit.points - data.shapes[at], axis=1)
                placed = ~np.isnan(errors)
                lengths.append(scales[at] * np.array([errors, fit.uncertainty])[:, placed].mean(1))
        error, expected = np.mean(lengths, axis=0).tolist()
        return Accuracy(error, uncertainty_gain=error / expected)

    def _fold_model(self, fold: int) -> Model:
        """The pipeline's fold model, with a shape model that has not seen the fold either.

        The pipeline's shape model has seen every label, and would know so few by heart.
        """
        session, parts = self._assembly.session, self._assembly.models[fold]
        examples = session.examples
        unwarped = slice(examples.source.max() + 1)
        # These lie in the frame of the experts, and so does a model of any of them.
        seen = as_pairs(examples.points[unwarped][session.example_folds[unwarped] != fold])
        own = ShapeModel.train(seen, variance=1, reflect=False)
        shape = replace(widened(own, seen, session.data.contours), reflect=parts.shape.reflect)
        levels = [step for step in parts.steps if isinstance(step, AsmStep)]
        steps = tuple(replace(step, modes=min(step.modes, shape.n_modes)) for step in levels)
        parts = replace(parts, shape=shape, steps=steps, detector=None)
        return Model(self._assembly.file(parts))


def _is_symmetric(data: Dataset, mirror: tuple[int, ...]) -> bool:
    mean = as_complex(ShapeModel.train(data, variance=1).mean)
    return bool(abs(mean @ mean[list(mirror)]) > _LEAST_SYMMETRY)
