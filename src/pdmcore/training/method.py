"""What a fitter must say about its training."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.model.parts.base import Detector
from pdmcore.training.detectors.network import train_detector_network
from pdmcore.training.detectors.template import train_templates
from pdmcore.training.options import Options
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.steps.experts import TrainedExperts

_NETWORK_DETECTOR_COST = 300  # of its phase, in the units of `Method._costs`


class Method(ABC):
    """Makes a fitter's steps. One serves one training, and keeps any network that it has learned.

    Attributes:
        caution: multiplies the weight of each mistake from which presence learns.
        learns_confidence: if not, the judge and presence are preset, and no usual places are kept.
    """

    options: Options
    caution: ClassVar[float] = 1
    learns_confidence: ClassVar[bool] = True
    _costs: ClassVar[Mapping[str, float]] = {
        "reading images": 7,
        "training": 47,
        "training the detector": 8,
        "calibrating": 18,
        "learning to find": 15,
        "measuring": 5,
    }
    _detector_networks: Sequence[Detector] | None = None

    @property
    def phases(self) -> Mapping[str, float]:
        """The phases that progress reports, in order, each with about its share of the time."""
        if self.options.detector != "network":
            return self._costs
        return {**self._costs, "training the detector": _NETWORK_DETECTOR_COST}

    @abstractmethod
    def session(self, data: Dataset, monitor: Monitor) -> Session:
        """The examples and the shape model that this fitter needs."""

    @abstractmethod
    def search(self, session: Session) -> tuple[TrainedSearch, TrainedExperts]:
        """The steps, and the experts that the judge consults."""

    def detectors(self, session: Session) -> Sequence[Detector]:
        """Each model's detector."""
        if self.options.detector != "network":
            return train_templates(session)
        self._detector_networks = self._detector_networks or self._train_detectors(session)
        return self._detector_networks

    def _train_detectors(self, session: Session) -> Sequence[Detector]:
        return train_detector_network(session)
