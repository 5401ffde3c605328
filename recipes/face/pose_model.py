"""The 3-D shape model of the 68 points that `pdmcore.ready.head_pose` fits."""

import numpy as np
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.face.ict import Head
from recipes.face.landmarks import fixed_points
from recipes.face.photos import Photo
from recipes.face.redrawing import random_expression
from recipes.face.template import Template

_MODES = 30
# The teacher's depth is a guess. Its shapes are tilted and deepened by these, which were chosen so
# that the ready model's points give rendered heads their true angles.
_TEACHER_PITCH = 3  # degrees
_TEACHER_DEPTH = 1.25


def pose_model(photos: list[Photo], template: Template, head: Head) -> Array:
    """(1 + modes, 68, 3): the mean, and then modes of one standard deviation.

    Half of the shapes are ICT's, whose depth was scanned. Half are the photographs', whose points
    lie where the ready model puts them.
    """
    rng = np.random.default_rng(0)
    scanned = [
        head.neutral + head.random_identity(rng) + random_expression(head, rng) for _ in photos
    ]
    upright = Rotation.from_euler("x", _TEACHER_PITCH, degrees=True)
    taught = [upright.apply(fixed_points(template.place(p).undo(p.mesh))) for p in photos]
    shapes = np.concatenate([scanned, np.multiply(taught, (1, 1, _TEACHER_DEPTH))])
    shapes -= shapes.mean(axis=1, keepdims=True)
    mean = shapes.mean(axis=0)
    rows = (shapes - mean).reshape(len(shapes), -1)
    directions = np.linalg.svd(rows, full_matrices=False)[2][:_MODES].T
    modes = (directions * (rows @ directions).std(axis=0)).T.reshape(_MODES, *mean.shape)
    return np.concatenate([mean[None], modes]).astype(np.float16)
