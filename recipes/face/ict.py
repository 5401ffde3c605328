"""ICT-FaceKit's 3-D head: its identities and expressions.

Axes here are a picture's: x right, y down, and z away from the camera. The unit is a centimetre.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from recipes.arrays import Array
from recipes.sources import HEAD_MESH

_IDENTITIES = 40  # of its 100 modes, which come strongest first
_TO_PICTURE_AXES = (1, -1, -1)


@dataclass(frozen=True, kw_only=True)
class Head:
    """A linear model of a mesh, or of some of its vertices."""

    neutral: Array  # (vertices, 3)
    identities: Array  # (modes, vertices, 3) moves of one standard deviation
    expressions: dict[str, Array]  # each (vertices, 3), at its full strength

    def random_identity(self, rng: np.random.Generator) -> Array:
        """The moves from the neutral head to a random person's."""
        return np.tensordot(rng.standard_normal(len(self.identities)), self.identities, 1)

    def expression(self, strengths: dict[str, float]) -> Array:
        """The moves of some expressions. A name without its _L or _R stands for both sides."""
        moves = np.zeros_like(self.neutral)
        for name, own in self.expressions.items():
            moves += strengths.get(name, strengths.get(name.partition("_")[0], 0)) * own
        return moves


def landmark_vertices(sources: Path) -> list[int]:
    """The vertices that ICT names as the 68 points."""
    indices: list[int] = _indices(sources)["idx_to_landmark_verts"]
    return indices


def read_head(sources: Path, vertices: list[int] | None = None) -> Head:
    """The model of these vertices, or of all."""

    def read(name: str) -> Array:
        lines = _lines(sources, name, "v ")
        chosen = lines if vertices is None else [lines[vertex] for vertex in vertices]
        return np.asarray(np.loadtxt(chosen, usecols=(1, 2, 3)) * _TO_PICTURE_AXES, np.float32)

    neutral = read("generic_neutral_mesh")
    return Head(
        neutral=neutral,
        identities=np.array([read(f"identity{mode:03}") - neutral for mode in range(_IDENTITIES)]),
        expressions={name: read(name) - neutral for name in _indices(sources)["expressions"]},
    )


def read_polygons(sources: Path) -> list[list[int]]:
    """The vertices of each of the mesh's polygons."""
    lines = _lines(sources, "generic_neutral_mesh", "f ")
    return [[int(corner.partition("/")[0]) - 1 for corner in line.split()[1:]] for line in lines]


def _lines(sources: Path, name: str, prefix: str) -> list[str]:
    text = (HEAD_MESH.paths(sources)[0] / f"{name}.obj").read_text()
    return [line for line in text.splitlines() if line.startswith(prefix)]


def _indices(sources: Path) -> dict[str, Any]:
    path = HEAD_MESH.paths(sources)[0] / "vertex_indices.json"
    return dict(json.loads(path.read_text()))
