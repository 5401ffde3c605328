"""Supervised descent: a chain of learned linear updates, each trained on what the last leaves.

The Cascade and the AAM's default search are both this, on different features. Each training start
is advanced by the update that was learned without its fold, so later stages see the errors that
new images will bring and not those of an overfitted chain.
"""

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.examples import FOLDS
from pdmcore.train.session import Session
from pdmcore.train.space import POSE_TERMS
from pdmcore.train.stage import Stage
from pdmcore.train.starts import box_starts, jittered, point_errors

# Sampling finer than the photos helps a little, and more when the objects are tiny.
_MOST_ENLARGEMENT, _FINEST_FOR_SMALL = 1.25, 64
# This share of the starts is a shape near the truth rather than the mean shape in a box.
_SHAPE_START_SHARE = 0.1
# Before each later stage, this share of the starts is put at these multiples of the median error.
_NUDGED_SHARE, _NUDGES = 0.4, (0.6, 2.0)
# A start's weight falls once its error passes this many times the median.
_OUTLIER = 1.5
# Until this stage, landmarks are too far out to find their places one by one.
_FIRST_LOCAL_STAGE = 2
# The search for a stage's ridge penalty begins at the last stage's, or at this if that is less.
_HIGHEST_GUESS = 3.0
FEW_PHOTOS = (150, 60, 20, 12)  # below each of these counts, the last stage runs once more


class Descent:
    """The training starts, and the steps learned so far (for each fold, then for all the data)."""

    def __init__(self, session: Session, starts: int) -> None:
        self._session = session
        self.steps: list[list[Tensors]] = [[] for _ in range(FOLDS + 1)]
        examples, space, rng = session.examples, session.space, session.rng
        # Each example has some starts that go through the chain, then some that are nudged.
        each = max(2, round(starts / len(examples)))
        self._own = np.tile(np.arange(each) < round(each * (1 - _NUDGED_SHARE)), len(examples))
        self._points = np.repeat(examples.points, each, axis=0)
        self._targets = np.repeat(space.states(examples.points), each, axis=0)
        self._fold = np.repeat(examples.fold, each)
        self._states = box_starts(space, self._points, np.repeat(session.turns, each), rng)
        shaped = rng.random(len(self._states)) < _SHAPE_START_SHARE
        self._states[shaped, POSE_TERMS:] = self._targets[shaped, POSE_TERMS:]
        self._penalty = 0.1

    def errors(self) -> Array:
        """The held-out error of each start so far, as a share of the object's size."""
        space = self._session.space
        return point_errors(space, self._states[self._own], self._points[self._own]) / space.extent

    def next_scale(self, samples_per_error: float, widths: tuple[float, float]) -> float:
        """The scale at which the median error is that many samples, within limits on the width."""
        extent = self._session.space.extent
        native = self._session.examples.native_scale * extent
        finest = min(widths[1], max(_FINEST_FOR_SMALL, _MOST_ENLARGEMENT * native))
        width = np.clip(samples_per_error / np.median(self.errors()), widths[0], finest)
        return float(width) / extent

    def add_stage(self, features: Tensors, *, most_rank: int, most_inputs: int) -> None:
        """Learns one more update, from these descriptors or this texture."""
        examples, space = self._session.examples, self._session.space
        reach = 9 / features["scale"] + 2.5 * np.median(self.errors()) * space.extent
        states = self._nudged() if self.steps[0] else self._states
        raw = examples.measure(
            space.sampler(features=features).features,
            states.reshape(len(examples), -1, space.n_terms),
            features["scale"],
            reach,
            colour=features.get("channels") == 3,
        )
        stage = Stage(space, features, raw.reshape(len(states), -1), states, self._fold)

        changes = space.changes(states, self._targets)
        sizes = np.linalg.norm(changes, axis=1, keepdims=True)
        weights = np.minimum(1, _OUTLIER * np.median(sizes) / np.maximum(sizes, 1e-9)) ** 0.75
        if len(self.steps[0]) >= _FIRST_LOCAL_STAGE and "points" in features:
            stage.add_local(self._points, ~self._own)
        penalty = stage.add_global(changes, weights, most_inputs, self._penalty)
        self._penalty = min(penalty, _HIGHEST_GUESS)
        predicted, versions = stage.finish(weights, most_rank)
        self._states = space.advance(states, predicted)
        for steps, step in zip(self.steps, versions, strict=True):
            steps.append({"regression": step | {"iterations": 1}})

    def finish(self) -> list[list[Tensors]]:
        """Each version's steps. Few photos make for timid updates, so the last is then repeated."""
        photos = self._session.examples.n_plain
        for steps in self.steps:
            steps[-1]["regression"]["iterations"] = 1 + sum(photos < few for few in FEW_PHOTOS)
        return self.steps

    def _nudged(self) -> Array:
        """The states, with some put afresh at a random offset from the truth.

        What earlier stages leave is mostly what they cannot see. From that alone, a stage would
        learn to barely move, and could neither finish a fit nor follow a video.
        """
        space, rng = self._session.space, self._session.rng
        chosen = np.flatnonzero(~self._own)
        error = np.median(self.errors()) * space.extent * rng.uniform(*_NUDGES, len(chosen))
        states = self._states.copy()
        states[chosen] = jittered(space, self._targets[chosen], error, rng)
        return states
