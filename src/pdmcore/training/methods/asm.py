"""The active shape model: local models of each landmark, at several resolutions.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.model.parts.features import Descriptors
from pdmcore.model.parts.steps import AsmStep, PatchMatchers, ProfileMatchers
from pdmcore.training.folds import MODELS
from pdmcore.training.method import Method
from pdmcore.training.options import AsmOptions
from pdmcore.training.search import TrainedSearch
from pdmcore.training.session import Session
from pdmcore.training.steps.experts import TrainedExperts, experts_at
from pdmcore.training.steps.matchers import contour_chains, train_patches, train_profiles
from pdmcore.training.steps.prior import with_prior
from pdmcore.training.steps.validation import Validation

_EXAMPLES = 600
_COARSEST_WIDTH = 18  # samples across the object
_FINEST_WIDTH_RANGE = (45, 170)  # samples across the object
_PIXELS_PER_SAMPLE = 2  # at the finest level, as far as _FINEST_WIDTH_RANGE allows
_LEVEL_RATIO = 1.8  # the most by which a level is finer than the last
_PATCH_ITERATIONS = 2  # at each level; a patch leads straight to its point
_PROFILE_ITERATIONS = 4  # at each level; a profile leads only a few samples towards its point
_LEAST_GAP = 1.5  # samples between the landmarks that a level uses
_TRACKING_LEVELS = 2  # the finest ones, which suffice while an object moves as foreseen


@dataclass
class AsmMethod(Method):
    options: AsmOptions
    # An ASM optimises the same local scores that presence reads, so it finds a likeness in almost
    # any picture.
    caution: ClassVar[float] = 4
    _prunes_profiles: ClassVar[bool] = False
    # A level leaves out the modes that move the points by fewer samples than this.
    _least_mode: ClassVar[float] = 0.15

    def session(self, data: Dataset, monitor: Monitor) -> Session:
        descriptor = self.options.descriptor
        if descriptor == "profile" and not data.contours:
            raise InputError(
                "profiles need contours, and these labels have none: use descriptor='patch'"
            )
        has_profiles = descriptor != "patch" and bool(data.contours)
        colour = descriptor != "auto" if self.options.colour is None else self.options.colour
        return Session(
            data, self.options, monitor, n_examples=_EXAMPLES, colour=has_profiles and colour
        )

    def search(self, session: Session) -> tuple[TrainedSearch, TrainedExperts]:
        search = self._levels(session)
        validation = Validation(session, search)
        if self.options.descriptor == "auto" and session.data.contours:
            # Profiles are exact on a clean edge, and mislead elsewhere.
            search = validation.cheaper_unless_worse(_without_profiles(search), search)
        search = with_prior(session, search, validation)
        return search, experts_at(session, search.finest_scale)

    def _levels(self, session: Session) -> TrainedSearch:
        """The search from coarse to fine."""
        scales = self._scales(session)
        is_led_by_patches = self.options.descriptor in ("auto", "patch")
        usual = _PATCH_ITERATIONS if is_led_by_patches else _PROFILE_ITERATIONS
        iterations = np.broadcast_to(self.options.iterations or usual, len(scales))
        levels = [
            self._level(session, level, scales, int(iterations[level]))
            for level in session.monitor.each("training", range(len(scales)))
        ]
        return TrainedSearch(
            kind="asm",
            steps=list(zip(*levels, strict=True)),
            tracking_step=max(0, len(scales) - _TRACKING_LEVELS),
            finest_scale=scales[-1],
            reads_colour=session.examples.colour,
            facts={"descriptor": self.options.descriptor, "levels": len(scales)},
        )

    def _scales(self, session: Session) -> list[float]:
        """Each level's scale, coarsest first."""
        extent = session.basis.extent
        native_width = session.examples.native_scale * extent
        finest = float(np.clip(native_width / _PIXELS_PER_SAMPLE, *_FINEST_WIDTH_RANGE))
        needed = math.ceil(math.log(finest / _COARSEST_WIDTH, _LEVEL_RATIO)) + 1
        widths = np.geomspace(finest, _COARSEST_WIDTH, self.options.n_levels or needed)
        return [float(width / extent) for width in reversed(widths)]

    def _level(
        self, session: Session, level: int, scales: list[float], iterations: int
    ) -> list[AsmStep]:
        """Each model's step at one level."""
        basis, scale, descriptor = session.basis, scales[level], self.options.descriptor
        rng = session.generator(f"steps.{level}")
        landmarks = basis.spread_points(_LEAST_GAP / scale, basis.n_points)
        landmarks = landmarks[session.data.visible[:, landmarks].any(axis=0)]
        is_finest = level == len(scales) - 1
        has_profiles = is_finest if descriptor == "auto" else descriptor != "patch"
        chains = contour_chains(session.data.contours if has_profiles else ())
        chains = chains[np.isin(chains[:, 1], landmarks)]
        patched = np.setdiff1d(landmarks, chains[:, 1]) if descriptor == "profile" else landmarks

        profiles: Sequence[ProfileMatchers | None] = [None] * MODELS
        if len(chains) > 0:
            profiles = train_profiles(
                session,
                scale=scale,
                chains=chains,
                half_length=self.options.profile_length,
                pruned=self._prunes_profiles,
                rng=rng,
            )
        patches: Sequence[PatchMatchers | None] = [None] * MODELS
        if len(patched) > 0:
            patches = train_patches(session, Descriptors(scale=scale, points=patched), rng)

        moves_in_samples = basis.deviations / np.sqrt(basis.n_points) * scale
        return [
            AsmStep(
                scale=scale,
                modes=int(np.count_nonzero(moves_in_samples > self._least_mode)),
                iterations=iterations,
                profiles=profiles[model],
                patches=patches[model],
            )
            for model in range(MODELS)
        ]


def _without_profiles(search: TrainedSearch) -> TrainedSearch:
    steps = [
        tuple(replace(step, profiles=None) for step in own if isinstance(step, AsmStep))
        for own in search.steps
    ]
    return replace(search, steps=steps, reads_colour=False)
