"""The Network: one small heat-map network, whose evidence the shape model weighs.

The other fitters learn each part five times. A network is learned once, so it has its own assembly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.label_checks import warn_of_findings
from pdmcore.model.model import Model
from pdmcore.model.parts.base import Detector
from pdmcore.model.parts.network import Layer, NetworkJudge, NetworkStep, WholeImageDetector
from pdmcore.model.parts.whole import ModelParts
from pdmcore.shape.matching import object_sizes
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.folds import FINAL, MODELS
from pdmcore.training.network.architecture import N_LAYERS, plan_layers, widths_of
from pdmcore.training.network.calibration import Trials, calibrated_judge, run_trials
from pdmcore.training.network.examples import ExampleMaker
from pdmcore.training.network.makers import example_makers
from pdmcore.training.network.schedule import train_layers
from pdmcore.training.network.sources import CLOSE_UP, FILL, needs_whole_image
from pdmcore.training.options import NetworkOptions
from pdmcore.training.parts.detector import train_detectors
from pdmcore.training.parts.judge import DEFAULT_POINT_TOLERANCE
from pdmcore.training.parts.orientations import retries
from pdmcore.training.parts.places import usual_places
from pdmcore.training.parts.session import Session
from pdmcore.training.recipes.assembly import packed
from pdmcore.training.recipes.network_measuring import held_out_facts, held_out_samples
from pdmcore.training.recipes.suitability import require_trainable
from pdmcore.training.states import as_pairs

PHASES = {
    "reading images": 3,
    "training": 87,
    "calibrating": 3,
    "training the detector": 5,
    "measuring with no box": 2,
}
"""In their order, each with about its percentage of the time."""


@dataclass(frozen=True, kw_only=True)
class Budget:
    """What a quality may spend."""

    widths: tuple[int, int, int]  # channels, from the finest maps to the coarsest
    side: int  # of a crop round the object, in samples
    whole_image_side: int
    example_range: tuple[int, int]  # drawn in all, for a crop round the object


_BUDGETS = {
    "fast": Budget(
        widths=(16, 24, 32), side=64, whole_image_side=64, example_range=(16_000, 100_000)
    ),
    "balanced": Budget(
        widths=(24, 32, 48), side=64, whole_image_side=96, example_range=(48_000, 300_000)
    ),
    "accurate": Budget(
        widths=(32, 48, 72), side=96, whole_image_side=128, example_range=(120_000, 800_000)
    ),
}
_EXAMPLES_PER_PHOTO = 300
_SHAPE_EXAMPLES = 640  # warped shapes, for the shape model and the detector
_MOST_LOOKS = 3  # from a poor box, the third window is as good as the labels' own
_RETRIES = 2  # the rotated ones; a window already reaches shifted and scaled objects
_HELD_OUT_SHARE = 0.25  # the fold nearest to this share of the samples is held out

# Batches of trials on the held-out fold, and on the rest. The network that is kept has seen every
# picture, so what it meets lies between the two.
_UNSEEN_TRIALS = 12
_SEEN_TRIALS = 4
_TRUSTS = (1.0, 5.0, 25.0, 125.0)  # of the network over the shape model; held-out trials choose one
_TRUST_TRIALS = 4
# The least trust within this factor of the best error is taken. A shape that may disagree with the
# network helps the judge to tell clutter from an object.
_TRUST_ALLOWANCE = 1.02
_MEAN_LIMIT_SHARE = 1 / 3  # of the tolerance: a fit whose mean error is above it is not right


def train(data: Dataset, options: NetworkOptions) -> bytes:
    """The contents of a new model's file."""
    monitor = Monitor(PHASES, options.progress, options.cancel)
    require_trainable(data)
    monitor.check()
    with one_blas_thread:
        warn_of_findings(data)
        file = _Training(data, options, monitor).run()
    monitor.finish()
    return file


class _Training:
    def __init__(self, data: Dataset, options: NetworkOptions, monitor: Monitor) -> None:
        self.options = options
        self.start = _layers_of(options.start_model)
        self.budget = _budget_for(options, self.start)
        self.session = Session(data, options, monitor, n_examples=_SHAPE_EXAMPLES, colour=True)
        self.whole_image = bool(options.whole_image)
        if options.whole_image is None:
            self.whole_image = needs_whole_image(data, self.session.basis.model)
        if self.whole_image and options.reflect is None and self.session.basis.model.reflect:
            # Parts that move apart have not turned over, however the shape may look.
            upright = replace(options, reflect=False)
            self.session = Session(data, upright, monitor, n_examples=_SHAPE_EXAMPLES, colour=True)
        self.shape = self.session.basis.model
        self.side = self.budget.whole_image_side if self.whole_image else self.budget.side
        self.planes = 3 if self.session.examples.colour else 1
        shares = np.bincount(self.session.scenes.of_sample) / len(data)
        self.fold = int(abs(shares - _HELD_OUT_SHARE).argmin())

    def run(self) -> bytes:
        session = self.session
        examples = np.clip(_EXAMPLES_PER_PHOTO * len(session.data), *self.budget.example_range)
        # A larger crop gets fewer examples, in about the same time.
        n_examples = int(examples * (self.budget.side / self.side) ** 2)
        makers = example_makers(
            session,
            session.scenes.of_sample == self.fold,
            n_examples=n_examples,
            side=self.side,
            whole_image=self.whole_image,
        )
        seen, unseen = makers.seen_trials, makers.unseen_trials
        layers = train_layers(
            plan_layers(self.budget.widths, session.basis.n_points),
            makers=makers,
            n_examples=n_examples,
            start=self.start,
            rng=session.generator("network"),
            monitor=session.monitor,
        )
        parts = self._parts(layers.held_out)
        errors = {one: self._usual_error(parts, layers.held_out, one, unseen) for one in _TRUSTS}
        trust = min(
            one for one in _TRUSTS if errors[one] <= _TRUST_ALLOWANCE * min(errors.values())
        )
        parts = replace(parts, steps=(self._step(layers.held_out, trust),))
        trials = self._trials(parts, [unseen] * _UNSEEN_TRIALS + [seen] * _SEEN_TRIALS)
        point_limit = float(self.options.tolerance or DEFAULT_POINT_TOLERANCE)
        mean_limit = _MEAN_LIMIT_SHARE * point_limit
        judge = calibrated_judge(trials, mean_limit=mean_limit, point_limit=point_limit)
        detectors, places = self._finders()
        parts = replace(parts, judge=judge, detector=detectors[self.fold], places=places[self.fold])
        held_out = Model(packed(session, parts, "network", {}))
        facts = {
            **held_out_facts(session, held_out, held_out_samples(session, self.fold), mean_limit),
            "held_out_fold": self.fold,
            "tolerance": mean_limit,
            "point_tolerance": point_limit,
            "quality": self.options.chosen_quality,
            "whole_image": self.whole_image,
        }
        final = replace(
            parts,
            steps=(self._step(layers.final, trust),),
            detector=detectors[FINAL],
            places=places[FINAL],
        )
        return packed(session, final, "network", facts)

    def _trials(self, parts: ModelParts, makers: Sequence[ExampleMaker]) -> Trials:
        return run_trials(
            Model(packed(self.session, parts, "network", {})),
            makers,
            whole_image=self.whole_image,
            rng=self.session.generator("judge"),
            monitor=self.session.monitor,
        )

    def _usual_error(
        self, parts: ModelParts, layers: tuple[Layer, ...], trust: float, unseen: ExampleMaker
    ) -> float:
        trusting = replace(parts, steps=(self._step(layers, trust),))
        errors = self._trials(trusting, [unseen] * _TRUST_TRIALS).mean_errors
        return float(np.median(errors[np.isfinite(errors)]))

    def _step(self, layers: tuple[Layer, ...], trust: float = 1) -> NetworkStep:
        return NetworkStep(
            side=self.side,
            planes=self.planes,
            whole_image=1 if self.whole_image else 0,
            close_up=CLOSE_UP if self.whole_image else None,
            fill=None if self.whole_image else FILL,
            iterations=1 if self.whole_image else _MOST_LOOKS,
            trust=trust,
            layers=layers,
        )

    def _parts(self, layers: tuple[Layer, ...]) -> ModelParts:
        """A look at the whole image is the same from every start, so it gets only one."""
        orientations = self.session.orientations
        other_starts = retries(self.session.basis.extent)[:_RETRIES]
        return ModelParts(
            shape=self.shape,
            steps=(self._step(layers),),
            tracking_step=0,
            orientations=orientations[:1] if self.whole_image else orientations,
            retries=other_starts[:0] if self.whole_image else other_starts,
            judge=NetworkJudge.always_sure(),
        )

    def _finders(self) -> tuple[Sequence[Detector | None], Sequence[Array | None]]:
        """The detector and the usual places of each fold model, and of the final one."""
        nothing = [None] * MODELS
        if not self.options.detector:
            return nothing, nothing
        if not self.whole_image:
            return train_detectors(self.session), usual_places(self.session)
        examples = self.session.examples
        shares = object_sizes(as_pairs(examples.shapes)) / examples.photos.sizes.max(axis=1)
        return [WholeImageDetector(share=min(1.0, float(np.median(shares))))] * MODELS, nothing


def _layers_of(start: Model | None) -> Sequence[Layer] | None:
    """The layers of the Network to start from."""
    if start is None:
        return None
    tensors = start._contents
    return [Layer.of(tensors.group(f"steps.0.network.layers.{i}")) for i in range(N_LAYERS)]


def _budget_for(options: NetworkOptions, start: Sequence[Layer] | None) -> Budget:
    """The quality's budget. A start brings its own widths, which may be those of no quality."""
    budget = _BUDGETS[options.chosen_quality]
    if start is None:
        return budget
    widths = widths_of([len(layer.scales) for layer in start])
    if options.quality is not None and widths != budget.widths:
        alike = [f"quality={name!r}" for name, one in _BUDGETS.items() if one.widths == widths]
        raise InputError(
            f"start= is a Network of another size, that of {alike[0] if alike else 'no quality'}: "
            "leave quality out"
        )
    return replace(budget, widths=widths)
