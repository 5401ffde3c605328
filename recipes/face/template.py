"""The mean mesh, in ICT's frame. It joins the teacher's meshes to ICT's expressions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import Delaunay
from scipy.spatial.transform import Rotation

from recipes.arrays import Array
from recipes.face.ict import Head
from recipes.face.landmarks import JAW, OUTLINE, Labeller, fixed_points
from recipes.face.photos import Photo

# Rings of further vertices carry the hair, the ears and the neck. Each is a copy of the outline.
# A pair is the ring's enlargement, and its depth as a share of the way to the head's middle.
_RINGS = ((1.1, 0.5), (1.25, 0.9), (1.6, 1.0), (2.6, 1.0))
_MIDDLE_DEPTH = 2.0  # centimetres behind the deepest vertex of the outline
_OPEN_MOUTHS = 60  # photos, whose mean has lips so far apart that each can move without the other
_UPPER_LIP, _LOWER_LIP = 13, 14


@dataclass(frozen=True, kw_only=True)
class Placement:
    """How a head lies in a picture: its point p is at scale * turn(p) + shift."""

    scale: float
    turn: Rotation
    shift: Array

    @classmethod
    def between(cls, own: Array, seen: Array) -> Self:
        """The placement that takes points (n, 3) of a head nearest to where they are seen."""
        centred, seen_centred = own - own.mean(axis=0), seen - seen.mean(axis=0)
        turn = Rotation.align_vectors(seen_centred, centred)[0]
        scale = float(np.vdot(turn.apply(centred), seen_centred) / np.vdot(centred, centred))
        shift = seen.mean(axis=0) - scale * turn.apply(own.mean(axis=0))
        return cls(scale=scale, turn=turn, shift=shift)

    def apply(self, points: Array) -> Array:
        """Takes points of the head into the picture."""
        return np.asarray(self.scale * self.turn.apply(points) + self.shift)

    def undo(self, points: Array) -> Array:
        """Takes points of the picture into the head's frame."""
        return np.asarray(self.turn.apply(points - self.shift, inverse=True) / self.scale)


class Template:
    """What all the meshes share.

    Attributes:
        mean: (468, 3) the mean mesh.
        triangles: of a mesh with its rings.
        spread: (vertices with the rings, 68), from moves of the 68 points to those of all.
        label: gives the 68 points of a mesh in a picture.
    """

    def __init__(self, photos: list[Photo], head: Head) -> None:
        inner = slice(JAW.stop, None)
        shapes = np.array(
            [
                Placement.between(head.neutral[inner], fixed_points(photo.mesh)[inner]).undo(
                    photo.mesh
                )
                for photo in photos
                if photo.is_studio
            ]
        )
        self.mean = shapes.mean(axis=0)
        self.label = Labeller(self.mean)
        gaps = shapes[:, _LOWER_LIP, 1] - shapes[:, _UPPER_LIP, 1]
        open_mouthed = shapes[np.argsort(gaps)[-_OPEN_MOUTHS:]].mean(axis=0)
        whole = with_rings(open_mouthed)
        self.triangles = Delaunay(whole[:, :2]).simplices
        points = fixed_points(open_mouthed)
        self.spread = RBFInterpolator(points, np.eye(len(points)), kernel="linear")(whole)

    def place(self, photo: Photo) -> Placement:
        """How a photo's head lies."""
        return Placement.between(self.mean, photo.mesh)


def with_rings(shape: Array) -> Array:
    """A mesh in the head's frame, followed by the rings round it."""
    outline = shape[list(OUTLINE)]
    centre = outline.mean(axis=0)
    middle = outline[:, 2].max() + _MIDDLE_DEPTH
    rings = []
    for growth, share in _RINGS:
        ring = centre + growth * (outline - centre)
        ring[:, 2] = outline[:, 2] + share * (middle - outline[:, 2])
        rings.append(ring)
    return np.vstack([shape, *rings])
