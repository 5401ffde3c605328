"""The small JSON file that keeps contours, mirror order and point names beside any labels."""

import json
from pathlib import Path

from pdmcore.contour import Contour
from pdmcore.io.json_file import document
from pdmcore.io.records import Scheme


def beside(labels: Path, one_shape: bool) -> Path:
    """Where the scheme of this label file is kept. A folder of one-shape files shares one."""
    return labels.with_name("scheme.json" if one_shape else f"{labels.name}.scheme.json")


def read(path: Path) -> Scheme:
    """Reads `contours`, `mirror` and `point_names`, each of which may be absent."""
    with document(path, "a scheme file") as root:
        scheme = Scheme()
        if root.get("contours") is not None:
            scheme.contours = [Contour(c["points"], c.get("closed")) for c in root["contours"]]
        if root.get("mirror") is not None:
            scheme.mirror = tuple(int(point) for point in root["mirror"])
        if root.get("point_names") is not None:
            scheme.point_names = [str(name) for name in root["point_names"]]
        return scheme


def write(scheme: Scheme) -> str:
    """The text of a scheme file."""
    contours = [{"points": c.points, "closed": c.closed} for c in scheme.contours or ()]
    root = {"contours": contours, "mirror": scheme.mirror, "point_names": scheme.point_names}
    rows = (f' "{key}": {json.dumps(value)}' for key, value in root.items() if value is not None)
    return "{\n" + ",\n".join(rows) + "\n}\n"
