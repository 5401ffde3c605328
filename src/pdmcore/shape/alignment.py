"""Generalised Procrustes alignment with projection onto the tangent space at the mean.

A shape is `pose.apply(mean + offset)`, where the mean is centred and of unit centroid size and the
offset is orthogonal to every similarity of the mean (Dryden and Mardia's tangent coordinates).
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.shape.pose import Pose

# Tangent projection divides by the cosine to the mean; this keeps a scrambled shape finite.
LEAST_COSINE = 0.2
# The mean, which has unit size, has converged once a round moves it by less than this.
TOLERANCE = 1e-10
MOST_ROUNDS = 50  # ample, as a round gains about two digits
# The first rounds weigh a shape by its likeness to the mean, which leaves a bad first guess safely.
CAUTIOUS_ROUNDS = 2
# Rounds for a mean that is only needed roughly: to guess missing points, or to tell handedness.
ROUGH_ROUNDS = 4
# A shape's thickness is its extent along the mean's thinnest axis, at unit size. A set is taken to
# mix handedness if its mean thickness is this many standard deviations. Shapes that bend either way
# by a Gaussian or uniform amount give 1.3 or 1.7, and left and right hands give 8 or more.
LEAST_SEPARATION = 3.5
# Under this thickness (about an aspect ratio) a few shapes may fall into two clusters by chance.
THICK = 0.25
# Shapes thinner than THICK need this much more separation, divided by their number.
THIN_SEPARATION = 60
# Under this thickness, handedness is only label noise.
FLAT = 0.02
# A shape clearly has one handedness if its squared residual is under this share of the other's.
DECISIVE_RESIDUAL = 0.5
# This many shapes give a mean within a tenth of their spread.
ROUGH_MEAN_SHAPES = 100


def centroid_sizes(shapes: Array) -> Array:
    """The root of the summed squared distances from the centroid, for (..., points, dims)."""
    centred = shapes - np.nanmean(shapes, axis=-2, keepdims=True)
    return np.asarray(np.sqrt(np.nansum(centred**2, axis=(-2, -1))))


def nearest_rotation(cross: Array, mirrored: Array | bool = False) -> tuple[Array, Array]:
    """The orthogonal R of given handedness that maximises sum(R * cross), and that maximum."""
    flip = np.where(mirrored, -1.0, 1.0)
    if cross.shape[-1] == 2:
        angle = np.arctan2(
            flip * cross[..., 1, 0] - cross[..., 0, 1], flip * cross[..., 0, 0] + cross[..., 1, 1]
        )
        cos, sin = np.cos(angle), np.sin(angle)
        rotation = np.stack([flip * cos, -sin, flip * sin, cos], axis=-1).reshape(cross.shape)
    else:
        left, _, right = np.linalg.svd(cross)
        left[..., -1] *= (flip * np.sign(np.linalg.det(left @ right)))[..., None]
        rotation = left @ right
    return rotation, np.einsum("...ij,...ij->...", rotation, cross)


def fit_pose(shapes: Array, mean: Array, mirrored: Array | bool | None = False) -> Pose:
    """The poses that put each of (n, points, dims) in the tangent space at `mean`.

    Missing points are left out. `mirrored=None` takes whichever handedness fits better.
    """
    planar, centres, present = _centred(shapes)
    cross = (planar.reshape(-1, len(mean)) @ mean).reshape(len(planar), mean.shape[1], -1)
    counts = present @ np.ones(len(mean))
    mean_centres = present @ mean / counts[:, None]
    energy = present @ (mean**2).sum(axis=1) - counts * (mean_centres**2).sum(axis=1)
    energy = np.maximum(energy, np.finfo(float).eps)
    rotation, match = nearest_rotation(
        cross, np.linalg.det(cross) < 0 if mirrored is None else mirrored
    )
    sizes = np.sqrt(np.einsum("ndp,ndp->n", planar, planar))
    scale = np.maximum(match, LEAST_COSINE * sizes * np.sqrt(energy)) / energy
    shift = scale[:, None] * np.einsum("nij,nj->ni", rotation, mean_centres)
    return Pose(scale, rotation, centres - shift)


def procrustes_mean(shapes: Array, mirrored: Array | bool = False) -> Array:
    """The mean (points, dims) of complete shapes, rotated to their average orientation.

    `mirrored` (n,) marks the shapes that are of the other handedness.
    """
    mirrored = np.broadcast_to(mirrored, len(shapes))
    planar = _unit_size(shapes)
    _, dims, n_points = planar.shape
    rows = planar.reshape(-1, n_points)
    mean = planar[0].T.copy()
    if mirrored[0]:
        mean[:, 0] *= -1
    for round_ in range(MOST_ROUNDS):
        rotation, cosine = nearest_rotation((rows @ mean).reshape(-1, dims, dims), mirrored)
        weights = cosine if round_ < CAUTIOUS_ROUNDS else 1 / np.maximum(cosine, LEAST_COSINE)
        previous = mean
        mean = rows.T @ (rotation * weights[:, None, None]).reshape(-1, dims)
        mean /= np.linalg.norm(mean)
        if round_ >= CAUTIOUS_ROUNDS and np.linalg.norm(mean - previous) < TOLERANCE:
            break
    average, _ = nearest_rotation(rotation[~mirrored].sum(axis=0))
    return np.asarray(mean @ average.T)


def fill_from_mean(shapes: Array, mirrored: Array | bool | None = False) -> Array:
    """A first guess at missing points: those of the mean shape, posed onto each shape's others."""
    missing = np.isnan(shapes[..., 0])
    if not missing.any():
        return shapes
    if missing.all(axis=0).any():
        raise InputError(f"point {missing.all(axis=0).argmax()} is missing from every shape")
    counts = missing.sum(axis=1)
    # A few of the fullest shapes give a mean good enough for a guess, if they hold every point.
    chosen = np.union1d(
        np.argsort(counts, kind="stable")[:ROUGH_MEAN_SHAPES], missing.argmin(axis=0)
    )
    mean = shapes[counts.argmin()].copy()
    if isinstance(mirrored, np.ndarray) and mirrored[counts.argmin()]:
        mean[:, 0] *= -1
    for _ in range(ROUGH_ROUNDS):
        known = ~np.isnan(mean[:, 0])
        usable = chosen[(~missing[chosen][:, known]).sum(axis=1) >= 2]
        target = _unit_size(mean[None, known])[0].T
        pose = fit_pose(shapes[usable][:, known], target, handedness_of(mirrored, usable))
        seen = (~missing[usable]).sum(axis=0)[:, None]
        mean = np.nansum(pose.invert(shapes[usable]), axis=0) / np.where(seen, seen, np.nan)
        if known.all():
            break
    if np.isnan(mean).any():
        raise InputError("the shapes have too few points in common to be aligned")
    filled = shapes.copy()
    partial = np.flatnonzero(counts)
    guesses = fit_pose(shapes[partial], mean, handedness_of(mirrored, partial)).apply(mean)
    filled[missing] = guesses[missing[partial]]
    return filled


def handedness_of(mirrored: Array | bool | None, indices: Array) -> Array | bool | None:
    """The `mirrored` argument for some of the shapes."""
    return mirrored[indices] if isinstance(mirrored, np.ndarray) else mirrored


def find_mirrored(shapes: Array, reflect: bool | None = None) -> Array:
    """Marks, (n,), the shapes whose handedness is not that of the majority.

    With `reflect=None` none is marked unless the set falls into two clearly separate clusters that
    are mirror images: a nearly flat shape that bends to either side is deforming, not mirrored.
    """
    none = np.zeros(len(shapes), dtype=bool)
    if reflect is False:
        return none
    planar = _unit_size(fill_from_mean(shapes, None))
    _, dims, n_points = planar.shape
    rows = planar.reshape(-1, n_points)
    mean = planar[0].T
    for _ in range(ROUGH_ROUNDS):
        cross = (rows @ mean).reshape(-1, dims, dims)
        mirrored = np.linalg.det(cross) < 0
        rotation, cosine = nearest_rotation(cross, mirrored)
        mean = rows.T @ (rotation * cosine[:, None, None]).reshape(-1, dims)
        mean /= np.linalg.norm(mean)
    _, other_cosine = nearest_rotation(cross, ~mirrored)
    if reflect is None:
        # Half the gap between the two cosines is the shape's extent along the mean's thinnest axis.
        extent = cosine - other_cosine
        separation = extent.mean() / max(extent.std(), 1e-12)
        thickness = np.linalg.svd(mean, compute_uv=False)[-1]
        needed = LEAST_SEPARATION + (0 if thickness > THICK else THIN_SEPARATION / len(shapes))
        if thickness < FLAT or separation < needed:
            return none
    surplus = np.count_nonzero(mirrored) - np.count_nonzero(~mirrored)
    # The majority counts as not mirrored. At a tie, the first shape does.
    if surplus > 0 or (surplus == 0 and mirrored[0]):
        mirrored = ~mirrored
    # A scrambled shape fits neither way, and is no evidence of a second handedness.
    decisive = 1 - cosine**2 < DECISIVE_RESIDUAL * (1 - other_cosine**2)
    return mirrored if reflect or (mirrored & decisive).any() else none


def similarity_basis(mean: Array) -> Array:
    """Orthonormal rows, (4 or 7, points * dims), that shift, scale and rotate `mean` slightly."""
    dims = mean.shape[1]
    moves = [mean] + [np.broadcast_to(axis, mean.shape) for axis in np.eye(dims)]
    for i, j in zip(*np.triu_indices(dims, 1), strict=True):
        rotation = np.zeros_like(mean)
        rotation[:, i] = -mean[:, j]
        rotation[:, j] = mean[:, i]
        moves.append(rotation)
    _, strengths, basis = np.linalg.svd(np.reshape(moves, (len(moves), -1)), full_matrices=False)
    return np.asarray(basis[strengths > 1e-9])


def _centred(shapes: Array) -> tuple[Array, Array, Array]:
    """Centred shapes as (n, dims, points), 0 where missing; the centres; 1 for a present point."""
    planar = np.array(shapes.transpose(0, 2, 1), dtype=float, order="C")
    missing = np.isnan(planar[:, 0])
    rows, columns = np.divmod(np.flatnonzero(missing), missing.shape[1])  # quicker than `nonzero`
    planar[rows, :, columns] = 0.0
    present, ones = (~missing).astype(float), np.ones(missing.shape[1])
    centres = (planar.reshape(-1, len(ones)) @ ones).reshape(planar.shape[:2])
    centres /= (present @ ones)[:, None]
    planar -= centres[..., None]
    planar[rows, :, columns] = 0.0
    return planar, centres, present


def _unit_size(shapes: Array) -> Array:
    planar = _centred(shapes)[0]
    planar /= np.sqrt(np.einsum("ndp,ndp->n", planar, planar))[:, None, None]
    return planar
