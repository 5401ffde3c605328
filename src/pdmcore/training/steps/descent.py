"""Supervised descent: a chain of learned linear updates, each trained on what the last leaves.

The Cascade and the AAM's default search are both this, on different features. Each training start
is advanced by the update that was learned without its fold, so later stages see the errors that
new images will bring and not those of an overfitted chain.
The constants were tuned on the training images of the data sets in support/trials.py.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.features import Descriptors, Texture
from pdmcore.model.parts.judge import PointwiseJudge
from pdmcore.model.parts.steps import RegressionStep
from pdmcore.training.examples.augmentation import augment
from pdmcore.training.examples.lighting import RELIGHT
from pdmcore.training.examples.starts import WIDE_SHARE, box_starts, jittered
from pdmcore.training.folds import FOLDS, MODELS
from pdmcore.training.search import TrainedSearch, fit_from
from pdmcore.training.session import Session
from pdmcore.training.solvers.stage import Patches, Stage
from pdmcore.training.states import POSE_TERMS, as_complex

LEAST_GROWTH = 1.65
"""Each stage should be this many times as fine as the last, on average. Fold models of a few photos
can be so poor that their error never calls for the detail that would mend it."""

# Scarce photos get fewer wide starts, as what little they teach should serve the usual ones.
_SCARCE_WIDE_SHARE = 0.2
_MOST_ENLARGEMENT = 1.25  # sampling this much finer than the photos still helps a little
_LEAST_FINEST_WIDTH = 64  # samples across the object, which even tiny objects gain from
_TRUE_SHAPE_SHARE = 0.1  # of the starts, which have the true shape and not the mean
_RESTARTED_SHARE = 0.4  # of the starts, which are put afresh before each stage but the first
_RESTART_RANGE = (0.6, 2.0)  # how far from the truth a restart lies, in median errors
_FEATURE_REACH = 9  # samples that features read beyond a point
_ERROR_REACH = 2.5  # median errors by which a start may lie beyond the labels
_OUTLIER_FROM = 1.5  # median changes, beyond which a start's weight falls
_OUTLIER_POWER = 0.75  # how fast an outlier's weight falls; ½ would give Huber's loss
_FIRST_LOCAL_STAGE = 2  # until then, landmarks are too far out to find their places one by one
_FIRST_PENALTY = 0.02  # stands for the ridge penalty of a stage before the first
_PENALTY_GROWTH = 3  # a later search begins at this many times the last stage's penalty
# At this penalty the regression on all features adds nothing to the landmarks' own. Later stages
# have still less to find, so they do without it.
_USELESS_PENALTY = 10.0
_MEASURED_STARTS = 2000  # at most, which give the median error to a few percent


class SupervisedDescent:
    """The training starts, and each model's steps so far."""

    def __init__(
        self,
        session: Session,
        *,
        n_starts: int,
        rng: np.random.Generator,
    ) -> None:
        self._session = session
        self._rng = rng
        self._steps: list[list[RegressionStep]] = [[] for _ in range(MODELS)]
        self._penalty = _FIRST_PENALTY
        self._stages_done = 0
        examples, basis, scarcity = session.examples, session.basis, session.scarcity
        wide_share = WIDE_SHARE + scarcity * (_SCARCE_WIDE_SHARE - WIDE_SHARE)

        # Each example has some starts that go through the whole chain, then some that restart.
        each = max(2, round(n_starts / len(examples)))
        restarts = np.arange(each) >= round(each * (1 - _RESTARTED_SHARE))
        self._restarts = np.tile(restarts, len(examples))
        self._labels = np.repeat(examples.points, each, axis=0)
        self._targets = np.repeat(basis.states(examples.points), each, axis=0)
        self._folds = np.repeat(session.example_folds, each)
        rotations = np.repeat(session.rotations, each)
        self._states = box_starts(basis, self._labels, rotations, rng, wide_share=wide_share)
        true_shape = rng.random(len(self._states)) < _TRUE_SHAPE_SHARE
        self._states[true_shape, POSE_TERMS:] = self._targets[true_shape, POSE_TERMS:]
        self._median_error = self._measure_error()

    def follow(self, search: TrainedSearch) -> None:
        """Lets another search take the place of the coarse stages: the starts become its fits."""
        session, examples, basis = self._session, self._session.examples, self._session.basis
        judge = PointwiseJudge.blind(basis.n_points, search.finest_scale, search.step_cues)
        models = [search.build(session, fold, judge) for fold in range(FOLDS)]
        chained = np.flatnonzero(~self._restarts).reshape(len(examples), -1)

        def fits_to(index: int, rng: np.random.Generator) -> Array:
            rows = chained[index]
            scene = examples.draw(
                index, scale=search.finest_scale, colour=search.reads_colour, occluded=True
            )
            augment(scene, RELIGHT, rng)
            model, starts = models[self._folds[rows[0]]], scene.place(self._states[rows])
            fits = [fit_from(model, scene.image, start).points for start in basis.points(starts)]
            return scene.to_model(as_complex(np.array(fits)))

        fitted = session.workers.map_random(fits_to, len(examples), self._rng)
        self._states[chained.ravel()] = basis.states(np.concatenate(fitted))
        self._median_error = self._measure_error()
        self._stages_done = _FIRST_LOCAL_STAGE

    def median_error(self) -> float:
        """Of the starts that have been through the whole chain, held out, in model units."""
        return self._median_error

    def next_scale(self, samples_per_error: float, width_range: tuple[float, float]) -> float:
        """The scale at which the median error is that many samples, within limits on the width."""
        extent = self._session.basis.extent
        native_width = self._session.examples.native_scale * extent
        useful_width = max(_LEAST_FINEST_WIDTH, _MOST_ENLARGEMENT * native_width)
        coarsest, finest = width_range
        width = samples_per_error / self.median_error() * extent
        return min(max(width, coarsest), finest, useful_width) / extent

    def add_stage(
        self,
        features: Descriptors | Texture,
        *,
        most_rank: int,
        most_inputs: int | None = None,
        patches: Patches | None = None,
    ) -> None:
        """Learns one more update.

        Args:
            most_inputs: descriptors are compressed to this many values.
            patches: of a texture, from which each landmark also learns by itself, as it always
                does from its descriptor.
        """
        if isinstance(features, Descriptors):
            patches = Patches.of(features)
        basis = self._session.basis
        states = self._states if self._stages_done == 0 else self._restarted()
        values = self._measure(features, states)
        workers = self._session.workers
        stage = Stage(
            basis, features, values=values, states=states, folds=self._folds, workers=workers
        )
        has_local = False
        if patches is not None and self._stages_done >= _FIRST_LOCAL_STAGE:
            stage.add_local(patches, self._labels, self._restarts)
            has_local = True

        changes = basis.changes(states, self._targets)
        row_weights = _robust_weights(changes)
        if not has_local or self._penalty < _USELESS_PENALTY:
            guess = min(_PENALTY_GROWTH * self._penalty, _USELESS_PENALTY)
            self._penalty = stage.add_global(
                changes, row_weights, most_inputs=most_inputs, first_penalty=guess
            )
        held_out_changes, new_steps = stage.finish(row_weights, most_rank)
        self._states = basis.advance(states, held_out_changes)
        self._median_error = self._measure_error()
        self._stages_done += 1
        for steps, step in zip(self._steps, new_steps, strict=True):
            steps.append(step)

    def finish(self) -> list[tuple[RegressionStep, ...]]:
        """Each model's steps."""
        return [tuple(steps) for steps in self._steps]

    def _measure_error(self) -> float:
        chained = np.flatnonzero(~self._restarts)
        rows = chained[:: 1 + len(chained) // _MEASURED_STARTS]
        points = self._session.basis.points(self._states[rows])
        return float(np.median(abs(points - self._labels[rows]).mean(axis=1)))

    def _measure(self, features: Descriptors | Texture, states: Array) -> Array:
        examples, basis = self._session.examples, self._session.basis
        colour = isinstance(features, Texture) and features.reads_colour
        values = examples.measure(
            basis.sampler(features=features).features,
            states.reshape(len(examples), -1, basis.n_terms),
            scale=features.scale,
            reach=_FEATURE_REACH / features.scale + _ERROR_REACH * self.median_error(),
            rng=self._rng,
            colour=colour,
            augmentations=RELIGHT if colour else self._session.scarcity_augmentations,
        )
        return values.reshape(len(states), -1)

    def _restarted(self) -> Array:
        """The states, with some put afresh at a random offset from the truth.

        The residuals of earlier stages are mostly unpredictable from the features, so a stage
        trained only on them learns updates near zero. It could neither finish a fit nor follow a
        video.
        """
        targets = self._targets[self._restarts]
        errors = self.median_error() * self._rng.uniform(*_RESTART_RANGE, len(targets))
        states = self._states.copy()
        states[self._restarts] = jittered(self._session.basis, targets, errors, self._rng)
        return states


def _robust_weights(changes: Array) -> Array:
    """(rows, 1): less than 1 for starts so far out that they would dominate a sum of squares."""
    sizes = np.linalg.norm(changes, axis=1, keepdims=True)
    limit = _OUTLIER_FROM * np.median(sizes)
    return np.asarray(np.minimum(1, limit / np.maximum(sizes, 1e-9)) ** _OUTLIER_POWER)
