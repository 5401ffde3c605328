"""What a fitter must say about its training."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.model.parts.base import Detector
from pdmcore.model.parts.presence import Presence
from pdmcore.model.parts.whole import ModelParts
from pdmcore.training.options import Options
from pdmcore.training.parts.detector import train_detectors
from pdmcore.training.parts.judge import TrainedJudges, train_judge
from pdmcore.training.parts.presence import train_presence
from pdmcore.training.parts.search import TrainedSearch
from pdmcore.training.parts.session import Session


class Recipe(ABC):
    """Makes a fitter's parts. It may bring its own judge and detector by overriding those."""

    options: Options

    @abstractmethod
    def session(self, data: Dataset, monitor: Monitor) -> Session:
        """The examples and the shape model that this fitter needs."""

    @abstractmethod
    def search(self, session: Session) -> TrainedSearch:
        """The steps."""

    def judges(self, session: Session, search: TrainedSearch) -> TrainedJudges:
        """The judge of those steps' fits."""
        return train_judge(session, search)

    def detectors(self, session: Session) -> Sequence[Detector]:
        """Each model's detector."""
        return train_detectors(session)

    def presences(
        self, session: Session, search: TrainedSearch, models: Sequence[ModelParts]
    ) -> Sequence[Presence | None]:
        """Each model's test for an object. A judge with no experts must do without."""
        return train_presence(session, search, models)
