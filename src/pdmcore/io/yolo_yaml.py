"""The data.yaml of a YOLO-pose set: where its files are, its classes and its points."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.images import list_files
from pdmcore.io import json_file, yaml_file
from pdmcore.io.limits import check_size, read_bytes
from pdmcore.io.records import Scheme

SUFFIXES = (".yaml", ".yml")

_SPLITS = ("train", "val", "test")
# A label file lies at most this many folders below its data.yaml, as in labels/train/.
_DEPTH = 2
# Labelling tools leave a list of class names among the label files.
_CLASS_LIST = "classes.txt"


@dataclass(kw_only=True)
class Description:
    """What a data.yaml states. One with no `path` stands for a set that has none."""

    path: Path | None = None
    root: str = "."
    splits: list[str] = field(default_factory=list)
    class_names: dict[int, str] = field(default_factory=dict)
    point_layout: tuple[int, int] | None = None  # the points, and the values of each
    point_names: dict[str, list[str]] = field(default_factory=dict)  # by class name
    flip_order: tuple[int, ...] = ()

    def class_name(self, number: int) -> str:
        """The name of a class, or its number if it has none."""
        return self.class_names.get(number, str(number))

    def scheme(self, classes: set[str], n_points: int) -> Scheme:
        """The point names and the mirror order of these classes, where they fit the points."""
        names = self.point_names.get(min(classes), [])
        scheme = Scheme(point_names=names if len(names) == n_points else None)
        unchanged = tuple(range(n_points))
        # Exporters write the unchanged order when they know of no symmetry.
        if self.flip_order in ((), unchanged):
            return scheme
        order = self.flip_order
        if tuple(sorted(order)) == unchanged and tuple(order[twin] for twin in order) == unchanged:
            scheme.mirror = order
        else:
            warn(f"{self.path}: flip_idx is not used, as it does not pair the {n_points} points")
        return scheme


def near(label_file: Path) -> Path | None:
    """The data.yaml beside a label file or just above it, if there is one."""
    for folder in label_file.absolute().parents[: _DEPTH + 1]:
        for path in list_files(folder, SUFFIXES):
            if b"kpt_shape" in read_bytes(path):
                return path
    return None


def read(path: Path | None, encoding: str | None) -> Description:
    """Reads a data.yaml."""
    if path is None:
        return Description()
    root = yaml_file.parse(path, encoding)
    with json_file.expecting(path, "the data.yaml of a YOLO-pose set"):
        n_points, per_point = map(int, root["kpt_shape"])
        if n_points < 1 or per_point not in (2, 3):
            raise FormatError(f"{path}: kpt_shape must be [points, 2 or 3]")
        check_size(str(path), n_points)
        names = root.get("names") or {}
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        description = Description(
            path=path,
            root=str(root.get("path") or "."),
            splits=[str(entry) for split in _SPLITS for entry in _listed(root.get(split))],
            class_names={int(number): str(name) for number, name in numbered},
            point_layout=(n_points, per_point),
            flip_order=tuple(int(point) for point in root.get("flip_idx") or ()),
        )
        point_names = root.get("kpt_names") or {}
        if isinstance(point_names, list):
            point_names = dict.fromkeys(description.class_names or [0], point_names)
        for key, its_names in point_names.items():
            class_name = description.class_name(key) if isinstance(key, int) else str(key)
            description.point_names[class_name] = [str(name) for name in its_names]
    return description


def _listed(entry: Any) -> list[Any]:
    if entry is None:
        return []
    return entry if isinstance(entry, list) else [entry]


def label_files(description: Description) -> list[Path]:
    """The label files of the set's splits, or failing that, all in the `labels` folders by it.

    The paths in a data.yaml are often those of another machine, and may name lists of images.
    """
    assert description.path
    home = description.path.parent
    folders = []
    for split in description.splits:
        # Roboflow writes ../train/images for a folder that is beside the file.
        places = home / split.removeprefix("../"), home / description.root / split, home / split
        candidates = (swap_folder(place, "images", "labels") for place in places)
        folders += [folder for folder in candidates if folder.is_dir()][:1]
    if not folders:
        folders = [*home.glob("labels"), *sorted(home.glob("*/labels"))]
    every_folder = [inner for folder in folders for inner in sorted(folder.glob("**/"))]
    files = [file for folder in every_folder for file in list_files(folder, (".txt",))]
    unique = {file.resolve(): file for file in files if file.name != _CLASS_LIST}
    if not unique:
        raise FormatError(
            f"{description.path} has no label files: expected labels/train/NAME.txt for each "
            f"images/train/NAME.jpg"
        )
    return list(unique.values())


def swap_folder(folder: Path, old: str, new: str) -> Path:
    """The folder with its last part called `old` renamed: how YOLO pairs labels with images."""
    parts = list(folder.absolute().parts)
    for index in reversed(range(len(parts))):
        if parts[index] == old:
            parts[index] = new
            return Path(*parts)
    return folder


def write(scheme: Scheme, n_points: int) -> str:
    """The text of a data.yaml for one class. Each split is a file that lists its images."""
    root: dict[str, object] = {
        "train": "train.txt",
        "val": "val.txt",
        "names": {0: "object"},
        "kpt_shape": [n_points, 3],
    }
    if scheme.mirror:
        root["flip_idx"] = list(scheme.mirror)
    if scheme.point_names:
        root["kpt_names"] = {0: scheme.point_names}
    return yaml.safe_dump(root, sort_keys=False, allow_unicode=True, default_flow_style=None)
