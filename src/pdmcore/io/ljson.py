"""Menpo's .ljson, versions 2 and 3: one shape a file, with 2-D points as (y, x)."""

import json
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import FormatError, InputError
from pdmcore.io import json_file
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme
from pdmcore.io.schemes import contours_of, edges_of
from pdmcore.io.skeleton import links_within


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads the group that the category names, or else the one with the most points."""
    root = json_file.parse(path, options.encoding)
    with json_file.expecting(path, "a Menpo landmark file"):
        version = str(root["version"]).removesuffix(".0")
        if version not in ("2", "3"):
            raise FormatError(f"{path} is LJSON version {version}; versions 2 and 3 can be read")
        groups = root["groups"] if version == "3" else {"LJSON": root}
        name = options.category
        if name is None:
            name = max(sorted(groups), key=lambda one: len(groups[one]["landmarks"]["points"]))
        if name not in groups:
            raise InputError(f"{path} has no group '{name}': choose from {', '.join(groups)}")
        landmarks = groups[name]["landmarks"]
        points = json_file.points_of(landmarks["points"], str(path))
        links = np.array(landmarks.get("connectivity") or (), int).reshape(-1, 2)
    edges = links_within(links.tolist(), len(points), first=0, where=path)
    sample = Sample(_axes_swapped(points), name=path.stem, where=str(path))
    return LabelFile(path, [sample], Scheme(contours=contours_of(edges)))


def write(labels: LabelFile) -> str:
    """The text of a version 3 file. Contours become its connectivity."""
    points = _axes_swapped(labels.samples[0].points).tolist()
    landmarks = {
        "points": [[None if np.isnan(value) else value for value in point] for point in points],
        "connectivity": edges_of(labels.scheme.contours or ()),
    }
    everything = {"label": "all", "mask": list(range(len(points)))}
    group = {"labels": [everything], "landmarks": landmarks}
    return json.dumps({"version": 3, "groups": {"LJSON": group}}) + "\n"


def _axes_swapped(points: Array) -> Array:
    """Turns (x, y) into (y, x), and back. Points in 3-D are the same in Menpo."""
    return points[:, ::-1] if points.shape[1] == 2 else points
