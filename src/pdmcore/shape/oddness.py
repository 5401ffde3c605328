"""The one model of what an odd shape is: label checks, suspects and automatic labels all use it.

Ordinary shapes follow a Gaussian round the median shape, whatever their pose or handedness. Each
shape is judged by a Gaussian made without it and without other odd ones, since an outlier earns a
mode of its own. Its oddness is its squared Mahalanobis distance as a multiple of the median's.
"""

import numpy as np
from scipy.spatial.distance import cdist

from pdmcore._base.arrays import Array
from pdmcore.shape.alignment import centroid_sizes, fill_from_mean, fit_pose
from pdmcore.shape.folds import deal_folds, members_of
from pdmcore.shape.gaussian import Gaussian
from pdmcore.shape.pca import principal_components

# The fewest shapes among which one can be outvoted.
LEAST_SHAPES = 5
# A shape with more than this oddness deserves a second look. About one sound face in twenty has.
ODD = 3.0
# Up to this oddness a shape is still ordinary. Those beyond it are left out of the Gaussians.
ORDINARY = 6.0
# The oddness of a shape that is unlike the rest. Sound faces and fossils reach a third of it.
EXTREME = 100.0
# Mirror images are slips while they are at most this share of a set, and beyond it a second kind.
RARE_SHARE = 0.1

_FOLDS = 10
# The spread of a set's poses is this quantile of its Procrustes distances from the median shape.
_WIDEST_QUANTILE = 0.95
# An object whose poses spread wider than this is articulated, as a hand that closes is.
_ARTICULATED = 0.25
# The first Gaussian leaves out shapes this many times as far from the median shape as is usual.
_FAR_FROM_MEDIAN = 3.0
# An isolated shape is this many times as far from its neighbour as others are from theirs.
_FAR_FROM_NEIGHBOURS = 3.0
# Two labellings within this Procrustes distance never disagree, so neither is isolated.
_ALIKE = 0.1
# A remote shape is held against this quantile of the distances to neighbours, not their median.
_WIDE_GAP_QUANTILE = 0.9
# No shape within this Procrustes distance of another is remote. A reaching mouse's seldom pass it.
_REMOTE = 0.25
# Two shapes are compared by this many points at least. Any two triangles are much alike.
_LEAST_IN_COMMON = 4
# The error of careful labels, as a share of a shape's size. Smaller differences are never odd.
_LABEL_NOISE = 0.01
# The squared distance for each coordinate that counts as usual in a set of nearly equal shapes.
_LEAST_USUAL = 0.25
# A Gaussian is built from at most this many shapes, which keeps the time linear in their number.
_MOST_MODELLED = 500
# A Gaussian has at most this many modes, however many shapes there are.
_MOST_MODES = 20
# The median shape starts from the best of this many shapes.
_STARTS = 7
# A Gaussian has at most one mode for this many shapes.
_SHAPES_PER_MODE = 3
# A Gaussian has at most one mode for this many coordinates.
_COORDINATES_PER_MODE = 3


class Oddness:
    """Judges each of `shapes` (n, points, dims), in which NaN is a missing point.

    There must be two shapes or more, and each point must be in at least one.

    Attributes:
        mean: the median shape (points, dims), of unit size, lying as most shapes do.
        scores: each shape's oddness (n,). The median's is 1, or less if all are nearly equal.
    """

    def __init__(self, shapes: Array, *, seed: int = 0) -> None:
        self._shapes = shapes
        filled = fill_from_mean(shapes, None)
        self.mean = _median_shape(filled)
        self._filled_offsets = self._offsets(filled)
        self._folds = deal_folds(np.arange(len(shapes)), _FOLDS, seed)

        distances = np.linalg.norm(self._filled_offsets, axis=1)
        self._fit(trusted=distances <= _FAR_FROM_MEDIAN * np.median(distances))
        self._fit(trusted=self.scores <= ORDINARY)

    def of_variants(self, index: int, variants: Array) -> Array:
        """The oddness (m,) that shape `index` would have as each of (m, points, dims)."""
        gaussian = self._gaussians[self._folds[index]]
        return _distances(gaussian, self._offsets(variants)) / self._usual

    def residuals(self, index: int, variant: Array) -> Array:
        """How far (points,) each point of a variant of a shape is from its place, at unit size."""
        gaussian = self._gaussians[self._folds[index]]
        _, left = gaussian.residuals(self._offsets(variant[None]))
        return np.asarray(np.linalg.norm(left.reshape(self.mean.shape), axis=1))

    def expected(self, *, mirrored: bool | None = None) -> Array:
        """The ordinary shape (n, points, dims) nearest to each, in its place and with every point.

        `mirrored` is their handedness relative to `mean`. None takes whichever fits better.
        """
        pose = fit_pose(self._shapes, self.mean, mirrored)
        offsets = (pose.invert(self._shapes) - self.mean).reshape(len(self._shapes), -1)
        for gaussian, members in zip(self._gaussians, members_of(self._folds), strict=True):
            offsets[members] = gaussian.explained(offsets[members])
        return pose.apply(self.mean + offsets.reshape(self._shapes.shape))

    def isolated(self, *, share: float = 0.0) -> Array:
        """Marks (n,) the shapes with no other near them, or at most this share of the others."""
        to_neighbour = self._to_neighbours(share)
        far = max(_FAR_FROM_NEIGHBOURS * float(np.median(to_neighbour)), _ALIKE)
        return np.asarray(to_neighbour > far)

    def is_remote(self, index: int) -> bool:
        """Whether a shape is very far from every other, by the points that the two have in common.

        With few points a Gaussian is too broad to make any shape extreme, but this still tells.
        """
        placed = ~np.isnan(self._shapes[index, :, 0])
        others = np.delete(self._shapes, index, axis=0)[:, placed]
        in_common = np.count_nonzero(~np.isnan(others[..., 0]), axis=1)
        others = others[(in_common >= _LEAST_IN_COMMON) | (in_common == others.shape[1])]
        others = others[centroid_sizes(others) > 0]
        if len(others) < LEAST_SHAPES:
            return False
        target = unit_shape(self._shapes[index, placed])
        nearest = np.linalg.norm(
            np.nan_to_num(_aligned(others, target) - target), axis=(1, 2)
        ).min()
        wide_gap = float(np.quantile(self._to_neighbours(share=0), _WIDE_GAP_QUANTILE))
        return bool(nearest > max(_FAR_FROM_NEIGHBOURS * wide_gap, _REMOTE))

    def unlike(self, among: Array) -> Array:
        """Marks (n,) the shapes of extreme oddness that are no rare pose of those `among` (n,).

        A rare pose seldom comes alone, and a Gaussian that has seen its like explains it.
        """
        extreme = self.scores > EXTREME
        if not extreme.any() or not among.any():
            return extreme
        _, distances = self._cross_validated(among)
        return np.asarray(extreme & (distances / self._usual > EXTREME))

    def is_articulated(self) -> bool:
        """Whether even the shapes that are not extreme differ widely, as a hand's poses do."""
        distances = np.linalg.norm(self._filled_offsets[self.scores <= EXTREME], axis=1)
        return bool(np.quantile(distances, _WIDEST_QUANTILE) > _ARTICULATED)

    def aligned(self, shapes: Array) -> Array:
        """Shapes (m, points, dims) moved, scaled, turned and perhaps mirrored onto the mean."""
        return _aligned(shapes, self.mean)

    def _to_neighbours(self, share: float) -> Array:
        """The distance (n,) from each shape to the nearest other, past this share of them."""
        references = _thinned(np.arange(len(self._shapes)), _MOST_MODELLED)
        distances = cdist(self._filled_offsets, self._filled_offsets[references])
        distances[references, np.arange(len(references))] = np.inf
        rank = int(share * len(references))
        return np.asarray(np.partition(distances, rank, axis=1)[:, rank])

    def _offsets(self, shapes: Array) -> Array:
        return np.asarray(self.aligned(shapes) - self.mean).reshape(len(shapes), -1)

    def _fit(self, trusted: Array) -> None:
        self._gaussians, distances = self._cross_validated(trusted)
        self._usual = max(float(np.median(distances)), _LEAST_USUAL)
        self.scores = distances / self._usual

    def _cross_validated(self, trusted: Array) -> tuple[list[Gaussian], Array]:
        """Each fold's Gaussian, of the trusted shapes of the others, and each shape's distance."""
        offsets = self._offsets(self._shapes)
        gaussians = []
        distances = np.empty(len(offsets))
        for fold, members in enumerate(members_of(self._folds)):
            others = self._folds != fold
            chosen = others & trusted if (others & trusted).any() else others
            gaussians.append(_gaussian(_thinned(offsets[chosen], _MOST_MODELLED)))
            distances[members] = _distances(gaussians[-1], offsets[members])
        return gaussians, distances


def unit_shape(points: Array) -> Array:
    """A shape centred and of unit size, with its missing points at the centre."""
    centred = np.nan_to_num(points - np.nanmean(points, axis=0))
    return np.asarray(centred / np.linalg.norm(centred))


def _thinned(rows: Array, most: int) -> Array:
    """At most this many of the rows, evenly spaced."""
    return rows[:: int(np.ceil(len(rows) / most))]


def _aligned(shapes: Array, mean: Array) -> Array:
    return fit_pose(shapes, mean, None).invert(shapes)


def _median_shape(shapes: Array) -> Array:
    """A mean of complete shapes that a minority of wrong ones does not move."""
    shapes = _thinned(shapes, _MOST_MODELLED)

    def median_distance(mean: Array) -> float:
        return float(np.median(np.linalg.norm(_aligned(shapes, mean) - mean, axis=(1, 2))))

    mean = min(map(unit_shape, _thinned(shapes, _STARTS)), key=median_distance)
    for _ in range(2):
        mean = unit_shape(np.median(_aligned(shapes, mean), axis=0))
    usual_rotation = np.median(fit_pose(shapes, mean, None).rotation, axis=0)
    left, _, right = np.linalg.svd(usual_rotation)
    return np.asarray(mean @ (left @ right).T)


def _gaussian(offsets: Array) -> Gaussian:
    """The Gaussian of offsets (n, columns) from the mean, in which NaN is a missing value."""
    n, columns = offsets.shape
    # A missing value counts as the mean. The rest are scaled so that a column keeps its variance.
    present = np.maximum(np.count_nonzero(~np.isnan(offsets), axis=0), 1)
    modes, variances = principal_components(np.nan_to_num(offsets) * np.sqrt(n / present))
    kept = min(_MOST_MODES, n // _SHAPES_PER_MODE, columns // _COORDINATES_PER_MODE)
    # Few shapes understate what lies outside their modes, which this factor makes up for.
    rest = variances[kept:].sum() * (n + kept) / (n - kept)
    noise = max(rest, _LABEL_NOISE**2) / columns
    return Gaussian(modes[:kept], variances[:kept], noise)


def _distances(gaussian: Gaussian, offsets: Array) -> Array:
    """The squared Mahalanobis distances (n,), for each coordinate that is there."""
    squared, _ = gaussian.residuals(offsets)
    return np.asarray(squared / np.count_nonzero(~np.isnan(offsets), axis=1))
