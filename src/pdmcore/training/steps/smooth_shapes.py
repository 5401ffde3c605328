"""A shape model that can follow a new object after a single label.

To the labels' own covariance it adds that of smooth deformations, of the plane and along the
contours (Lüthi and others, Gaussian Process Morphable Models, 2018).
The constants were chosen on rendered hands, imm_faces and wings.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import shortest_path

from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour
from pdmcore.shape.alignment import similarity_basis
from pdmcore.shape.distribution import Distribution
from pdmcore.shape.model import ShapeModel

# Each kind of deformation has a reach and a standard deviation, as shares of the object's size.
# The deviations suit a single label.
_OF_THE_PLANE = ((0.5, 0.025), (0.15, 0.012))
_ALONG_CONTOURS = ((0.3, 0.013), (0.08, 0.008))
_SLIDING = (0.1, 0.01)  # of points along their contour
# With several labels, the deformations get this many times the variance that each label has beyond
# the span of the others. Stiff objects then keep their shape, and supple ones can bend.
_ROOM = 3.0
_RIDGE = 1e-8  # squared model units, for labels that are in each other's span
_MOST_MODES = 108  # with the pose's four terms, a whole number of the core's vectors
_LEAST_DEVIATION = 1e-5  # of a mode that is kept, in model units
_SIGMAS = 8.0  # so few labels say little about the limits
_TINY = 1e-9  # model units; the graph of a contour would take a link of no length for none


def widened(model: ShapeModel, shapes: Array, contours: Sequence[Contour]) -> ShapeModel:
    """The model of these shapes, with room for smooth deformations too."""
    similarities = similarity_basis(model.mean)
    without_pose = np.eye(model.mean.size) - similarities.T @ similarities
    smooth = without_pose @ _deformations(model.mean, contours) @ without_pose
    n_shapes = len(shapes)
    measured = _ROOM * _unexplained(model, shapes) / np.trace(smooth)
    gain = (1 / n_shapes + (n_shapes - 1) * measured) / n_shapes
    own = model.modes.reshape(model.n_modes, model.mean.size)
    variances, modes = np.linalg.eigh(own.T * model.variances @ own + gain * smooth)
    count = min(_MOST_MODES, int(np.count_nonzero(variances > _LEAST_DEVIATION**2)))
    variances = variances[::-1][:count]
    return replace(
        model,
        modes=modes.T[::-1][:count].reshape(count, *model.mean.shape),
        variances=variances,
        limits=np.sqrt(variances)[:, None] * (-_SIGMAS, _SIGMAS),
        restriction="soft",
        distribution=Distribution.of([np.zeros(1)] * count, n_shapes),
    )


def _unexplained(model: ShapeModel, shapes: Array) -> float:
    """The mean squared distance of an aligned shape from the span of the others."""
    whole = model.complete(shapes)
    rows = model.decompose(whole)[1].invert(whole).reshape(len(shapes), -1)
    inverse_gram = np.linalg.inv(rows @ rows.T + _RIDGE * np.eye(len(rows)))
    return float(np.mean(1 / np.diag(inverse_gram)))


def _deformations(mean: Array, contours: Sequence[Contour]) -> Array:
    """Their covariance, (2 × points, 2 × points)."""
    size = np.ptp(mean, axis=0).max()
    straight = np.linalg.norm(mean[:, None] - mean, axis=-1)
    links = np.zeros_like(straight)
    tangents = np.zeros_like(mean)
    for contour in contours:
        for first, second in pairwise(contour.path):
            links[first, second] = straight[first, second] + _TINY
            tangents[[first, second]] += (mean[second] - mean[first]) / links[first, second] / 2
    along = shortest_path(links, directed=False)

    def kernel(distances: Array, reach: float, deviation: float) -> Array:
        return np.asarray((deviation * size) ** 2 * np.exp(-0.5 * (distances / reach / size) ** 2))

    kernels = [kernel(straight, *kind) for kind in _OF_THE_PLANE]
    kernels += [kernel(along, *kind) for kind in _ALONG_CONTOURS]
    sliding = np.kron(kernel(along, *_SLIDING), np.ones((2, 2))) * np.outer(tangents, tangents)
    return np.asarray(np.kron(np.sum(kernels, axis=0), np.eye(2)) + sliding)
