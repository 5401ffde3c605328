"""StereoMorph's shape files: one for each image or specimen, in a tag language of its own.

A matrix is a tag such as `<landmarks.pixel type=matrix rownames=TRUE colnames=FALSE ...>`, and then
rows of cells with tabs between them. Pixels have y down, and NA is a point that was not placed.
"""

import re
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.io import text
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme

LAYOUT = "<shapes type=list> with <landmarks.pixel type=matrix ...> and lines of 'name x y'"

# The tags of the landmarks and of their curves: on an image, or else reconstructed in 3-D.
_TAGS = (("landmarks.pixel", "curves.pixel"), ("landmarks", "curves"))
_MATRIX = re.compile(r"<(?P<tag>[^<>\n]+?) (?P<settings>type=matrix[^>]*)>(?P<body>[^<]*)</")


def recognises(contents: str) -> bool:
    """Whether this text is StereoMorph's."""
    return re.search(r"<(shapes|landmarks[.\w]*) type=", contents) is not None


def read(path: Path, options: ReadOptions) -> LabelFile:
    """Reads the file's one shape. An image with only a ruler on it gives no sample."""
    contents = text.read_text(path, options.encoding)
    if not recognises(contents):
        raise FormatError(f"{path} is not a StereoMorph shape file, which has {LAYOUT}")
    for landmarks_tag, curves_tag in _TAGS:
        landmarks = _element(path, contents, landmarks_tag)
        curves = _element(path, contents, curves_tag)
        if landmarks or curves:
            break
    else:
        if "<landmarks.scaled" in contents:
            raise FormatError(f"{path} has scaled landmarks only: expected {LAYOUT}")
        return LabelFile(path, [])

    sample = Sample(np.empty((0, 2)), name=path.stem, where=str(path))
    names: list[str] = []
    if landmarks:
        matrix = _MATRIX.match(landmarks)
        if matrix is None:
            raise FormatError(f"{path}: <{landmarks_tag}> is not one matrix, for one view")
        names, sample.points = _matrix(path, matrix)
    in_name_order = sorted(_MATRIX.finditer(curves), key=lambda curve: curve["tag"])
    sample.curves = [_matrix(path, curve)[1] for curve in in_name_order]
    if landmarks_tag == "landmarks.pixel":
        sample.other_images = (f"../Images/{path.stem}",)
        sample.scale = text.scale(_value(path, contents, "scaling"), f"{path}, <scaling>")
        sample.unit = (_value(path, contents, "scaling.units") or None) if sample.scale else None
    return LabelFile(path, [sample], Scheme(point_names=names or None), traced_curves=True)


def _element(path: Path, contents: str, tag: str) -> str:
    """The text from a tag's start to its end, or an empty one if the file has no such tag."""
    start = contents.find(f"<{tag} type=")
    if start < 0:
        return ""
    end = contents.find(f"</{tag}>", start)
    if end < 0:
        raise FormatError(f"{path} is cut off: <{tag}> is not closed")
    return contents[start:end] + f"</{tag}>"


def _value(path: Path, contents: str, tag: str) -> str:
    return _element(path, contents, tag).partition(">")[2].partition("<")[0].strip()


def _matrix(path: Path, matrix: re.Match[str]) -> tuple[list[str], Array]:
    """The names of a matrix's rows, if it has any, and its points."""
    where = f"{path}, <{matrix['tag']}>"
    settings = dict(re.findall(r"(\S+)=(\S+)", matrix["settings"]))
    dims = text.count(settings.get("ncol", "2"), where)
    if dims not in (2, 3):
        raise FormatError(f"{where}: expected 2 or 3 columns, found {dims}")
    lines = [line.strip() for line in matrix["body"].splitlines() if line.strip()]
    if settings.get("colnames") == "TRUE":
        lines = lines[1:]
    if "nrow" in settings and text.count(settings["nrow"], where) != len(lines):
        raise FormatError(f"{where}: {settings['nrow']} rows are declared, but {len(lines)} follow")

    has_names = settings.get("rownames") == "TRUE"
    names = []
    rows = []
    for line in lines:
        cells = line.rsplit(maxsplit=dims)  # A name may hold spaces.
        if has_names:
            names.append(cells.pop(0))
        if len(cells) != dims:
            raise FormatError(f"{where}: expected {dims} coordinates, found {text.quoted(line)}")
        rows.append([text.number(cell, where) for cell in cells])
    return names, np.array(rows, float).reshape(len(rows), dims)
