"""The Cascade: supervised descent on descriptors, at resolutions that follow the error.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

from dataclasses import dataclass, replace

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.model.parts.features import Descriptors
from pdmcore.training.method import Method
from pdmcore.training.options import CascadeOptions
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.shape_models import MOST_MODES
from pdmcore.training.steps.descent import LEAST_GROWTH, SupervisedDescent
from pdmcore.training.steps.experts import TrainedExperts, experts_at
from pdmcore.training.steps.prior import with_prior
from pdmcore.training.steps.refinement import with_refinement
from pdmcore.training.steps.validation import Validation


@dataclass(frozen=True, kw_only=True)
class CascadeBudget:
    """What a quality may spend."""

    stages: int  # each at its own resolution
    repeats: int  # further stages at the last resolution, which share its cells
    width_range: tuple[float, float]  # the coarsest and finest, in samples across the object
    samples_per_error: float  # a stage's resolution puts the median error at this many samples
    least_gap: float  # between descriptors, in samples
    most_descriptors: int  # in a stage
    most_modes: int
    most_rank: int  # of an update
    most_inputs: int  # to the ridge regression, whose cost is their square
    example_range: tuple[int, int]
    least_starts: int  # in all
    least_starts_per_example: int


_BUDGETS = {
    "fast": CascadeBudget(
        stages=3,
        repeats=1,
        width_range=(22, 96),
        samples_per_error=2.0,
        least_gap=5,
        most_descriptors=28,
        most_modes=36,
        most_rank=16,
        most_inputs=900,
        example_range=(400, 3000),
        least_starts=4000,
        least_starts_per_example=4,
    ),
    "balanced": CascadeBudget(
        stages=3,
        repeats=2,
        width_range=(24, 200),
        samples_per_error=3.3,
        least_gap=4.5,
        most_descriptors=80,
        most_modes=56,
        most_rank=28,
        most_inputs=1700,
        example_range=(640, 4000),
        least_starts=6400,
        least_starts_per_example=6,
    ),
    "accurate": CascadeBudget(
        stages=6,
        repeats=3,
        width_range=(32, 300),
        samples_per_error=2.8,
        least_gap=2.5,
        most_descriptors=128,
        most_modes=MOST_MODES,
        most_rank=64,
        most_inputs=2400,
        example_range=(1500, 8000),
        least_starts=15000,
        least_starts_per_example=5,
    ),
}
_EXAMPLES_PER_PHOTO = 5
# If the budget's last stage lowers the held-out error by this share, one more follows it.
_UNSETTLED_GAIN = 0.15
_FIRST_RANK = 8  # the first stage finds little more than the pose; each may have twice the last's
# Samples per error rise from this, as a first stage must also reach starts far worse than usual.
_FIRST_SAMPLES_PER_ERROR = 2.0
# A repeat stage keeps the previous resolution, unless the error calls for this many times more.
_LEAST_REFINEMENT = 1.6
# From this many photos on, the last stage always keeps the previous resolution. A finer one would
# add 60% to the time, to gain 3%.
_MANY_PHOTOS = 150
_TRACKING_STAGES = 2  # the last ones, which suffice while an object moves as foreseen


@dataclass
class CascadeMethod(Method):
    options: CascadeOptions

    @property
    def budget(self) -> CascadeBudget:
        return _BUDGETS[self.options.quality]

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        return Session(
            data,
            self.options,
            monitor,
            n_examples=int(np.clip(_EXAMPLES_PER_PHOTO * len(data), *self.budget.example_range)),
            colour=False,
            most_modes=self.budget.most_modes,
        )

    def search(self, session: Session) -> tuple[TrainedSearch, TrainedExperts]:
        search = self._stages(session)
        validation = Validation(session, search)
        search = with_prior(session, validation.iterated(search, step=-1), validation)
        return _with_experts(session, search, validation)

    def fine_stages(
        self, session: Session, coarse: TrainedSearch, count: int
    ) -> tuple[TrainedSearch, TrainedExperts]:
        """Another fitter's search, and then so many stages, with which a tracker begins."""
        budget, descent = self.budget, self._descent(session)
        descent.follow(coarse)
        scale = descent.next_scale(budget.samples_per_error, budget.width_range)
        for _ in range(count):
            self._add_stage(session, descent, scale, budget.most_rank)
        search = replace(
            coarse,
            steps=[(*own, *fine) for own, fine in zip(coarse.steps, descent.finish(), strict=True)],
            tracking_step=len(coarse.steps[0]),
            finest_scale=scale,
        )
        return _with_experts(session, search, Validation(session, search))

    def _stages(self, session: Session) -> TrainedSearch:
        budget = self.budget
        descent = self._descent(session)
        n_stages = budget.stages + budget.repeats
        n_refining = n_stages if len(session.data) < _MANY_PHOTOS else n_stages - 1
        scale = 0.0
        errors: list[float] = []
        for stage in session.monitor.each("training", range(n_stages + 1)):
            if stage == n_stages and errors[-1] > (1 - _UNSETTLED_GAIN) * errors[-2]:
                break
            coarsest, finest = budget.width_range
            widths = (coarsest * LEAST_GROWTH**stage, finest)
            wanted = descent.next_scale(self._samples_per_error(stage), widths)
            if stage < budget.stages or (stage < n_refining and wanted > _LEAST_REFINEMENT * scale):
                scale = wanted
            self._add_stage(session, descent, scale, min(budget.most_rank, _FIRST_RANK * 2**stage))
            errors.append(descent.median_error())
        return TrainedSearch(
            kind="cascade",
            steps=descent.finish(),
            tracking_step=len(errors) - _TRACKING_STAGES,
            finest_scale=scale,
            facts={"quality": self.options.quality},
        )

    def _add_stage(
        self, session: Session, descent: SupervisedDescent, scale: float, most_rank: int
    ) -> None:
        budget = self.budget
        points = session.basis.spread_points(budget.least_gap / scale, budget.most_descriptors)
        descent.add_stage(
            Descriptors(scale=scale, points=points),
            most_rank=most_rank,
            most_inputs=session.for_dataset_size(budget.most_inputs),
        )

    def _descent(self, session: Session) -> SupervisedDescent:
        budget, rng = self.budget, session.generator("steps")
        n_starts = budget.least_starts_per_example * len(session.examples)
        return SupervisedDescent(
            session, n_starts=session.for_effort(max(n_starts, budget.least_starts)), rng=rng
        )

    def _samples_per_error(self, stage: int) -> float:
        stages = (0, self.budget.stages - 1)
        values = (_FIRST_SAMPLES_PER_ERROR, self.budget.samples_per_error)
        return float(np.interp(stage, stages, values))


def _with_experts(
    session: Session, search: TrainedSearch, validation: Validation
) -> tuple[TrainedSearch, TrainedExperts]:
    experts = experts_at(session, search.finest_scale)
    if session.may_leave_model:
        search = with_refinement(search, experts, validation)
    return search, experts
