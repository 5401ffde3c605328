"""The Cascade's usual course of training, with more effort, and a checkpoint after each part."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor
from pdmcore.data.contour import Contour
from pdmcore.data.dataset import Dataset
from pdmcore.data.schemes import known_scheme
from pdmcore.model.parts.base import Detector
from pdmcore.model.parts.presence import Presence
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.folds import FINAL
from pdmcore.training.options import Options
from pdmcore.training.confidence.judge import TrainedJudges, train_judge
from pdmcore.training.confidence.presence import fit_presence
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.methods.method import Recipe
from recipes.checkpoints import kept
from recipes.face.finding import mine, train_hardened_detectors
from recipes.face.samples import Sample
from recipes.face.steps import train_steps

_MOST_MODES = 60
# Each is a multiple of the scenes, or of the regression's inputs, that the part usually gets.
_JUDGE_EFFORT = 4
_DETECTOR_EFFORT = 6
_MINING_EFFORT = 12
_PRESENCE_EFFORT = 1.8


def dataset_of(samples: list[Sample]) -> Dataset:
    """The samples, grouped so that no fold model is tested on a person whom it has seen."""
    shapes = np.array([sample.points for sample in samples])
    scheme = known_scheme(shapes)
    return Dataset(
        [sample.image for sample in samples],
        shapes,
        visible=[sample.visible for sample in samples],
        contours=[Contour(chain.points, chain.closed) for chain in scheme.contours or ()],
        mirror=scheme.mirror,
        groups=[sample.person for sample in samples],
    )


@dataclass
class FaceRecipe(Recipe):
    """`work` is the folder of checkpoints, and `faceless` are pictures with no upright face."""

    options: Options
    work: Path
    faceless: list[Array]

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        # The samples and their mirror images are varied enough to need no warps.
        count = 2 * len(data)
        return Session(
            data, self.options, monitor, n_examples=count, colour=False, most_modes=_MOST_MODES
        )

    def search(self, session: Session) -> TrainedSearch:
        return kept(self.work / "steps.pickle", lambda: train_steps(session))

    def judges(self, session: Session, search: TrainedSearch) -> TrainedJudges:
        lavish = _with_effort(session, _JUDGE_EFFORT)
        return kept(self.work / "judges.pickle", lambda: train_judge(lavish, search))

    def detectors(self, session: Session) -> Sequence[Detector]:
        lavish = _with_effort(session, _DETECTOR_EFFORT)
        search = self.search(session)
        judge = self.judges(session, search).models[FINAL]
        train = partial(train_hardened_detectors, lavish, search, judge, self.faceless)
        return kept(self.work / "detectors.pickle", train)

    def presences(
        self, session: Session, search: TrainedSearch, models: Sequence[ModelParts]
    ) -> Sequence[Presence]:
        lavish = _with_effort(session, _MINING_EFFORT)
        fits = kept(self.work / "mined.pickle", lambda: mine(lavish, search, models, self.faceless))
        return fit_presence(fits, _with_effort(session, _PRESENCE_EFFORT))


def _with_effort(session: Session, effort: float) -> Session:
    lavish = copy.copy(session)
    lavish._effort = effort
    return lavish
