"""The table of label formats."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pdmcore.errors import InputError
from pdmcore.io import asf, pts, tps
from pdmcore.io.records import Axes, LabelFile


@dataclass(frozen=True)
class Format:
    """One format: how to read and write it, and what it can hold."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[Path], LabelFile]
    write: Callable[[LabelFile], str] | None = None
    axes: Axes = "pixels"  # in which it is written
    one_shape: bool = False  # a file holds one shape, so a set is a folder
    names_images: bool = True
    holds_3d: bool = True
    holds_scales: bool = False
    marker: bytes = b""  # where other kinds of file share the suffix: a pattern found in labels


FORMATS = {
    entry.name: entry
    for entry in (
        Format("pts", (".pts",), pts.read, pts.write, one_shape=True, names_images=False),
        Format("asf", (".asf",), asf.read, asf.write, "fractions", one_shape=True, holds_3d=False),
        Format("tps", (".tps",), tps.read, tps.write, "y_up", holds_scales=True),
    )
}
SUFFIXES = tuple(suffix for entry in FORMATS.values() for suffix in entry.suffixes)


def format_named(name: str) -> Format:
    """The format with this name or suffix."""
    found = FORMATS.get(name.lower()) or format_of(Path(f"labels.{name.lstrip('.')}"))
    if found is None:
        raise InputError(f"there is no label format '{name}': choose from {', '.join(FORMATS)}")
    return found


def format_of(path: Path) -> Format | None:
    """The format that the file's suffix stands for."""
    return next((f for f in FORMATS.values() if path.name.lower().endswith(f.suffixes)), None)
