"""The Network: heat maps from one small network, weighed with local experts by the shape model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from pdmcore import _core
from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.io.point_names import usual_spellings
from pdmcore.model.parts.base import Detector
from pdmcore.model.parts.network import (
    Convolution,
    NetworkStep,
    WholeImageDetector,
    operations_in,
)
from pdmcore.training.architecture import Architecture, Graph, head, map_sizes, trunk_of
from pdmcore.training.detectors.network import train_detector_network
from pdmcore.training.examples.sources import CLOSE_UP, FILL, needs_whole_image
from pdmcore.training.folds import FOLDS, MODELS
from pdmcore.training.inheriting import heirs, turning
from pdmcore.training.method import Method
from pdmcore.training.methods.cascade import CascadeMethod
from pdmcore.training.methods.curriculum import whole_image_curriculum, window_curriculum
from pdmcore.training.network.learner import Learner, TrainedNetwork
from pdmcore.training.network.process import require_jax
from pdmcore.training.options import CascadeOptions, NetworkOptions
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.shape_models import MOST_MODES
from pdmcore.training.states import as_complex, longer_side
from pdmcore.training.steps.experts import TrainedExperts
from pdmcore.training.steps.fusion import fused


@dataclass(frozen=True, kw_only=True)
class NetworkBudget:
    """What a quality may spend."""

    architecture: Architecture
    whole_image_side: int
    example_range: tuple[int, int]  # drawn in all, for a crop round the object


_BUDGETS = {
    "fast": NetworkBudget(
        architecture=Architecture(widths=(16, 24, 32)),
        whole_image_side=64,
        example_range=(16_000, 100_000),
    ),
    "balanced": NetworkBudget(
        architecture=Architecture(),
        whole_image_side=96,
        example_range=(48_000, 300_000),
    ),
    "accurate": NetworkBudget(
        architecture=Architecture(widths=(32, 48, 72), side=96),
        whole_image_side=128,
        example_range=(120_000, 800_000),
    ),
}
_EXAMPLES_PER_PHOTO = 300
_SHAPE_EXAMPLES = 640  # warped shapes, for the shape model and the linear parts
_MOST_PASSES = 3  # from a poor box, the third window is as good as the labels' own
_RETRIES = 2  # only the rotated starts, as a window already reaches shifted and scaled objects


@dataclass
class NetworkMethod(Method):
    options: NetworkOptions
    _network: TrainedNetwork | None = None

    _costs: ClassVar[Mapping[str, float]] = {
        "reading images": 10,
        "training": 400,
        "training the detector": 8,
        "calibrating": 25,
        "learning to find": 20,
        "measuring": 3,
    }

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        require_jax()
        self._trunk()  # An impossible start is refused before any picture is read.
        options = self.options
        whole_image = options.whole_image
        if options.stages and data.shapes.shape[2] == 3:
            raise InputError(
                "stages= cannot follow depth: leave it out, or train on data.without_depth()"
            )
        if whole_image is None and options.detector != "network" and not options.stages:
            whole_image = needs_whole_image(data.without_depth())
        if whole_image and options.reflect is None:
            # Parts that move apart have not turned over, however the shape may look.
            options = replace(options, reflect=False)
        return Session(
            data,
            options,
            monitor,
            n_examples=_SHAPE_EXAMPLES,
            colour=True,
            most_modes=self._cascade.budget.most_modes if options.stages else MOST_MODES,
            whole_image=bool(whole_image),
        )

    def search(self, session: Session) -> tuple[TrainedSearch, TrainedExperts]:
        whole_image = session.whole_image
        self._network = self._network or self._train_network(session)
        steps = [
            NetworkStep(
                side=self._side(whole_image),
                planes=3 if session.examples.colour else 1,
                whole_image=int(whole_image),
                close_up=CLOSE_UP if whole_image else None,
                fill=None if whole_image else FILL,
                iterations=1 if whole_image else _MOST_PASSES,
                attribute_count=self._attribute_count(session) or None,
                operations=operations,
            )
            for operations in [self._network.held_out] * FOLDS + [self._network.final]
        ]
        search = TrainedSearch(
            kind="network",
            steps=[(step,) for step in steps],
            tracking_step=0,
            finest_scale=FILL * self._side(whole_image) / session.basis.extent,
            reads_colour=session.examples.colour,
            step_cues=_core.NETWORK_CUES,
            most_retries=0 if whole_image else _RETRIES,
            facts={"quality": self.options.chosen_quality, "whole_image": whole_image},
        )
        if self.options.stages:
            return self._cascade.fine_stages(session, search, self.options.stages)
        return fused(session, search, steps)

    def detectors(self, session: Session) -> Sequence[Detector]:
        if not session.whole_image:
            return super().detectors(session)
        examples = session.examples
        shares = longer_side(examples.shapes) / examples.photos.sizes.max(axis=1)
        return [WholeImageDetector(share=min(1.0, float(np.median(shares))))] * MODELS

    def _train_detectors(self, session: Session) -> Sequence[Detector]:
        start = self.options.start_model
        stored = {} if start is None else start._contents.group("detector.network")
        width = max(channels for _, channels in map_sizes(self._trunk()).values())
        return train_detector_network(session, fitter_width=width, start=operations_in(stored))

    @property
    def _budget(self) -> NetworkBudget:
        return _BUDGETS[self.options.chosen_quality]

    @property
    def _cascade(self) -> CascadeMethod:
        return CascadeMethod(CascadeOptions(quality=self.options.chosen_quality))

    def _attribute_count(self, session: Session) -> int:
        """Of those that the network estimates: none, if a tracker may skip the network."""
        return 0 if self.options.stages else len(session.data.attributes)

    def _train_network(self, session: Session) -> TrainedNetwork:
        side, budget = self._side(session.whole_image), self._budget
        examples = self.options.examples
        if examples is None:
            usual = np.clip(_EXAMPLES_PER_PHOTO * len(session.data), *budget.example_range)
            # A larger crop gets fewer examples, in about the same time.
            examples = int(usual * (budget.architecture.side / side) ** 2)
        with Learner(session, "landmarks", self._graph(session), examples) as learner:
            if session.whole_image:
                curriculum = whole_image_curriculum(session, side=side)
            else:
                earlier = self.options.start_model if self._has_same_points(session) else None
                curriculum = window_curriculum(
                    session, n_examples=examples, side=side, earlier=earlier
                )
            return learner.train(curriculum, "training", self._first_layers(session))

    def _side(self, whole_image: bool) -> int:
        """Of the crop. A start that looks at the same kind of window brings its own."""
        if self.options.architecture is not None:
            return self.options.architecture.side
        start = self._start_tensors()
        if start and bool(start["whole_image"]) == whole_image:
            return int(start["side"])
        return self._budget.whole_image_side if whole_image else self._budget.architecture.side

    def _trunk(self) -> Graph:
        """The architecture's or the quality's. With neither, a start brings its own."""
        options = self.options
        chosen = (options.architecture or self._budget.architecture).trunk()
        if options.start is None:
            return chosen
        own = trunk_of(operations_in(self._start_tensors()))
        if not (options.quality or options.architecture):
            return own
        if heirs(own, chosen) is None:
            alike = [
                f"quality={name!r}"
                for name, budget in _BUDGETS.items()
                if _is_alike(own, budget.architecture.trunk())
            ]
            size = alike[0] if alike else "no quality"
            option = "architecture" if options.architecture else "quality"
            raise InputError(
                f"start= is a Network of another size, that of {size}, and can only gain "
                f"channels and blocks: leave {option} out"
            )
        return chosen

    def _graph(self, session: Session) -> Graph:
        trunk, n_points = self._trunk(), session.basis.n_points
        heads = [head("points", trunk[-1].output, 2 * n_points)]
        if session.depths is not None:
            heads.append(head("depth", trunk[-1].output, n_points))
        if count := self._attribute_count(session):
            # They are read from the last of the coarsest maps, which sees the whole object.
            sizes = map_sizes(trunk)
            coarsest = max(reversed(sizes), key=lambda name: sizes[name][0])
            heads.append(head("attributes", coarsest, 2 * count))
        return (*trunk, *heads)

    def _first_layers(self, session: Session) -> list[Convolution]:
        """The start's hidden layers, and its heads if it has the same points by name."""
        start = self.options.start_model
        if start is None:
            return []
        stored = operations_in(self._start_tensors())
        new_names = heirs(trunk_of(stored), self._trunk()) or {}
        has_same_points = self._has_same_points(session)
        if has_same_points:
            heads = ["points"] if session.depths is None else ["points", "depth"]
            new_names |= {name: name for name in heads}
        layers = [
            replace(one, output=new_names[one.output])
            for one in stored
            if isinstance(one, Convolution) and one.output in new_names
        ]
        if not has_same_points or session.whole_image:
            return layers
        return list(map(turning(as_complex(start.shape_model.mean), session.basis.mean), layers))

    def _has_same_points(self, session: Session) -> bool:
        """Whether the start and the data have point names that differ at most in spelling."""
        start = self.options.start_model
        first, second = None if start is None else start.point_names, session.data.point_names
        if not (first and second):
            return False
        spelling = usual_spellings([first, second])
        return list(map(spelling.get, first)) == list(map(spelling.get, second))

    def _start_tensors(self) -> Mapping[str, np.ndarray]:
        start = self.options.start_model
        return {} if start is None else start._contents.group("steps.0.network")


def _is_alike(first: Graph, second: Graph) -> bool:
    """Whether two graphs have maps of the same sizes, whatever their names."""
    return list(map_sizes(first).values()) == list(map_sizes(second).values())
