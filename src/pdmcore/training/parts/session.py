"""What every part is trained from: the examples, their folds, and a shape model."""

import copy
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.progress import Monitor
from pdmcore.data.dataset import Dataset
from pdmcore.shape.scenes import RUNS_A_FOLD, scene_folds
from pdmcore.training.augment.examples import Examples
from pdmcore.training.folds import FOLDS
from pdmcore.training.options import Options
from pdmcore.training.parts.orientations import choose_orientations
from pdmcore.training.parts.shape_models import (
    MOST_MODES,
    detailed_model,
    requested_model,
    same_handed,
)
from pdmcore.training.states import ShapeBasis
from pdmcore.training.workers import Workers

# A fold model must see most of the data, or it says little about the final model's errors.
_LARGEST_FOLD_SHARE = 0.45
# A scene that is longer than this many runs is footage. A fold of it would hide whole poses.
_LONGEST_SCENE = 2
# Most counts of scenes and inputs are for this many photos or more. Fewer photos have less to
# teach, and get less, down to the least share.
_FULL_EFFORT_PHOTOS = 150
_LEAST_EFFORT = 0.5
_SCARCE_PHOTOS = (10, 30)  # up to the first count photos are scarce, and from the second not at all
_MEASURING_EFFORT = 0.5  # the share for fold models that serve only to measure errors


class Session:
    """One training run. Nothing in it changes, so parts can be trained in any order.

    Attributes:
        basis: the shape model that the fitter will drive.
        detailed: one that follows the labels closely, for sampling images at them. It is the same
            unless the options limit the modes.
        orientations: the rotations and mirrorings that fits start from.
        rotations: how far each example was rotated from the nearest of those, in radians.
        scenes: folds that keep subjects, copies and neighbouring frames together.
        sample_folds: each sample's fold in training. These are the folds of `scenes`; or, for
            footage and for very uneven groups, short runs of neighbours dealt in turn.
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
    ) -> None:
        self.data = data
        self.options = options
        self.monitor = monitor
        self.workers = Workers(monitor, options.threads)
        requested = requested_model(data, options)
        self.examples = Examples(
            data,
            count=n_examples,
            colour=colour,
            reflect=options.reflect,
            rng=self.generator("examples"),
            workers=self.workers,
        )
        self.detailed = ShapeBasis(detailed_model(self.examples, options, most_modes))
        if requested is None:
            self.basis = self.detailed
        else:
            self.basis = ShapeBasis(same_handed(requested, self.examples.basis))
        self.orientations, self.rotations = self._orient()
        self.scenes = scene_folds(
            data, folds=FOLDS, seed=options.seed, signatures=self.examples.photos.signatures
        )
        self.sample_folds = self._learning_folds()
        self._effort = 1.0

    @property
    def folds(self) -> Array:
        """Each example's fold."""
        return np.asarray(self.sample_folds[self.examples.sample])

    @property
    def scarcity(self) -> float:
        """From 0 to 1: how far the photos are so few that a model could learn them by heart."""
        return float(np.interp(len(self.data), _SCARCE_PHOTOS, (1, 0)))

    @property
    def splits_scenes(self) -> bool:
        """Whether the fold models have seen the subjects that they are tested on."""
        return not np.array_equal(self.sample_folds, self.scenes.of_sample)

    def with_whole_scenes(self) -> Self:
        """The same session on the folds of `scenes`, however uneven, and with less effort."""
        session = copy.copy(self)
        session.sample_folds = self.scenes.of_sample
        session._effort = _MEASURING_EFFORT
        return session

    def pared(self, count: int) -> int:
        """A count of scenes or starts: all of it, unless the models only measure errors."""
        return round(self._effort * count)

    def scaled(self, count: int) -> int:
        """The same, for a count that is worth less the fewer the photos are."""
        share = float(np.clip(len(self.data) / _FULL_EFFORT_PHOTOS, _LEAST_EFFORT, 1))
        return self.pared(round(share * count))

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

    def _learning_folds(self) -> Array:
        """The folds of `scenes`, unless they hide too much of what the final model will see."""
        n_samples = len(self.data)
        n_runs = min(n_samples, RUNS_A_FOLD * FOLDS)
        is_uneven = np.bincount(self.scenes.of_sample).max() > _LARGEST_FOLD_SHARE * n_samples
        longest_scene = np.bincount(self.scenes.scenes).max()
        is_footage = (
            self.data.groups is None and longest_scene > _LONGEST_SCENE * n_samples / n_runs
        )
        if is_uneven or is_footage:
            return np.arange(n_samples) * n_runs // n_samples % FOLDS
        return self.scenes.of_sample
