"""One learned update: a matrix from [features, parameters, 1] to a change of pose and shape.

With descriptors it begins as the update that an ASM would make, landmark by landmark, which a few
photos suffice for. A ridge regression on all the features at once then corrects that as far as the
data allows. The two add up to one matrix, so a fit pays for only one.
"""

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.descriptors import Reducer
from pdmcore.train.examples import FOLDS
from pdmcore.train.local import MIDDLE, Blocks, Movers
from pdmcore.train.ridge import FoldedRidge, quantise
from pdmcore.train.space import POSE_TERMS, Space, as_complex, as_pairs

# The parameters and the constant enter the regression with this many times the features' spread,
# so that its penalty barely shrinks them.
_PARAMETER_GAIN, _CONSTANT_GAIN = 3, 10


class Stage:
    """The features `raw` at some states, and each version of the update learned from them."""

    def __init__(
        self, space: Space, features: Tensors, raw: Array, states: Array, fold: Array
    ) -> None:
        self._space, self._features, self._raw, self._states, self._fold = (
            space,
            features,
            raw,
            states,
            fold,
        )
        self._folds = [np.flatnonzero(fold == number) for number in range(FOLDS)]
        self._mean = raw.mean(axis=0).astype(np.float32)
        self._others = np.pad(states[:, POSE_TERMS:], [(0, 0), (0, 1)], constant_values=1)
        self._visual = np.zeros((FOLDS + 1, raw.shape[1], space.n_terms), np.float32)
        self._rest = np.zeros((FOLDS + 1, self._others.shape[1], space.n_terms), np.float32)

    def add_local(self, labels: Array, rows: Array) -> None:
        """Each landmark learns its move from these rows, and the shape model arbitrates."""
        space, points, states = self._space, self._features["points"], self._states[rows]
        moves = (labels[rows] - space.points(states)) / as_complex(states[:, None, :2])
        blocks = Blocks(self._raw[rows], self._fold[rows])
        movers = Movers.train(blocks, moves.T[points], np.array(True), self._features["scale"])

        unit = np.full(space.n_points, space.n_points**-0.5)
        directions = np.vstack([space.mean, 1j * space.mean, unit, 1j * unit, space.modes])
        basis = as_pairs(directions[:, points]).transpose(1, 2, 0)
        prior = np.append(np.ones(POSE_TERMS), space.deviations**-2)
        weighted = movers.precisions @ basis
        covariance = np.linalg.inv(np.tensordot(basis, weighted, ((0, 1), (0, 1))) + np.diag(prior))
        solved = movers.weights @ (movers.unbias.transpose(0, 2, 1) @ weighted @ covariance)
        visual = solved[:, :, :-1].reshape(self._visual.shape)
        self._visual += visual
        self._rest[:, :-1] -= (prior[:, None] * covariance)[POSE_TERMS:]
        self._rest[:, -1] += solved[:, :, -1].sum(axis=1) + (self._mean - MIDDLE) @ visual

    def add_global(self, changes: Array, weights: Array, most_inputs: int, guess: float) -> float:
        """Regresses what is still missing from `changes`, and returns the best penalty.

        Every direction of change gets the penalty that suits it: detail needs more than the pose.
        """
        reducer = Reducer(
            self._raw, self._mean, most_inputs if "points" in self._features else None
        )
        gains = np.append(_PARAMETER_GAIN / self._space.deviations, _CONSTANT_GAIN) * reducer.spread
        others = self._others * gains.astype(np.float32)
        missing = (changes - self._predict()) * weights
        ridge = FoldedRidge(
            [
                np.hstack([reducer(self._raw[rows]), others[rows]]) * weights[rows]
                for rows in self._folds
            ],
            [missing[rows] for rows in self._folds],
        )
        penalties = ridge.best_penalties(guess)
        directions = _principal_directions(ridge.held_out(penalties[1])[1])
        wanted = missing[np.concatenate(self._folds)]
        misses = [(ridge.held_out(penalty)[1] - wanted) @ directions for penalty in penalties]
        choice = np.square(misses).sum(axis=1).argmin(axis=0)
        for index in np.unique(choice):
            own, penalty = directions[:, choice == index], penalties[index]
            for version, solved in enumerate([*ridge.held_out(penalty)[0], ridge.solve(penalty)]):
                kept = solved @ own @ own.T
                self._visual[version] += reducer.expand(kept[: reducer.size])
                self._rest[version] += kept[reducer.size :] * gains[:, None]
        return penalties[1]

    def finish(self, weights: Array, most_rank: int) -> tuple[Array, list[Tensors]]:
        """Cuts the update to its main directions: the held-out changes, and each version's step."""
        predicted = self._predict()
        directions = _principal_directions(predicted * weights)[:, :most_rank]
        steps = []
        for visual, rest in zip(self._visual @ directions, self._rest @ directions, strict=True):
            byte_weights, gains = quantise(visual.T)
            step = {
                "features": self._features,
                "weights": byte_weights,
                "centres": np.rint(byte_weights @ self._mean.astype(float)).astype(np.int32),
                "update": np.vstack([np.diag(gains), rest]) @ directions.T,
            }
            steps.append(step)
        return predicted @ directions @ directions.T, steps

    def _predict(self) -> Array:
        """Each state's change, by the version that has not seen its fold."""
        predicted = np.empty_like(self._states)
        for fold, rows in enumerate(self._folds):
            seen = (self._raw[rows] - self._mean) @ self._visual[fold]
            predicted[rows] = seen + self._others[rows] @ self._rest[fold]
        return predicted


def _principal_directions(rows: Array) -> Array:
    """As columns, strongest first."""
    return np.linalg.eigh(rows.T.astype(float) @ rows)[1][:, ::-1].astype(np.float32)
