"""Which files hold the labels at a path, and in which format."""

from itertools import product
from pathlib import Path

from pdmcore.errors import FormatError, InputError
from pdmcore.images import list_files, natural_key
from pdmcore.io import formats
from pdmcore.io.deeplabcut import FRAMES_FOLDER
from pdmcore.io.deeplabcut_project import tables_in
from pdmcore.io.formats import BINARY_SUFFIXES, SUFFIXES, Format
from pdmcore.io.image_search import LABEL_FOLDERS
from pdmcore.io.records import ReadOptions
from pdmcore.io.text import some_of

_INNER_FOLDERS = (*LABEL_FOLDERS, FRAMES_FOLDER)


def label_files(
    path: Path, kind: Format | None = None, options: ReadOptions | None = None
) -> tuple[Format, list[Path]]:
    """The format and the files of the labels at `path`, a file or a folder."""
    options = options or ReadOptions()
    if not path.is_dir():
        return kind or formats.identify(path, options), [path]
    passed_over: list[Path] = []
    near = [path], _inner_folders(path)
    for is_binary, folders in [*product([False], near), *product([True], near)]:
        files = [file for folder in folders for file in _candidates(folder, is_binary)]
        if by_format := _by_format(files, kind, options, passed_over):
            chosen = _only_format(path, by_format)
            return chosen, by_format[chosen]
    below = [one for one in sorted(path.glob("[!.]*/")) if _has_labels(one, kind, options)]
    if len(below) == 1:
        return label_files(below[0], kind, options)
    if below:
        raise InputError(f"{path} has labels in {some_of(below)}: name those that you want")
    suffixes = kind.suffixes if kind else SUFFIXES
    message = f"{path} has no label files ({', '.join(suffixes)})"
    for file in passed_over:
        if file.name.lower().endswith(suffixes):
            raise InputError(message + _why_not(file, kind, options))
    raise InputError(message)


def _candidates(folder: Path, is_binary: bool) -> list[Path]:
    """The files of text, or the others. DeepLabCut's own labels count in either form."""
    tables = [one for one in tables_in(folder) if one.name.startswith("CollectedData")]
    files = list_files(folder, SUFFIXES)
    return [
        file
        for file in files
        if (file.suffix.lower() in BINARY_SUFFIXES and file not in tables) == is_binary
    ]


def _by_format(
    files: list[Path], kind: Format | None, options: ReadOptions, passed_over: list[Path]
) -> dict[Format, list[Path]]:
    by_format: dict[Format, list[Path]] = {}
    for file in files:
        detected = formats.detect(file, options)
        if detected is None:
            passed_over.append(file)
        elif kind is None or detected.read_all is kind.read_all:
            # A project may mix tables of text and of HDF5, which have one reader.
            same = formats.FORMATS["csv"] if detected.name == "deeplabcut" else detected
            by_format.setdefault(same, []).append(file)
    return by_format


def _has_labels(folder: Path, kind: Format | None, options: ReadOptions) -> bool:
    return bool(_by_format(_candidates(folder, is_binary=False), kind, options, []))


def _inner_folders(path: Path) -> list[Path]:
    """The folders within `path` in which tools keep labels, with their own subfolders."""
    tops = [one for one in path.iterdir() if one.name.lower() in _INNER_FOLDERS and one.is_dir()]
    below = [one for top in tops for one in top.rglob("*") if one.is_dir()]
    visible = [
        folder
        for folder in tops + below
        if not any(part.startswith(".") for part in folder.relative_to(path).parts)
    ]
    return sorted(visible, key=natural_key)


def _only_format(path: Path, by_format: dict[Format, list[Path]]) -> Format:
    # Beside one file an image, a table is an export or a report. Bare columns of numbers could
    # be anything, so they do not outrank it.
    outranking = [kind for kind in by_format if kind.one_shape and kind.name != "xy"]
    originals = [kind for kind in by_format if not kind.is_derived]
    kinds = outranking or originals or list(by_format)
    if len(kinds) > 1:
        examples = " and ".join(by_format[kind][0].name for kind in kinds)
        raise InputError(
            f"{path} has labels in {len(kinds)} formats, such as {examples}: name one file, "
            f"or choose with format= (pdmcore convert --from)"
        )
    return kinds[0]


def _why_not(file: Path, kind: Format | None, options: ReadOptions) -> str:
    """What reading a file that was passed over would have said."""
    try:
        (kind or formats.identify(file, options)).read_all([file], options)
    except FormatError as error:
        return f". {error}"
    return ""
