"""Menpo's .ljson, versions 2 and 3: one shape a file, with 2-D points as (y, x)."""

import json
from pathlib import Path

import numpy as np

from pdmcore.errors import FormatError, InputError
from pdmcore.io.json_file import document, points_of
from pdmcore.io.records import LabelFile, Sample, Scheme
from pdmcore.io.schemes import contours_of, edges_of


def read(path: Path, category: str | None = None) -> LabelFile:
    """Reads the group named `category`, or else the one with the most points."""
    with document(path, "a Menpo landmark file") as root:
        version = str(root["version"]).removesuffix(".0")
        if version not in ("2", "3"):
            raise FormatError(f"{path} is LJSON version {version}; versions 2 and 3 can be read")
        groups = root["groups"] if version == "3" else {"LJSON": root}
        if category is None:
            category = max(sorted(groups), key=lambda g: len(groups[g]["landmarks"]["points"]))
        if category not in groups:
            raise InputError(f"{path} has no group '{category}': choose from {', '.join(groups)}")
        landmarks = groups[category]["landmarks"]
        points = points_of(landmarks["points"], str(path))
        edges = np.array(landmarks.get("connectivity") or (), int).reshape(-1, 2)
    points = points[:, ::-1] if points.shape[1] == 2 else points
    sample = Sample(points, path.stem, str(path))
    return LabelFile(path, [sample], Scheme(contours_of(edges.tolist())))


def write(labels: LabelFile) -> str:
    """The text of a version 3 file. Contours become its connectivity."""
    points = labels.samples[0].points
    points = points[:, ::-1] if points.shape[1] == 2 else points
    landmarks = {
        "points": [[None if np.isnan(value) else value for value in p] for p in points.tolist()],
        "connectivity": edges_of(labels.scheme.contours or ()),
    }
    everything = {"label": "all", "mask": list(range(len(points)))}
    group = {"labels": [everything], "landmarks": landmarks}
    return json.dumps({"version": 3, "groups": {"LJSON": group}}) + "\n"
