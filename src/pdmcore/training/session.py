"""What every part is trained from: the examples, their folds, and a shape model."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.scenes import scene_folds
from pdmcore.training.examples.augmentation import Augmentation, Sometimes
from pdmcore.training.examples.content import SwapBackground
from pdmcore.training.examples.lighting import RELIGHT, invert
from pdmcore.training.examples.variants import Examples
from pdmcore.training.folds import FOLDS
from pdmcore.training.options import Options
from pdmcore.training.orientations import choose_orientations
from pdmcore.training.shape_models import (
    MOST_MODES,
    detailed_model,
    requested_model,
    same_handed,
)
from pdmcore.training.splits import Split, plan_splits
from pdmcore.training.states import ShapeBasis
from pdmcore.training.workers import Workers

# Most counts of scenes and inputs suit this many photos or more. Fewer photos have less to teach,
# so their counts shrink in proportion.
_FULL_EFFORT_PHOTOS = 150
_LEAST_EFFORT = 0.5  # the share of those counts that even the fewest photos get
_MEASURING_EFFORT = 0.5  # the share for fold models that serve only to measure errors
_PHOTOS_PER_COUNT = 2000  # for each so many, confidence learns from its usual count of fits again
_MOST_COUNTS = 6  # the most times that confidence gets its usual count of fits

# Scarcity falls from 1 to 0 between these numbers of photos. It is not cross-validated, since
# trying both ways would double the training.
_SCARCE_PHOTOS = (10, 30)
# The augmentations of scarce photos were tuned on five to ten of hands, faces, teeth and wings.
_BACKDROPS = 40  # pictures that are made to be swapped in as backgrounds
_SWAPPED_SHARE = 0.5  # of the examples of scarce photos, which get another background
_INVERTED_SHARE = 0.15  # of the examples of scarce photos, which are shown as negatives


class Session:
    """One training run. Nothing in it changes, so parts can be trained in any order.

    Args:
        whole_image: whether the steps look at the whole picture.
        effort: the share of the usual scenes and starts that each part gets.
        lighting: the augmentations under which local experts learn.
        widen: makes the shape model that the fitter drives from that of the examples.

    Attributes:
        data: the labels in two dimensions. `depths` (samples, points) is their third, or None.
        basis: the shape model that the fitter will drive.
        detailed: one that follows the labels closely, for sampling images at them. It is the same
            unless the options limit the modes.
        orientations: the rotations and mirrorings that fits start from.
        rotations: how far each example was rotated from the nearest of those, in radians.
        scenes: which samples are copies or neighbouring frames.
        splits: the ways in which pictures are held out. `folds` is the one that this session uses.
    """

    def __init__(
        self,
        data: Dataset,
        options: Options,
        monitor: Monitor,
        *,
        n_examples: int,
        colour: bool,
        most_modes: int = MOST_MODES,
        whole_image: bool = False,
        effort: float = 1,
        lighting: tuple[Augmentation, ...] = RELIGHT,
        widen: Callable[[ShapeModel], ShapeModel] | None = None,
    ) -> None:
        self.depths = data.shapes[..., 2] if data.shapes.shape[2] == 3 else None
        self.data = data = data.without_depth()
        self.options = options
        self.monitor = monitor
        self.whole_image = whole_image
        self.workers = Workers(monitor, options.threads)
        self._effort = effort
        self.lighting = lighting
        requested = requested_model(data, options)
        self.examples = Examples(
            data,
            count=n_examples,
            colour=colour or options.has_network,
            reflect=options.reflect,
            whole=whole_image,
            backgrounds=options.backgrounds,
            rng=self.generator("examples"),
            workers=self.workers,
        )
        if widen is None:
            self.detailed = ShapeBasis(detailed_model(self.examples, options, most_modes))
        else:
            self.detailed = ShapeBasis(widen(self.examples.basis.model))
        if requested is None:
            self.basis = self.detailed
        else:
            self.basis = ShapeBasis(same_handed(requested, self.examples.basis))
        self.orientations, self.rotations = self._orient()
        self.scenes = scene_folds(
            data, folds=FOLDS, seed=options.seed, signatures=self.examples.photos.signatures
        )
        self.splits = plan_splits(data, self.scenes, has_network=options.has_network)
        self.folds = self.splits[0]

    @property
    def example_folds(self) -> Array:
        """Each example's fold. Those of an only photo are dealt among all the folds."""
        if len(self.data) == 1:
            return np.arange(len(self.examples)) % FOLDS
        return np.asarray(self.folds.of_sample[self.examples.sample])

    @property
    def may_leave_model(self) -> bool:
        """Whether fitted points may leave the shape model: not if options limit or clip modes."""
        return self.basis is self.detailed and self.options.restriction == "soft"

    @property
    def scarcity(self) -> float:
        """From 0 to 1: how far the photos are so few that a model could learn them by heart."""
        return float(np.interp(len(self.data), _SCARCE_PHOTOS, (1, 0)))

    @cached_property
    def scarcity_augmentations(self) -> tuple[Augmentation, ...]:
        """The augmentations for a step that could learn scarce photos by heart."""
        if self.scarcity == 0:
            return RELIGHT
        backdrops = self.examples.backgrounds.pool(_BACKDROPS, self.generator("backdrops"))
        return (
            Sometimes(self.scarcity * _SWAPPED_SHARE, SwapBackground(backdrops)),
            Sometimes(self.scarcity * _INVERTED_SHARE, invert),
            *RELIGHT,
        )

    def measuring(self, split: Split) -> Self:
        """The same session on another split, and with less effort."""
        session = copy.copy(self)
        session.folds = split
        session._effort *= _MEASURING_EFFORT
        return session

    def for_effort(self, count: int) -> int:
        """This session's share of a count of scenes or starts."""
        return max(1, round(self._effort * count))

    def for_dataset_size(self, count: int) -> int:
        """As `for_effort`, and reduced further where the photos are too few to fill the count."""
        share = float(np.clip(len(self.data) / _FULL_EFFORT_PHOTOS, _LEAST_EFFORT, 1))
        return self.for_effort(round(share * count))

    @property
    def fit_count_factor(self) -> int:
        """How many times the usual number of fits the photos are enough to judge."""
        return int(np.clip(len(self.data) // _PHOTOS_PER_COUNT, 1, _MOST_COUNTS))

    def generator(self, part: str) -> np.random.Generator:
        """A new generator whose numbers depend only on the seed and on the part's name."""
        seeds = np.random.SeedSequence(self.options.seed, spawn_key=tuple(part.encode()))
        return np.random.default_rng(seeds)

    def _orient(self) -> tuple[Array, Array]:
        poses = self.examples.poses
        # The examples' frame and the fitter's differ by a small rotation, or a half turn at a tie.
        offset = np.angle(self.examples.basis.mean @ self.basis.mean.conj())
        sign = np.where(poses.mirrored, -1, 1)
        orientations, residuals = choose_orientations(
            poses.angle + sign * offset,
            np.asarray(poses.mirrored),
            reflect=self.basis.model.reflect,
        )
        return orientations, (sign * residuals)[self.examples.source] - offset
