"""The draft: an ASM that is learned in about a second, from as little as one labelled picture.

It proposes shapes while someone labels. Its confidence ranks fits, but is not a calibrated chance.
The constants were chosen on rendered hands, imm_faces and wings.
"""

from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour
from pdmcore.model.file import encode
from pdmcore.model.model import Model
from pdmcore.model.parts.features import Descriptors, Experts
from pdmcore.model.parts.judge import LinearJudge
from pdmcore.model.parts.steps import AsmStep, PatchMatchers
from pdmcore.model.parts.whole import ModelParts
from pdmcore.shape.model import ShapeModel
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.draft.cutouts import Cutout
from pdmcore.training.draft.detector import train_detector
from pdmcore.training.draft.patches import train_patches
from pdmcore.training.draft.prior import widened
from pdmcore.training.draft.profiles import train_profiles
from pdmcore.training.draft.sources import Source
from pdmcore.training.folds import FINAL, FOLDS, MODELS
from pdmcore.training.parts.matchers import contour_chains
from pdmcore.training.parts.orientations import choose_orientations
from pdmcore.training.states import ShapeBasis, as_complex

_WIDTHS = (26, 42, 68, 105, 160)  # of each level, in samples across the object
_JUDGED_LEVEL = 2  # its experts are the judge's too, so it has one for every point
_ITERATIONS = 4  # at each level
_LEAST_GAP = 1.5  # samples between the landmarks that a level uses
_LEAST_MODE = 0.06  # samples; a level leaves out the modes that move the points by less
# A mirror order is believed if it takes the mean's mirror image this near the mean, as a cosine.
_LEAST_SYMMETRY = 0.9

# The judge's weights on the experts' mean match, doubt and offset, on a joint expert that a draft
# does without, on the shape's oddness, and on 1. Its second chance is always 1.
_FIT_WEIGHTS = ((1.5, 0, -1, 0, -1, 1), (0, 0, 0, 0, 0, 30))
# A point's expected error is these shares of its spread in the model and of its expert's offset,
# and these shares of the object's size if it matches nothing, and if the whole fit is in doubt.
_ERROR_PER_SPREAD = 0.15
_ERROR_PER_OFFSET = 0.05
_ERROR_IF_UNMATCHED = 0.035
_ERROR_IF_IN_DOUBT = 0.055


class Draft:
    """A model of some labelled objects, each with two points or more.

    Attributes:
        file: the contents of its model file.
    """

    def __init__(
        self,
        cutouts: Sequence[Cutout],
        contours: Sequence[Contour] = (),
        mirror: tuple[int, ...] | None = None,
    ) -> None:
        self._contours = contours
        self._n_labels = len(cutouts)
        with one_blas_thread:
            own = _model_of(cutouts)
            if mirror is not None and _is_symmetric(own, mirror):
                cutouts = [*cutouts, *(cutout.flipped(mirror) for cutout in cutouts)]
                own = _model_of(cutouts)
            shapes = np.array([cutout.points for cutout in cutouts])
            _, poses = own.decompose(shapes)
            mirrored = np.asarray(poses.mirrored)
            self._cutouts = [
                cutout.flipped() if is_mirrored else cutout
                for cutout, is_mirrored in zip(cutouts, mirrored, strict=True)
            ]
            self._folds = np.arange(len(cutouts)) % self._n_labels % FOLDS
            self._basis = ShapeBasis(widened(own, shapes, contours))
            self._orientations, _ = choose_orientations(
                np.asarray(poses.angle), mirrored, reflect=own.reflect
            )
            rng = np.random.default_rng(0)
            self._levels = self._train_levels(rng)
            detector = train_detector(self._cutouts, self._basis, rng)
        self.file = _packed(replace(self._parts(self._basis.model, FINAL), detector=detector))

    def held_out_error(self) -> float | None:
        """The mean of `errors_on` for each label, by a draft that has not seen it. It takes two."""
        if self._n_labels < 2:
            return None
        shapes = np.array([cutout.points for cutout in self._cutouts])
        # Once they are aligned, any of these shapes give a model in the frame of the experts.
        aligned = self._basis.model.decompose(shapes)[1].invert(shapes)
        errors = []
        with one_blas_thread:
            for fold in range(min(FOLDS, self._n_labels)):
                seen = aligned[self._folds != fold]
                never_placed = np.isnan(seen).all(axis=0)
                seen = np.where(never_placed, self._basis.model.mean, seen)
                own = ShapeModel.train(seen, variance=1, reflect=False)
                shape = widened(own, seen, self._contours)
                unseen = self._cutouts[fold : self._n_labels : FOLDS]
                errors += errors_on(unseen, Model(_packed(self._parts(shape, fold))))
        return float(np.mean(errors))

    def _train_levels(self, rng: np.random.Generator) -> list[list[AsmStep]]:
        """Each model's step at each level, as yet with no modes."""
        basis = self._basis
        sources = [
            Source(cutout, basis.model, int(fold) if self._n_labels > 1 else None)
            for cutout, fold in zip(self._cutouts, self._folds, strict=True)
        ]
        chains = contour_chains(self._contours)
        levels = []
        for level, width in enumerate(_WIDTHS):
            scale = width / basis.extent
            points = basis.spread_points(_LEAST_GAP / scale, basis.n_points)
            if level == _JUDGED_LEVEL:
                points = np.arange(basis.n_points)
            patches = train_patches(sources, Descriptors(scale=scale, points=points), rng)
            # At the coarsest level, one profile would span several contours.
            profiles = train_profiles(sources, chains if level > 0 else chains[:0], scale, rng)
            blank = partial(AsmStep, scale=scale, modes=0, iterations=_ITERATIONS)
            levels.append(
                [blank(profiles=profiles[at], patches=patches[at]) for at in range(MODELS)]
            )
        return levels

    def _parts(self, shape: ShapeModel, model: int) -> ModelParts:
        moves = np.sqrt(shape.variances / len(shape.mean))
        steps = tuple(
            replace(step, modes=int(np.count_nonzero(moves * step.scale > _LEAST_MODE)))
            for step in (level[model] for level in self._levels)
        )
        experts = steps[_JUDGED_LEVEL].patches
        assert experts is not None
        return ModelParts(
            shape=shape,
            steps=steps,
            tracking_step=0,
            orientations=self._orientations,
            retries=np.zeros_like(self._orientations[:0]),
            judge=_judge(shape, experts),
        )


def errors_on(cutouts: Sequence[Cutout], model: Model) -> list[float]:
    """Each fit's mean error in the picture's pixels, from the mean shape in the label's pose."""
    errors = []
    for cutout in cutouts:
        _, pose = model.shape_model.decompose(cutout.points)
        fit = model.fit(cutout.image, start=model.shape_model.instance(pose=pose))
        distances = np.linalg.norm(fit.points - cutout.points, axis=1)
        errors.append(float(np.nanmean(distances)) * cutout.reduction)
    return errors


def _model_of(cutouts: Sequence[Cutout]) -> ShapeModel:
    return ShapeModel.train([cutout.points for cutout in cutouts], variance=1)


def _is_symmetric(model: ShapeModel, mirror: tuple[int, ...]) -> bool:
    mean = as_complex(model.mean)
    return bool(abs(mean @ mean[list(mirror)]) > _LEAST_SYMMETRY)


def _judge(shape: ShapeModel, matchers: PatchMatchers) -> LinearJudge:
    size = np.ptp(shape.mean, axis=0).max()
    spreads: Array = np.sqrt(shape.variances @ np.square(shape.modes).sum(axis=-1))
    return LinearJudge(
        joint=np.zeros(len(shape.mean) * _core.DESCRIPTOR_SIZE, np.int8),
        joint_line=np.zeros(2),
        weights=np.array(_FIT_WEIGHTS, float),
        usual_errors=_ERROR_PER_SPREAD * spreads,
        error_weights=np.array(
            [1, _ERROR_PER_OFFSET, _ERROR_IF_UNMATCHED * size, _ERROR_IF_IN_DOUBT * size]
        ),
        experts=Experts(**{one.name: getattr(matchers, one.name) for one in fields(Experts)}),
    )


def _packed(parts: ModelParts) -> bytes:
    about: dict[str, object] = {"contours": [], "mirror": None, "point_names": None, "training": {}}
    return encode(parts.tensors(), "asm", about)
