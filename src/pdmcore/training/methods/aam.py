"""The active appearance model, with a learned search or with Cootes's.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.training.method import Method
from pdmcore.training.options import AamOptions
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.steps.appearance import AppearanceData
from pdmcore.training.steps.appearance_steps import refining_steps, search_steps
from pdmcore.training.steps.descent import LEAST_GROWTH, SupervisedDescent
from pdmcore.training.steps.experts import TrainedExperts, experts_at
from pdmcore.training.steps.prior import with_prior
from pdmcore.training.steps.textures import CHANNELS, Mesh, steady_edges
from pdmcore.training.steps.validation import Validation

_EXAMPLES_PER_PHOTO = 4
_EXAMPLE_RANGE = (600, 3000)

# The learned search. `CascadeBudget` says what these mean.
_STAGES = 5
_REPEATS = 1
_LEAST_STARTS = 6000
_LEAST_STARTS_PER_EXAMPLE = 4
_WIDTH_RANGE = (26, 160)
_SAMPLES_PER_ERROR = 2.3
_MOST_FEATURES = 1600
_MOST_RANK = 40
_BAND = 3.5  # samples that a texture reaches outside the mesh, to see both sides of an outline
_SPACING = {"grey": 1.5, "colour": 1.5, "gradient": 3.0}  # samples between a texture's pixels

# Cootes's search over the combined parameters.
_COARSEST_PIXELS = 120
_LEVEL_RATIO = 3.5  # about how many times more pixels a level has than the last
_ITERATIONS = 10  # at each level, as in the paper
_LEVEL_BAND = 2.5  # texture pixels
_TRACKING_LEVELS = 2  # the finest ones, which suffice while an object moves as foreseen


@dataclass
class AamMethod(Method):
    options: AamOptions

    @property
    def _wants_colour(self) -> bool:
        return self.options.texture in ("auto", "colour")

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        n_examples = int(np.clip(_EXAMPLES_PER_PHOTO * len(data), *_EXAMPLE_RANGE))
        return Session(
            data, self.options, monitor, n_examples=n_examples, colour=self._wants_colour
        )

    def search(self, session: Session) -> tuple[TrainedSearch, TrainedExperts]:
        options = self.options
        mesh = Mesh(session)
        kind = options.texture
        if self._wants_colour:
            kind = "colour" if session.examples.colour else "grey"
        layout = mesh.lay_out(kind, spacing=mesh.spacing_for(options.texture_pixels))
        data = AppearanceData(
            session,
            layout,
            texture_variance=options.texture_variance,
            appearance_variance=options.appearance_variance,
        )
        if options.search == "appearance":
            search = _appearance_search(data, mesh, kind, options.texture_pixels)
        else:
            search = _learned_search(
                session, mesh, "gradient" if options.texture == "auto" else kind
            )
        validation = Validation(session, search)
        if options.search == "learned":
            search = validation.iterated(validation.iterated(search, step=0), step=-1)
        if options.refine > 0:
            search = _refined(search, data, options.refine)
        facts: dict[str, str | int] = {
            "search": options.search,
            "texture": kind,
            "texture_pixels": len(layout.pixels),
        }
        search = replace(search, appearance=data.part(), facts=facts)
        return with_prior(session, search, validation), experts_at(session, search.finest_scale)


def _learned_search(session: Session, mesh: Mesh, kind: str) -> TrainedSearch:
    rng = session.generator("steps")
    n_starts = max(_LEAST_STARTS, _LEAST_STARTS_PER_EXAMPLE * len(session.examples))
    descent = SupervisedDescent(session, n_starts=n_starts, rng=rng)
    coarsest, finest = _WIDTH_RANGE
    growth = LEAST_GROWTH**session.scarcity
    for stage in session.monitor.each("training", range(_STAGES + _REPEATS)):
        if stage < _STAGES:
            scale = descent.next_scale(_SAMPLES_PER_ERROR, (coarsest * growth**stage, finest))
            dense = mesh.lay_out(
                kind, spacing=_SPACING[kind] / scale, band=_BAND / scale, scale=scale
            )
            layout = steady_edges(session, dense, _MOST_FEATURES // CHANNELS[kind], rng)
            # Scarce photos cannot teach a regression on the whole texture by themselves.
            patches = layout.patches(session.basis) if session.scarcity > 0 else None
        descent.add_stage(layout.texture, patches=patches, most_rank=_MOST_RANK)
    return TrainedSearch(
        kind="aam",
        steps=descent.finish(),
        tracking_step=_STAGES - 1,
        finest_scale=scale,
        reads_colour=layout.texture.reads_colour,
    )


def _appearance_search(data: AppearanceData, mesh: Mesh, kind: str, n_pixels: int) -> TrainedSearch:
    n_levels = max(1, round(math.log(n_pixels / _COARSEST_PIXELS, _LEVEL_RATIO)) + 1)
    pixel_counts = reversed(np.geomspace(n_pixels, _COARSEST_PIXELS, n_levels))
    spacings = [mesh.spacing_for(count) for count in pixel_counts]
    levels = [mesh.lay_out(kind, spacing=each, band=_LEVEL_BAND * each) for each in spacings]
    return TrainedSearch(
        kind="aam",
        steps=search_steps(data, levels, _ITERATIONS, data.session.generator("steps")),
        tracking_step=max(0, n_levels - _TRACKING_LEVELS),
        finest_scale=levels[-1].texture.scale,
        reads_colour=levels[-1].texture.reads_colour,
    )


def _refined(search: TrainedSearch, data: AppearanceData, iterations: int) -> TrainedSearch:
    last_steps = refining_steps(data, iterations)
    return replace(
        search,
        steps=[(*steps, last) for steps, last in zip(search.steps, last_steps, strict=True)],
        reads_colour=search.reads_colour or data.layout.texture.reads_colour,
    )
