"""Supervised descent: a chain of learned linear updates, each trained on what the last leaves.

The Cascade and the AAM's default search are both this, on different features. Each training start
is advanced by the update that was learned without its fold, so later stages see the errors that
new images will bring and not those of an overfitted chain.
"""

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.descriptors import Reducer
from pdmcore.train.examples import FOLDS
from pdmcore.train.ridge import FoldedRidge, quantise
from pdmcore.train.session import Session
from pdmcore.train.space import POSE_TERMS
from pdmcore.train.starts import box_starts, jittered, point_errors

# This share of the starts is a shape near the truth rather than the mean shape in a box.
_SHAPE_START_SHARE = 0.1
# Before each later stage, this share of the starts is put near the truth, as in tracking.
NUDGED_SHARE = 0.35
NUDGE = (0.5, 2.0)
# A start's weight falls once its error passes this many times the median.
OUTLIER = 1.5
# The rank stops growing when the directions left would add less than this share of the gain.
NEGLIGIBLE_GAIN = 0.01


class Descent:
    """The training starts, and the steps learned so far (for each fold, then for all the data)."""

    def __init__(self, session: Session, starts: int) -> None:
        self._session = session
        self.steps: list[list[Tensors]] = [[] for _ in range(FOLDS + 1)]
        examples, space, rng = session.examples, session.space, session.rng
        self._each = max(1, round(starts / len(examples)))
        self._points = np.repeat(examples.points, self._each, axis=0)
        self._targets = np.repeat(space.states(examples.points), self._each, axis=0)
        self._folds = [np.flatnonzero(np.repeat(examples.fold, self._each) == k) for k in range(FOLDS)]
        self._states = box_starts(space, self._points, np.repeat(session.turns, self._each), rng)
        shaped = rng.random(len(self._states)) < _SHAPE_START_SHARE
        self._states[shaped, POSE_TERMS:] = self._targets[shaped, POSE_TERMS:]
        self._penalty = 0.1

    def errors(self) -> Array:
        """The held-out error of each start so far, as a share of the object's size."""
        space = self._session.space
        return point_errors(space, self._states, self._points) / space.extent

    def add_stage(self, features: list[Tensors], *, most_rank: int, most_inputs: int) -> None:
        """Learns one more update, from these features."""
        session, space = self._session, self._session.space
        states = self._nudged() if self.steps[0] else self._states
        sampler = space.sampler(features=features)
        scale = max(part["scale"] for part in features)
        reach = 9 / min(part["scale"] for part in features) + 2.5 * np.median(self.errors()) * space.extent
        grouped = states.reshape(len(session.examples), self._each, -1)
        raw = session.examples.measure(sampler.features, grouped, scale, reach, colour=any(part.get("channels") == 3 for part in features)).reshape(len(states), -1)

        changes = space.changes(states, self._targets)
        sizes = np.linalg.norm(changes, axis=1)
        weights = np.minimum(1, OUTLIER * np.median(sizes) / np.maximum(sizes, 1e-9))[:, None] ** POWER
        reducer = Reducer(raw, features, most_inputs, session.rng)
        # The parameters get the features' spread, several times over, so they are barely shrunk.
        parameter_gains = (3 * reducer.spread / space.deviations).astype(np.float32)

        def inputs(rows: Array) -> Array:
            constant = np.full((len(rows), 1), 10 * reducer.spread, np.float32)
            return np.hstack([reducer(raw[rows]), states[rows, POSE_TERMS:] * parameter_gains, constant])

        design = [inputs(rows) * weights[rows] for rows in self._folds]
        targets = [changes[rows] * weights[rows] for rows in self._folds]
        versions, directions = self._regress(FoldedRidge(design, targets), np.concatenate(targets))
        rank = min(most_rank, directions.shape[1])

        moved = states.copy()
        for fold, solution in enumerate(versions):
            visual = solution[: reducer.size] @ directions[:, :rank]
            rest = solution[reducer.size :] @ directions[:, :rank] @ directions[:, :rank].T
            if fold < FOLDS:
                rows = self._folds[fold]
                predicted = design[fold] @ np.vstack([visual @ directions[:, :rank].T, rest])
                moved[rows] = space.advance(states[rows], predicted / weights[rows])
            byte_weights, gains = quantise(reducer.expand(visual).T)
            rest *= np.append(parameter_gains, 10 * reducer.spread)[:, None]
            step = {
                "features": features,
                "weights": byte_weights,
                "centres": np.rint(byte_weights @ reducer.mean.astype(float)).astype(np.int32),
                "update": np.vstack([gains[:, None] * directions[:, :rank].T, rest]),
            }
            self.steps[fold].append({"regression": step})
        self._states = moved
        self.rank = rank

    def _nudged(self) -> Array:
        """The states, with some put afresh near the truth: at a random offset, as in tracking."""
        space, rng = self._session.space, self._session.rng
        chosen = np.flatnonzero(rng.random(len(self._states)) < NUDGED_SHARE)
        error = np.median(self.errors()) * space.extent * rng.uniform(*NUDGE, len(chosen))
        states = self._states.copy()
        if MODE == 0:
            states[chosen] = jittered(space, self._targets[chosen], error, rng)
        elif MODE == 1:
            states[chosen] = jittered(space, self._states[chosen], error, rng)
        else:
            other = rng.integers(len(states), size=len(chosen))
            residual = space.changes(self._targets[other], self._states[other])
            base = self._targets if MODE == 2 else self._states
            states[chosen] = space.advance(base[chosen], residual * rng.uniform(*NUDGE, (len(chosen), 1)))
        return states

    def _regress(self, ridge: FoldedRidge, targets: Array) -> tuple[list[Array], Array]:
        """Each version's weights, and the directions of change worth keeping, best first.

        Every direction gets the penalty that suits it: fine detail needs more than the pose does.
        """
        penalties = ridge.best_penalties(self._penalty)
        self._penalty = penalties[1]
        predicted = ridge.held_out(self._penalty)[1].astype(float)
        directions = np.linalg.eigh(predicted.T @ predicted)[1].astype(np.float32)
        wanted = targets @ directions
        left = [np.square(ridge.held_out(p)[1] @ directions - wanted).sum(axis=0) for p in penalties]
        choice = np.argmin(left, axis=0)
        gains = np.maximum(np.square(wanted).sum(axis=0) - np.min(left, axis=0), 0)
        versions = [np.zeros(1, np.float32)] * (FOLDS + 1)
        for index, penalty in enumerate(penalties):
            own = directions[:, choice == index]
            if own.size:
                solutions = [*ridge.held_out(penalty)[0], ridge.solve(penalty)]
                versions = [a + b @ own @ own.T for a, b in zip(versions, solutions, strict=True)]
        order = np.argsort(-gains)
        rank = np.searchsorted(np.cumsum(gains[order]), (1 - NEGLIGIBLE_GAIN) * gains.sum()) + 1
        return versions, directions[:, order[: -(-rank // 4) * 4]]


MODE = 0
POWER = 0.75


