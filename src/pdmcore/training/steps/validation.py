"""Cross-validation of a search: which of several versions of its steps does best, held out."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.base import Step
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.training.examples.augmentation import augment
from pdmcore.training.examples.lighting import RELIGHT
from pdmcore.training.examples.starts import box_starts
from pdmcore.training.examples.variants import Rendering
from pdmcore.training.search import TrainedSearch, fit_from
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex

_MOST_PHOTOS = 100
_LEAST_SCENES = 40  # warped variants make up the number
_FITS = 200  # in all; two versions' errors can then be compared to about 1%
_PIXELS_PER_SAMPLE = 2  # at the finest step
_MOST_ERROR = 0.15  # of the object's size, so that one lost fit cannot decide
# An iteration or a cue takes time in every fit, so it must lower the error by this share.
_LEAST_GAIN = 0.02
_MOST_ITERATIONS = 5


class Validation:
    """Some held-out photos, with starts from boxes like those of `evaluate`.

    Attributes:
        examples: (fits,) the example that each fit is to. The photos as they are come first.
        n_photos: how many of those there are.
        labels: (fits, points) in the model's frame; NaN where missing.
    """

    def __init__(self, session: Session, search: TrainedSearch) -> None:
        self._session = session
        examples, rng = session.examples, session.generator("validation")
        photos = rng.permutation(np.flatnonzero(session.folds.tested))[:_MOST_PHOTOS]
        self.n_photos = len(photos)
        more = examples.pick(max(0, _LEAST_SCENES - len(photos)), rng, session.folds.tested)
        self._chosen = np.append(photos, more)
        each = math.ceil(_FITS / len(self._chosen))
        self.examples = np.repeat(self._chosen, each)
        points = examples.points[self.examples]
        labelled = np.array([examples.masks(index)[0] for index in self.examples])
        self.labels = np.where(labelled, points, np.nan)
        starts = box_starts(
            session.basis, points, session.rotations[self.examples], rng, wide_share=0
        )
        self._starts = starts.reshape(len(self._chosen), each, -1)

        def draw(number: int, rng: np.random.Generator) -> Rendering:
            scale = _PIXELS_PER_SAMPLE * search.finest_scale
            rendering = examples.draw(self._chosen[number], scale=scale, colour=search.reads_colour)
            augment(rendering, () if number < len(photos) else RELIGHT, rng)
            return rendering

        self._scenes = session.workers.map_random(draw, len(self._chosen), rng)

    def fits(self, search: TrainedSearch) -> Array:
        """(fits, points) in the model's frame, each by the model that has not seen its photo."""
        session, basis = self._session, self._session.basis
        judge = PointwiseJudge.blind(basis.n_points, search.finest_scale, search.step_cues)
        folds = session.example_folds[self._chosen].tolist()
        models = {fold: search.build(session, fold, judge) for fold in set(folds)}

        def fits_of(number: int) -> Array:
            scene, model = self._scenes[number], models[folds[number]]
            starts = basis.points(scene.place(self._starts[number]))
            fitted = [fit_from(model, scene.image, start).points for start in starts]
            return scene.to_model(as_complex(np.array(fitted)))

        return np.concatenate(session.workers.map(fits_of, range(len(folds))))

    def error(self, search: TrainedSearch) -> float:
        """The mean error of the points, in model units."""
        return self.error_of(self.fits(search))

    def error_of(self, fits: Array) -> float:
        """The mean error of points that the method `fits` gave, in model units."""
        most = _MOST_ERROR * self._session.basis.extent
        return float(np.nanmean(np.minimum(abs(fits - self.labels), most)))

    def cheaper_unless_worse(self, cheaper: TrainedSearch, dearer: TrainedSearch) -> TrainedSearch:
        """Of two versions of a search, the dearer only if it pays."""
        pays = self.error(dearer) <= (1 - _LEAST_GAIN) * self.error(cheaper)
        return dearer if pays else cheaper

    def iterated(self, search: TrainedSearch, step: int) -> TrainedSearch:
        """The search, with a step repeated for as long as that pays.

        A step that was learned from few photos moves too little, so a repeat can gain.
        """
        error = self.error(search)
        for iterations in range(2, _MOST_ITERATIONS + 1):
            longer = replace(search, steps=[_with(own, step, iterations) for own in search.steps])
            longer_error = self.error(longer)
            if longer_error > (1 - _LEAST_GAIN) * error:
                break
            search, error = longer, longer_error
        return search


def _with(steps: Sequence[Step], index: int, iterations: int) -> tuple[Step, ...]:
    changed = list(steps)
    changed[index] = replace(steps[index], **{"iterations": iterations})
    return tuple(changed)
