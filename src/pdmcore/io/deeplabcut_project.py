"""A DeepLabCut project, by its config.yaml: the labels of all its videos, and its skeleton."""

import re
from pathlib import Path

from pdmcore.errors import FormatError
from pdmcore.images import list_files, natural_key
from pdmcore.io import csv_labels, json_file, yaml_file
from pdmcore.io.deeplabcut import FRAMES_FOLDER, HDF5_SUFFIX
from pdmcore.io.records import LabelFile, ReadOptions
from pdmcore.io.schemes import contours_of

LAYOUT = f"a config.yaml with 'bodyparts', beside {FRAMES_FOLDER}/"


def recognises(contents: str) -> bool:
    """Whether this YAML is a project's."""
    return all(re.search(f"(?m)^{key}:", contents) for key in ("bodyparts", "scorer"))


def tables_in(folder: Path) -> list[Path]:
    """A folder's tables. Of one that is saved in both forms, this is the CSV: it needs no h5py."""
    files = list_files(folder, (".csv", HDF5_SUFFIX))
    return [one for one in files if one.suffix == ".csv" or one.with_suffix(".csv") not in files]


def read_set(paths: list[Path], options: ReadOptions) -> list[LabelFile]:
    """Reads the tables of the project's scorer, or all tables if none is named after it."""
    config, *_ = paths
    settings = yaml_file.parse(config, options.encoding)
    folders = sorted(config.parent.glob(f"{FRAMES_FOLDER}/[!.]*/"), key=natural_key)
    tables = [path for folder in folders for path in tables_in(folder)]
    own = [path for path in tables if path.stem == f"CollectedData_{settings.get('scorer')}"]
    if not tables:
        raise FormatError(f"{config} has no labels: expected {FRAMES_FOLDER}/VIDEO/CollectedData_*")
    files = [csv_labels.read(path, options) for path in own or tables]
    for file in files:
        index = {name: at for at, name in enumerate(file.scheme.point_names or ())}
        with json_file.expecting(config, "a DeepLabCut project"):
            links = [[str(end) for end in link] for link in settings.get("skeleton") or ()]
            edges = [(index[a], index[b]) for a, b, *_ in links if a in index and b in index]
        file.scheme.contours = contours_of(edges)
        file.companions = [file.path, file.path.with_suffix(HDF5_SUFFIX)]
    return files
