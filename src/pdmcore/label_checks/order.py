"""Explaining an odd shape: its points are in another order, or one of them is misplaced."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from pdmcore._base.arrays import Array
from pdmcore.shape.oddness import EXTREME, ODD, ORDINARY, Oddness, unit_shape

# With fewer points than this, some other order often fits by chance.
MANY_POINTS = 8

# An explanation must make a shape this many times less odd.
_LEAST_IMPROVEMENT = 3.0
# Orders whose oddness is within this factor of the best are as good, and the plainest is named.
_AS_GOOD = 1.05
# A shape is torn if two neighbouring points are this many RMS radii farther apart than usual.
# The rarest poses of a hand reach 0.8, and slips mostly 1 to 3.
_TORN = 1.0
# The usual distance between two neighbours is this quantile of it over the shapes.
_USUAL_LENGTH_QUANTILE = 0.9
# Exchanges are tried among this many of the points that are farthest from their places.
_SWAP_CANDIDATES = 6
# A contour is tried with its start shifted by each of these numbers of points.
_SHIFTS = (1, -1, 2, -2)
# Matching the points and aligning the shape alternate this many times.
_MATCHING_ROUNDS = 3
# No shape with less oddness is called unlike the others. Lone poses of a few points reach 9.
_LEAST_UNLIKE = 2 * ORDINARY
# At most this many points are called misplaced, and one in `MANY_POINTS` of a shape's.
_MOST_MISPLACED = 4
# At most this many contours are tried in other orders, which bounds the time for one shape.
_MOST_RUNS = 50
# A shape with more points than this is not matched afresh, as that would take too long.
_MOST_MATCHED = 1000
# A mean of unit size within this distance of its reflection is symmetric. Hands and wings are
# beyond 0.15.
_SYMMETRIC = 0.1
_AXIS_STEP_DEGREES = 2

_UNLIKE = "its shape is very unlike the others: points may be misplaced or out of order"


class _Order(NamedTuple):
    """An order of a shape's points, and the slip that would have led from it to the labels."""

    indices: Array
    slip: str
    is_plain: bool = True  # one of a few orders that are tried, and not a free matching


class Explainer:
    """Finds the slip of the hand or of a script that made a shape odd.

    Args:
        shapes: those that `oddness` judges.
        names: of the points, for messages.
        runs: the indices of each contour.
        twins: each point's mirror twin, if the object is symmetric.
    """

    def __init__(
        self,
        shapes: Array,
        oddness: Oddness,
        *,
        names: Sequence[str],
        runs: Sequence[Array],
        twins: Array | None,
    ) -> None:
        self._shapes = shapes
        self._oddness = oddness
        self._names = names
        self._unchanged = np.arange(len(names))
        self._runs = [self._unchanged, *runs][:_MOST_RUNS]
        self._twins = twins
        self._isolated = oddness.isolated()
        self._is_articulated = oddness.is_articulated()
        # A few points may belong to things that move apart, so only many can be torn.
        has_many_points = np.count_nonzero(~np.isnan(shapes[..., 0]), axis=1) >= MANY_POINTS
        self._torn = (_stretches(shapes, oddness) > _TORN) & self._isolated & has_many_points

    def problems(self) -> dict[int, str]:
        """What is wrong with each odd shape, but for those that may well be rare poses."""
        problems = {}
        for index in np.flatnonzero(self._oddness.scores > ODD).tolist():
            order = self._mending_order(index)
            if order and order.is_plain:
                problems[index] = order.slip
            elif misplaced := self._misplaced_points(index):
                problems[index] = misplaced
            elif order:
                problems[index] = order.slip
        unexplained = np.ones(len(self._shapes), bool)
        unexplained[list(problems)] = False
        unlike = self._oddness.unlike(unexplained)
        for index in np.flatnonzero(unexplained & (self._oddness.scores > _LEAST_UNLIKE)).tolist():
            if not self._has_many_points(index):
                is_wrong = self._oddness.is_remote(index)
            else:
                # An articulated object has poses that no other sample shows, but none tears it.
                is_wrong = self._torn[index] or (unlike[index] and not self._is_articulated)
            if is_wrong:
                problems[index] = _UNLIKE
        return problems

    def _placed(self, index: int) -> int:
        return int(np.count_nonzero(~np.isnan(self._shapes[index, :, 0])))

    def _has_many_points(self, index: int) -> bool:
        return self._placed(index) >= MANY_POINTS

    def _mending_order(self, index: int) -> _Order | None:
        """Another order of a shape's points in which it is much less odd, if there is one."""
        has_many_points = self._has_many_points(index)
        if not has_many_points and not self._isolated[index]:
            return None
        points = self._shapes[index]
        orders = [*self._exchanges(index), *self._runs_misread(), *self._matches(points)]
        scores = self._oddness.of_variants(index, points[np.array([one.indices for one in orders])])
        given = self._oddness.scores[index]
        mends = scores < min(given / _LEAST_IMPROVEMENT, given - ODD)
        if self._is_articulated and not self._torn[index]:
            # Free matching improves any rare pose, so it has to make this one ordinary.
            mends &= np.array([order.is_plain for order in orders]) | (scores <= ORDINARY)
        if not mends.any():
            return None
        plainest = orders[np.argmax(mends & (scores <= _AS_GOOD * scores[mends].min()))]
        return plainest if has_many_points or self._lies_better(index, plainest) else None

    def _lies_better(self, index: int, order: _Order) -> bool:
        """Whether an order brings a shape nearer to another with no turning or mirroring."""
        units = np.array([unit_shape(shape) for shape in np.delete(self._shapes, index, axis=0)])
        given, reordered = (
            np.linalg.norm(units - unit_shape(points), axis=(1, 2)).min()
            for points in (self._shapes[index], self._shapes[index, order.indices])
        )
        return bool(reordered < given)

    def _worst_points(self, index: int) -> list[int]:
        residuals = self._oddness.residuals(index, self._shapes[index])
        return sorted(np.argsort(-residuals)[:_SWAP_CANDIDATES].tolist())

    def _exchanges(self, index: int) -> Iterator[_Order]:
        for first, second in combinations(self._worst_points(index), 2):
            order = self._unchanged.copy()
            order[[first, second]] = second, first
            are_twins = self._twins is not None and self._twins[first] == second
            sides = " (left and right)" if are_twins else ""
            pair = f"points {self._names[first]} and {self._names[second]}"
            yield _Order(order, f"{pair} look swapped{sides}, so they are out of order")

    def _runs_misread(self) -> Iterator[_Order]:
        """Each contour, and the whole shape, traced backwards or from another start."""
        for run in self._runs:
            span = f"points {self._names[run[0]]} to {self._names[run[-1]]} look out of order"
            readings = [(run[::-1], "backwards")]
            readings += [(np.roll(run, shift), "shifted") for shift in _SHIFTS]
            for indices, how in readings:
                order = self._unchanged.copy()
                order[run] = indices
                yield _Order(order, f"{span}: they are {how}")

    def _matches(self, points: Array) -> Iterator[_Order]:
        """The points matched to their usual places, from the aligned shape and as it lies."""
        if len(points) > _MOST_MATCHED:
            return
        for start in (self._oddness.aligned(points[None])[0], points):
            order = self._unchanged
            placed = start
            for _ in range(_MATCHING_ROUNDS):
                costs = cdist(self._oddness.mean, unit_shape(placed), "sqeuclidean")
                order = order[linear_sum_assignment(costs)[1]]
                placed = self._oddness.aligned(points[None, order])[0]
            if self._exchanges_sides(order):
                yield _Order(order, "left and right look swapped", is_plain=False)
            else:
                yield _Order(order, "its points look out of order", is_plain=False)

    def _exchanges_sides(self, order: Array) -> bool:
        """Whether most of the points that an order moves go to their twins."""
        moved = order != self._unchanged
        if self._twins is None or not moved.any():
            return False
        return bool(np.mean(order[moved] == self._twins[moved]) > 0.5)

    def _misplaced_points(self, index: int) -> str | None:
        """Names the few points without which a very odd shape is ordinary."""
        if not self._torn[index] and self._oddness.scores[index] <= EXTREME:
            return None
        points = self._shapes[index].copy()
        most = min(self._placed(index) // MANY_POINTS, _MOST_MISPLACED)
        names = []
        for _ in range(most):
            worst = int(self._oddness.residuals(index, points).argmax())
            points[worst] = np.nan
            names.append(self._names[worst])
            if self._oddness.of_variants(index, points[None])[0] <= ORDINARY:
                subject = "point {} looks" if len(names) == 1 else "points {} look"
                return (
                    f"{subject.format(', '.join(names))} misplaced: the shape is unlike the others"
                )
        return None


def _stretches(shapes: Array, oddness: Oddness) -> Array:
    """How much longer than usual (n,) each shape's most stretched link is, in its RMS radii.

    The links are those of the shortest tree through the mean's points. In a very large shape, each
    point is linked to its nearest.
    """
    starts: Array
    ends: Array
    if len(oddness.mean) > _MOST_MATCHED:
        starts = np.arange(len(oddness.mean))
        ends = np.asarray(KDTree(oddness.mean).query(oddness.mean, k=2)[1])[:, 1]
    else:
        starts, ends = minimum_spanning_tree(cdist(oddness.mean, oddness.mean)).nonzero()
    filled = np.where(np.isnan(shapes), oddness.expected(), shapes)
    radii = np.sqrt(filled.var(axis=1).sum(axis=1, keepdims=True))
    lengths = np.linalg.norm(filled[:, starts] - filled[:, ends], axis=2) / radii
    usual = np.quantile(lengths, _USUAL_LENGTH_QUANTILE, axis=0, method="lower")
    return np.asarray((lengths - usual).max(axis=1, initial=0))


def symmetry(mean: Array) -> Array | None:
    """Each point's twin, if the mean shape is its own mirror image."""
    normals = np.linalg.svd(mean, full_matrices=False)[2]
    if mean.shape[1] == 2:
        angles = np.radians(np.arange(0, 180, _AXIS_STEP_DEGREES))
        normals = np.vstack([normals, np.column_stack([np.cos(angles), np.sin(angles)])])
    tree = KDTree(mean)
    matches = (tree.query(mean - 2 * np.outer(mean @ normal, normal)) for normal in normals)
    gaps, twins = min(matches, key=lambda match: float(np.linalg.norm(match[0])))
    most_are_paired = np.mean(np.asarray(twins) != np.arange(len(mean))) > 0.5
    return np.asarray(twins) if most_are_paired and np.linalg.norm(gaps) < _SYMMETRIC else None
