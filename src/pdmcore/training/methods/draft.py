"""The draft: the ASM on a budget of about a second, from as little as one labelled picture.

It proposes shapes while someone labels. The constants were chosen on rendered hands, imm_faces and
wings.
"""

from dataclasses import dataclass, field
from typing import ClassVar

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.shape.model import ShapeModel
from pdmcore.training import pipeline
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.folds import FINAL
from pdmcore.training.methods.asm import AsmMethod
from pdmcore.training.options import AsmOptions
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex
from pdmcore.training.steps.smooth_shapes import widened

_EXAMPLES = 128
_EFFORT = 0.25
# A mirror order is believed if it takes the mean's mirror image this near the mean, as a cosine.
_LEAST_SYMMETRY = 0.9


@dataclass
class DraftMethod(AsmMethod):
    """Its shape model has room for smooth deformations, and it does not test for presence."""

    options: AsmOptions = field(default_factory=lambda: AsmOptions(descriptor="both"))
    caution: ClassVar[float | None] = None

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        if data.mirror is not None and not _is_symmetric(data, data.mirror):
            data = data.replace(mirror=None)
        return Session(
            data,
            self.options,
            monitor,
            n_examples=_EXAMPLES,
            colour=False,
            effort=_EFFORT,
            widen=lambda model: widened(model, data.shapes, data.contours),
        )


class Draft:
    """A model of some labelled objects, each with two points or more.

    Attributes:
        file: the contents of its model file.
    """

    def __init__(self, data: Dataset) -> None:
        method = DraftMethod()
        with one_blas_thread:
            self._assembly = pipeline.assemble(method, method.session(data, Monitor({})))
        self.file = self._assembly.file(self._assembly.models[FINAL])


def _is_symmetric(data: Dataset, mirror: tuple[int, ...]) -> bool:
    mean = as_complex(ShapeModel.train(data, variance=1).mean)
    return bool(abs(mean @ mean[list(mirror)]) > _LEAST_SYMMETRY)
