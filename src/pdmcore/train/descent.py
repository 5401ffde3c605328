"""Supervised descent: a chain of learned linear updates, each trained on what the last leaves.

The Cascade and the AAM's default search are both this, on different features. Each training start
is advanced by the update that was learned without its fold, so later stages see the errors that
new images will bring and not those of an overfitted chain. With descriptors, the regression only
corrects an update built landmark by landmark, which a few photos suffice for. The two add up to
one matrix, so a fit pays nothing for that.
"""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.descriptors import Reducer
from pdmcore.train.examples import FOLDS
from pdmcore.train.local import MIDDLE, Blocks, Movers
from pdmcore.train.ridge import FoldedRidge, quantise
from pdmcore.train.session import Session
from pdmcore.train.space import POSE_TERMS, as_complex, as_pairs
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
        self._folds = [np.flatnonzero(self._fold == fold) for fold in range(FOLDS)]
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
        return (
            float(np.clip(samples_per_error / np.median(self.errors()), widths[0], finest)) / extent
        )

    def add_stage(self, features: list[Tensors], *, most_rank: int, most_inputs: int) -> None:
        """Learns one more update, from these features."""
        session, space = self._session, self._session.space
        scales = [part["scale"] for part in features]
        reach = 9 / min(scales) + 2.5 * np.median(self.errors()) * space.extent
        states = self._nudged() if self.steps[0] else self._states
        raw = session.examples.measure(
            space.sampler(features=features).features,
            states.reshape(len(session.examples), -1, space.n_terms),
            max(scales),
            reach,
            colour=any(part.get("channels") == 3 for part in features),
        ).reshape(len(states), -1)
        reducer = Reducer(raw, features, most_inputs, session.rng)
        stage = _Stage(
            raw,
            reducer.mean,
            np.pad(states[:, POSE_TERMS:], [(0, 0), (0, 1)], constant_values=1),
            self._folds,
        )

        changes = space.changes(states, self._targets)
        sizes = np.linalg.norm(changes, axis=1, keepdims=True)
        weights = np.minimum(1, _OUTLIER * np.median(sizes) / np.maximum(sizes, 1e-9)) ** 0.75
        updates = np.zeros(
            (FOLDS + 1, raw.shape[1] + len(space.modes) + 1, space.n_terms), np.float32
        )
        if len(self.steps[0]) >= _FIRST_LOCAL_STAGE and all("points" in part for part in features):
            updates += self._local_updates(features, raw, reducer.mean, states)
        updates += self._global_updates(stage, reducer, changes - stage.predict(updates), weights)
        predicted = stage.predict(updates)
        directions = _principal_directions(predicted * weights)[:, ::-1][:, :most_rank]
        self._states = space.advance(states, predicted @ directions @ directions.T)

        for steps, update in zip(self.steps, updates @ directions, strict=True):
            byte_weights, gains = quantise(update[: raw.shape[1]].T)
            step = {
                "features": features,
                "weights": byte_weights,
                "centres": np.rint(byte_weights @ reducer.mean.astype(float)).astype(np.int32),
                "update": np.vstack([np.diag(gains), update[raw.shape[1] :]]) @ directions.T,
            }
            steps.append({"regression": step})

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

    def _local_updates(
        self, features: list[Tensors], raw: Array, mean: Array, states: Array
    ) -> Array:
        """The update that an ASM would make: each landmark measures, and the shape model arbitrates."""
        space = self._session.space
        points = np.concatenate([part["points"] for part in features])
        moves = ((self._points - space.points(states)) / as_complex(states[:, None, :2]))[
            :, points
        ].T
        nudged = ~self._own
        movers = Movers.train(
            Blocks(raw[nudged], self._fold[nudged]),
            moves[:, nudged],
            np.array(True),
            features[0]["scale"],
        )
        unit = np.full(space.n_points, space.n_points**-0.5)
        basis = as_pairs(np.vstack([space.mean, 1j * space.mean, unit, 1j * unit, space.modes]))[
            :, points
        ].transpose(1, 2, 0)
        prior = np.append(np.ones(POSE_TERMS), space.deviations**-2)
        weighted = movers.precisions @ basis
        covariance = np.linalg.inv(np.tensordot(basis, weighted, [(0, 1), (0, 1)]) + np.diag(prior))
        solved = movers.weights @ (movers.unbias.transpose(0, 2, 1) @ weighted @ covariance)
        visual = solved[:, :, :-1].reshape(FOLDS + 1, -1, space.n_terms)
        constant = solved[:, :, -1].sum(axis=1) + (mean - MIDDLE) @ visual
        pull = np.broadcast_to(
            -(prior[:, None] * covariance)[POSE_TERMS:],
            (FOLDS + 1, len(space.modes), space.n_terms),
        )
        return np.hstack([visual, pull, constant[:, None]])

    def _global_updates(
        self, stage: "_Stage", reducer: Reducer, changes: Array, weights: Array
    ) -> Array:
        """Ridge regression of the changes on all the features at once.

        Every direction of change gets the penalty that suits it: detail needs more than the pose.
        """
        # The parameters and the constant are scaled up, so that the penalty barely shrinks them.
        gains = (reducer.spread * np.append(3 / self._session.space.deviations, 10)).astype(
            np.float32
        )
        design = [
            np.hstack([reducer(stage.raw[rows]), stage.others[rows] * gains]) * weights[rows]
            for rows in self._folds
        ]
        targets = [changes[rows] * weights[rows] for rows in self._folds]
        ridge = FoldedRidge(design, targets)
        penalties = ridge.best_penalties(self._penalty)
        self._penalty = min(penalties[1], _HIGHEST_GUESS)
        directions = _principal_directions(ridge.held_out(penalties[1])[1])
        wanted = np.concatenate(targets)
        choice = np.argmin(
            [
                np.square((ridge.held_out(p)[1] - wanted) @ directions).sum(axis=0)
                for p in penalties
            ],
            axis=0,
        )
        solutions = np.zeros((FOLDS + 1, design[0].shape[1], changes.shape[1]), np.float32)
        for index in np.unique(choice):
            own = directions[:, choice == index]
            solutions += np.array(
                [*ridge.held_out(penalties[index])[0], ridge.solve(penalties[index])]
            ) @ (own @ own.T)
        return np.array(
            [
                np.vstack(
                    [reducer.expand(one[: reducer.size]), one[reducer.size :] * gains[:, None]]
                )
                for one in solutions
            ]
        )


@dataclass(frozen=True)
class _Stage:
    """A stage's inputs: features, their mean, then each start's parameters and a constant."""

    raw: Array
    mean: Array
    others: Array
    folds: list[Array]

    def predict(self, updates: Array) -> Array:
        """Each start's change, by the version (inputs, terms) that has not seen its fold."""
        predicted = np.empty((len(self.raw), updates.shape[2]), np.float32)
        for rows, update in zip(self.folds, updates[:FOLDS], strict=True):
            predicted[rows] = (self.raw[rows] - self.mean) @ update[: len(self.mean)] + self.others[
                rows
            ] @ update[len(self.mean) :]
        return predicted


def _principal_directions(rows: Array) -> Array:
    return np.linalg.eigh(rows.T.astype(float) @ rows)[1].astype(np.float32)
