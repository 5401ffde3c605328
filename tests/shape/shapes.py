"""Seeded shapes with a known model."""

import numpy as np
from scipy.stats import special_ortho_group

from pdmcore.shape.alignment import similarity_basis


def linear_shapes(n=200, *, deviations=(8, 6, 5, 4, 3), noise=0.0, points=20, dims=2, seed=0):
    """Shapes of centroid size about 200, from one mode a deviation; and those modes, as rows."""
    rng = np.random.default_rng(seed)
    mean = rng.normal(size=(points, dims))
    mean -= mean.mean(axis=0)
    mean *= 200 / np.linalg.norm(mean)
    similarities = similarity_basis(mean)
    modes = rng.normal(size=(len(deviations), mean.size))
    modes = np.linalg.qr((modes - modes @ similarities.T @ similarities).T)[0].T
    offsets = rng.normal(size=(n, len(deviations))) * deviations @ modes
    shapes = mean + offsets.reshape(n, points, dims)
    return shapes + rng.normal(scale=noise, size=shapes.shape), modes


def posed(shapes, *, seed=0, scales=(0.5, 2.0)):
    """Each shape turned, scaled and shifted at random."""
    rng = np.random.default_rng(seed)
    n, _, dims = shapes.shape
    turns = special_ortho_group.rvs(dims, size=n, random_state=rng).reshape(n, dims, dims)
    return shapes @ turns * rng.uniform(*scales, (n, 1, 1)) + rng.uniform(0, 500, (n, 1, dims))


def with_moving_point(path):
    """A fixed ring of 40 points, and one more at each (x, y) of `path`."""
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    ring = 100 * np.column_stack([np.cos(angles), np.sin(angles)])
    return np.array([np.vstack([ring, point]) for point in path])


def along_first_mode(values, *, seed=0):
    """Shapes whose strongest mode takes `values`, beside two weak Gaussian ones; and that mode."""
    shapes, modes = linear_shapes(len(values), deviations=(0, 2, 1), seed=seed)
    return shapes + np.outer(values, modes[0]).reshape(shapes.shape), modes[0]
