"""The table of label formats."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pdmcore.errors import InputError
from pdmcore.io import asf, coco, deeplabcut, dlib_xml, ljson, pts, slicer, tps, wide_csv
from pdmcore.io.records import Axes, LabelFile


@dataclass(frozen=True)
class Format:
    """One format: how to read and write it, and what it can hold."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[..., LabelFile]
    write: Callable[[LabelFile], str] | None = None
    axes: Axes = "pixels"  # in which it is written
    one_shape: bool = False  # a file holds one shape, so a set is a folder
    names_images: bool = True
    holds_3d: bool = True
    holds_scales: bool = False
    holds_groups: bool = False
    has_categories: bool = False  # `read` takes the name of one as well
    recognises: Callable[[Path], bool] | None = None  # where other files share the suffix


_one_shape = partial(Format, one_shape=True, names_images=False)
_boxed = partial(Format, holds_3d=False, holds_groups=True)
_table = partial(
    Format, suffixes=(".csv", ".tsv"), read=wide_csv.read, recognises=wide_csv.holds_labels
)
# Where two formats match a file's name, the first counts.
FORMATS = {
    entry.name: entry
    for entry in (
        _one_shape("pts", (".pts",), pts.read, pts.write),
        _one_shape(
            "asf", (".asf",), asf.read, asf.write, "fractions", names_images=True, holds_3d=False
        ),
        _one_shape("ljson", (".ljson",), ljson.read, ljson.write, has_categories=True),
        _one_shape("slicer", (".mrk.json", ".fcsv"), slicer.read),
        Format("tps", (".tps",), tps.read, tps.write, "y_up", holds_scales=True),
        _boxed("dlib", (".xml",), dlib_xml.read, dlib_xml.write, recognises=dlib_xml.holds_labels),
        _boxed(
            "coco",
            (".json",),
            coco.read,
            coco.write,
            recognises=coco.holds_labels,
            has_categories=True,
        ),
        _table("csv", write=wide_csv.write, holds_scales=True, holds_groups=True),
        _table("deeplabcut", write=deeplabcut.write),
    )
}
SUFFIXES = tuple(dict.fromkeys(suffix for entry in FORMATS.values() for suffix in entry.suffixes))


def format_named(name: str) -> Format:
    """The format with this name or suffix."""
    found = FORMATS.get(name.lower()) or format_of(Path(f"labels.{name.lstrip('.')}"))
    if found is None:
        raise InputError(f"there is no label format '{name}': choose from {', '.join(FORMATS)}")
    return found


def format_of(path: Path) -> Format | None:
    """The format that the file's suffix stands for."""
    return next((f for f in FORMATS.values() if path.name.lower().endswith(f.suffixes)), None)
