"""Ridge regression, with the cross-validation that chooses its penalty.

Factorising is the dear part, so one factorisation also serves the penalties near its own. With
U = penalty × (Gram + penalty)⁻¹, whose eigenvalues lie between 0 and 1, the weights for r times the
penalty are (1 + (r − 1) U)⁻¹ times those for the penalty. A short polynomial in U stands in for
that inverse. It need not be exact, since it is itself what is cross-validated.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.solvers.cholesky import Cholesky
from pdmcore.training.workers import ONE_THREAD, Workers

_RATIOS = (1 / 4, 1 / 2, 1, 2.2, 5)  # of the penalties that one factorisation serves, to its own
_POWERS = 3  # of U, from the zeroth
_MOST_FACTORISATIONS = 3  # in the search for a penalty
_FLAT = 0.01  # the search ends once a step lowers the error by less than this share
_RESCUE_FACTOR = 10  # raises a penalty that is too small for a float32 Cholesky factorisation
_LEAST_VARIANCE = 1e-6  # so that constant inputs still get a penalty


@dataclass(frozen=True, kw_only=True)
class RidgePath:
    """The regressions for a few penalties, in rising order."""

    penalties: Array
    weights: list[Array]  # each model's (penalties, inputs, targets)
    predictions: Array  # (penalties, rows, targets) held out, fold after fold
    errors: Array  # (penalties,) the sums of those predictions' squared errors

    @property
    def best(self) -> int:
        """The index of the penalty with the least error."""
        return int(self.errors.argmin())

    @property
    def falls_at_its_end(self) -> bool:
        """Whether a penalty beyond these would do better by enough to matter."""
        least, second = np.sort(self.errors)[:2]
        return self.best in (0, len(self.errors) - 1) and least < (1 - _FLAT) * second


class FoldedRidge:
    """The normal equations of each fold. There is no intercept.

    Args:
        inputs, targets: for each fold, float32 rows.

    Attributes:
        unit: the mean of the whole Gram matrix's diagonal. Penalties are multiples of it.
    """

    def __init__(
        self, inputs: Sequence[Array], targets: Sequence[Array], workers: Workers = ONE_THREAD
    ) -> None:
        self._inputs = inputs
        self._targets = targets
        self._workers = workers
        self._folds = range(len(inputs))
        self._grams = workers.map(lambda rows: rows.T @ rows, inputs)
        self._moments = workers.map(lambda fold: inputs[fold].T @ targets[fold], self._folds)
        trace = sum(float(np.trace(gram)) for gram in self._grams)
        self.unit = max(trace / inputs[0].shape[1], _LEAST_VARIANCE)

    def solve(self, penalty: float, left_out: int | None = None) -> Array:
        """The weights (inputs, targets), from all the folds but one, or from all."""
        return self._factorise(penalty, left_out).solve(self._sum(self._moments, left_out))

    def solve_each(self, penalty: float) -> list[Array]:
        """The weights without each fold, and then those from all."""
        return self._workers.map(lambda fold: self.solve(penalty, fold), [*self._folds, None])

    def best_path(self, guess: float) -> RidgePath:
        """A path that holds about the best penalty, unless that is very far from the guess."""
        path = self._path(guess)
        for _ in range(_MOST_FACTORISATIONS - 1):
            if not path.falls_at_its_end:
                break
            path = self._path(float(path.penalties[path.best]))
        return path

    def _path(self, penalty: float) -> RidgePath:
        def solve(left_out: int | None) -> tuple[Array, Array]:
            factor = self._factorise(penalty, left_out)
            powers = [factor.solve(self._sum(self._moments, left_out))]
            while len(powers) < _POWERS:
                powers.append(penalty * self.unit * factor.solve(powers[-1]))
            unseen = self._inputs[0][:0] if left_out is None else self._inputs[left_out]
            predictions = [unseen @ power for power in powers]
            return np.tensordot(_mixes(), powers, 1), np.tensordot(_mixes(), predictions, 1)

        weights, by_fold = zip(*self._workers.map(solve, [*self._folds, None]), strict=True)
        predictions = np.concatenate(by_fold, axis=1)
        errors = np.square(predictions - np.concatenate(self._targets)).sum(axis=(1, 2))
        return RidgePath(
            penalties=penalty * np.array(_RATIOS),
            weights=list(weights),
            predictions=predictions,
            errors=errors,
        )

    def _factorise(self, penalty: float, left_out: int | None) -> Cholesky:
        gram = self._sum(self._grams, left_out)
        gram[np.diag_indices_from(gram)] += penalty * self.unit
        try:
            return Cholesky(gram)
        except np.linalg.LinAlgError:
            return self._factorise(_RESCUE_FACTOR * penalty, left_out)

    @staticmethod
    def _sum(by_fold: list[Array], left_out: int | None) -> Array:
        first, second, *others = (values for fold, values in enumerate(by_fold) if fold != left_out)
        total = first + second
        for values in others:
            total += values
        return total


@cache
def _mixes() -> Array:
    """(ratios, powers): for each ratio, the polynomial in U with the least relative error.

    It is exact at 0, so that weights which the data fix firmly are left as they are.
    """
    eigenvalues = np.linspace(0, 1)
    powers = eigenvalues[:, None] ** np.arange(1, _POWERS)
    mixes = np.ones((len(_RATIOS), _POWERS), np.float32)
    for mix, ratio in zip(mixes, _RATIOS, strict=True):
        wanted = 1 / (1 + (ratio - 1) * eigenvalues)
        mix[1:], *_ = np.linalg.lstsq(powers / wanted[:, None], 1 - 1 / wanted)
    return mixes
