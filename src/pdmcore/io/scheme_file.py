"""The small JSON file that keeps contours, mirror order and point names beside any labels."""

import json
from pathlib import Path

from pdmcore.io import json_file
from pdmcore.io.records import Chain, Scheme


def beside(labels: Path, one_shape: bool) -> Path:
    """Where the scheme of this label file is kept. A folder of one-shape files shares one."""
    return labels.with_name("scheme.json" if one_shape else f"{labels.name}.scheme.json")


def read(path: Path) -> Scheme:
    """Reads `contours`, `mirror`, `point_names` and `missing`, each of which may be absent."""
    root = json_file.parse(path)
    scheme = Scheme()
    with json_file.expecting(path, "a scheme file"):
        if root.get("contours") is not None:
            scheme.contours = [
                Chain(tuple(map(int, contour["points"])), closed=bool(contour.get("closed")))
                for contour in root["contours"]
            ]
        if root.get("mirror") is not None:
            scheme.mirror = tuple(int(point) for point in root["mirror"])
        if root.get("point_names") is not None:
            scheme.point_names = [str(name) for name in root["point_names"]]
        if root.get("missing") is not None:
            scheme.missing = tuple(float(mark) for mark in root["missing"])
    return scheme


def write(scheme: Scheme) -> str:
    """The text of a scheme file, with one line for each thing that is known."""
    contours = [{"points": one.points, "closed": one.closed} for one in scheme.contours or ()]
    root: dict[str, object] = {
        "contours": contours,
        "mirror": scheme.mirror,
        "point_names": scheme.point_names,
        "missing": scheme.missing,
    }
    rows = (f' "{key}": {json.dumps(value)}' for key, value in root.items() if value is not None)
    return "{\n" + ",\n".join(rows) + "\n}\n"
