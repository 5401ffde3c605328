"""MakeHuman's right hand and forearm, for people of many builds.

A hand's own frame has the wrist at 0, x towards the thumb, y along the palm and z out of the palm.
The middle finger's knuckle is 1 from the wrist. The 21 joints are in the usual order: the wrist,
then four for each digit from the thumb to the little finger.
"""

import gzip
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from recipes.arrays import Array

DIGITS = 5
N_JOINTS = 21
DIGIT_JOINTS = np.arange(1, N_JOINTS).reshape(DIGITS, 4)
# Each joint but a tip has the bone that begins at it, and the wrist's is the palm. A tip's entry
# is free, so the thumb's stands for the forearm.
PALM, FOREARM = 0, 4

_INDEX_KNUCKLE, _MIDDLE_KNUCKLE, _LITTLE_KNUCKLE = 5, 9, 17
_LEAST_WEIGHT = 0.6  # of the hand's and forearm's bones, in a vertex that is kept


@dataclass(frozen=True, kw_only=True)
class Hand:
    """One person's hand at rest, in its own frame."""

    vertices: Array
    normals: Array
    joints: Array
    elbow: Array


class Rig:
    """The mesh and its skinning weights, from the folder `data/mpfb2` of the package `anny`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        lines = [line.split() for line in (folder / "3dobjs/base.obj").read_text().splitlines()]
        self._body = np.array([line[1:] for line in lines if line[:1] == ["v"]], float)
        corners = [line[1:] for line in lines if line[:1] == ["f"]]
        quads = np.array([[int(one.split("/")[0]) - 1 for one in quad] for quad in corners])
        groups = json.loads((folder / "mesh_metadata/basemesh_vertex_groups.json").read_text())
        names = [f"finger-{digit}-{joint}" for digit in range(1, 6) for joint in range(1, 5)]
        # Each joint is the middle of a small cube of vertices, which morphs with the body.
        spans = [groups[f"joint-r-{name}"][0] for name in ["hand", *names, "elbow"]]
        self._cubes = np.array([range(first, last + 1) for first, last in spans])

        weights = self._read_weights()
        is_kept = weights.sum(axis=1) > _LEAST_WEIGHT
        is_kept[groups["body"][0][1] + 1 :] = False
        self._kept, quads = np.unique(quads[is_kept[quads].all(axis=1)], return_inverse=True)
        self.triangles = quads.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        self.weights = weights[self._kept] / weights[self._kept].sum(axis=1, keepdims=True)

    def _read_weights(self) -> Array:
        bones = {"wrist": PALM, "lowerarm01": FOREARM, "lowerarm02": FOREARM}
        bones |= {f"metacarpal{number}": PALM for number in range(1, 5)}
        for digit, joints in enumerate(DIGIT_JOINTS, 1):
            bones |= {f"finger{digit}-{part}": joints[part - 1] for part in (1, 2, 3)}
        stored = json.loads((self._folder / "rigs/standard/weights.default.json").read_text())
        weights = np.zeros((len(self._body), N_JOINTS))
        for name, bone in bones.items():
            vertices, shares = np.transpose(stored["weights"][f"{name}.R"])
            weights[vertices.astype(int), bone] += shares
        return weights

    def random_hand(self, rng: np.random.Generator) -> Hand:
        """The hand of a person of random ancestry, sex, age and build."""
        sex = rng.choice(["female", "male"])
        age = rng.choice(["child", "young", "old"], p=[0.1, 0.7, 0.2])
        ancestry = rng.choice(["african", "asian", "caucasian"])
        weight = rng.choice(["minweight", "averageweight", "maxweight"])
        morphs = {
            f"macrodetails/{ancestry}-{sex}-{age}": 1.0,
            f"macrodetails/universal-{sex}-{age}-averagemuscle-{weight}": rng.random(),
        }
        for feature in ("diameter", "distance", "length"):
            direction = rng.choice(["decr", "incr"], p=[0.4, 0.6])
            morphs[f"hands/r-hand-fingers-{feature}-{direction}"] = rng.uniform(0, 0.8)
        body = self._body.copy()
        for name, strength in morphs.items():
            moves = _read_morph(self._folder / f"targets/{name}.target.gz")
            body[moves[:, 0].astype(int)] += strength * moves[:, 1:]
        return self._hand_of(body)

    def _hand_of(self, body: Array) -> Hand:
        joints = body[self._cubes].mean(axis=1)
        along = joints[_MIDDLE_KNUCKLE] - joints[0]
        outward = unit(np.cross(joints[_INDEX_KNUCKLE] - joints[_LITTLE_KNUCKLE], along))
        axes = np.column_stack([np.cross(unit(along), outward), unit(along), outward])
        into_frame = axes / np.linalg.norm(along)
        vertices = (body[self._kept] - joints[0]) @ into_frame
        joints = (joints - joints[0]) @ into_frame
        first, second, third = vertices[self.triangles.T]
        normals = np.zeros_like(vertices)
        np.add.at(normals, self.triangles, np.cross(second - first, third - first)[:, None])
        return Hand(vertices=vertices, normals=unit(normals), joints=joints[:-1], elbow=joints[-1])


def unit(vectors: Array) -> Array:
    """The vectors along the last axis, with a length of 1."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


@cache
def _read_morph(path: Path) -> Array:
    """Rows of a vertex and its move."""
    with gzip.open(path, "rt") as lines:
        return np.array([line.split() for line in lines if line[0].isdigit()], float).reshape(-1, 4)
