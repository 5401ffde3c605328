"""The table of label formats, and telling which one a file is in."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from pdmcore.errors import FormatError, InputError
from pdmcore.io import (
    asf,
    coco,
    columns,
    csv_labels,
    cvat,
    deeplabcut,
    deeplabcut_project,
    dlib_xml,
    json_file,
    label_studio,
    labelme,
    ljson,
    morphologika,
    npy,
    nts,
    pts,
    sleap,
    slicer,
    stereomorph,
    text,
    tps,
    wide_csv,
    workbook,
    xml_file,
    yaml_file,
    yolo,
)
from pdmcore.io.limits import read_bytes
from pdmcore.io.marks import CORNER_ORIGIN
from pdmcore.io.records import Axes, LabelFile, ReadOptions

_SetReader: TypeAlias = Callable[[list[Path], ReadOptions], list[LabelFile]]
_Recogniser: TypeAlias = Callable[[Path, ReadOptions], bool]


@dataclass(frozen=True, kw_only=True)
class Format:
    """One format: how to read and write it, and what it can hold.

    Attributes:
        read_all: reads the files of one set.
        recognises: tells this format's files from others that have its suffix.
        layout: what its files look like, for a message about a file that is in no format.
        write: gives the contents of one file.
        write_files: gives the text of each file, for a format whose sets are trees of folders.
        image_folder: where in that tree the images must be.
        image_suffixes: the image formats that its tool reads, if it does not read all.
        axes, origin, ignores_orientation: of the files that are written; see `LabelFile`.
        one_shape: a file holds one shape, or one picture's, so a set is a folder.
        is_derived: such files are mostly exports, so other labels in the same folder come first.
        names_images: a file says where its images are, so saving need not copy them.
        states_size: a written file states the size of each image.
        names_videos: a file can refer to the frames of a video, so saving need not extract them.
        has_categories: `category=` can choose among its classes, groups or sheets.
    """

    name: str
    suffixes: tuple[str, ...]
    read_all: _SetReader
    recognises: _Recogniser | None = None
    layout: str = ""
    write: Callable[[LabelFile], str | bytes] | None = None
    write_files: Callable[[LabelFile], dict[Path, str]] | None = None
    image_folder: str | None = None
    image_suffixes: tuple[str, ...] = ()
    axes: Axes = "pixels"
    origin: float = 0.0
    ignores_orientation: bool = False
    one_shape: bool = False
    names_images: bool = True
    states_size: bool = False
    names_videos: bool = False
    holds_3d: bool = True
    holds_confidence: bool = False
    holds_scales: bool = False
    holds_groups: bool = False
    holds_individuals: bool = False
    holds_visibility: bool = False
    holds_attributes: bool = False
    holds_curves: bool = False
    has_categories: bool = False
    is_derived: bool = False

    @property
    def is_writable(self) -> bool:
        """Whether labels can be saved in this format."""
        return self.write is not None or self.write_files is not None


def _each(read: Callable[[Path, ReadOptions], LabelFile]) -> _SetReader:
    """The reader of a set whose files can be read one at a time."""
    return lambda paths, options: [read(path, options) for path in paths]


def _by_text(recognises: Callable[[str], bool], always: tuple[str, ...] = ()) -> _Recogniser:
    """Recognises a file by its text, or by one of the suffixes that only this format has."""

    def test(path: Path, options: ReadOptions) -> bool:
        if path.name.lower().endswith(always):
            return True
        # The keywords are ASCII. The reader reports any text that cannot be decoded.
        return recognises(read_bytes(path).decode(options.encoding or "utf-8-sig", "replace"))

    return test


_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xls")  # ImageJ gives the last to tables of text
_read_tables = _each(csv_labels.read)

# Where two formats recognise a file, the first counts.
_ALL = (
    Format(
        name="pts",
        suffixes=(".pts",),
        read_all=_each(pts.read),
        write=pts.write,
        one_shape=True,
        names_images=False,
    ),
    Format(
        name="asf",
        suffixes=(".asf",),
        read_all=_each(asf.read),
        write=asf.write,
        axes="fractions",
        one_shape=True,
        holds_3d=False,
    ),
    Format(
        name="ljson",
        suffixes=(".ljson",),
        read_all=_each(ljson.read),
        write=ljson.write,
        one_shape=True,
        names_images=False,
        has_categories=True,
    ),
    Format(
        name="slicer",
        suffixes=(".mrk.json", ".fcsv", ".json"),
        read_all=_each(slicer.read),
        recognises=_by_text(slicer.recognises, always=(".mrk.json", ".fcsv")),
        layout=slicer.LAYOUT,
        one_shape=True,
        names_images=False,
    ),
    Format(
        name="tps",
        suffixes=(".tps",),
        read_all=_each(tps.read),
        write=tps.write,
        axes="y_up",
        holds_curves=True,
        holds_scales=True,
    ),
    Format(
        name="dlib",
        suffixes=(".xml",),
        read_all=_each(dlib_xml.read),
        recognises=_by_text(dlib_xml.recognises),
        layout=dlib_xml.LAYOUT,
        write=dlib_xml.write,
        ignores_orientation=True,
        states_size=True,
        holds_3d=False,
        holds_groups=True,
        has_categories=True,
    ),
    Format(
        name="cvat",
        suffixes=(".xml",),
        read_all=_each(cvat.read),
        recognises=_by_text(cvat.recognises),
        layout=cvat.LAYOUT,
        has_categories=True,
    ),
    Format(
        name="labelme",
        suffixes=(".json",),
        read_all=labelme.read_set,
        recognises=_by_text(labelme.recognises),
        layout=labelme.LAYOUT,
        one_shape=True,
        has_categories=True,
    ),
    Format(
        name="label-studio",
        suffixes=(".json",),
        read_all=label_studio.read_set,
        recognises=_by_text(label_studio.recognises),
        layout=label_studio.LAYOUT,
        has_categories=True,
    ),
    Format(
        name="coco",
        suffixes=(".json",),
        read_all=_each(coco.read),
        recognises=_by_text(coco.recognises),
        layout=coco.LAYOUT,
        write=coco.write,
        holds_individuals=True,
        holds_scales=True,
        holds_attributes=True,
        holds_curves=True,
        holds_confidence=True,
        holds_visibility=True,
        states_size=True,
        holds_3d=False,
        holds_groups=True,
        has_categories=True,
    ),
    Format(
        name="stereomorph",
        suffixes=(".txt",),
        read_all=_each(stereomorph.read),
        recognises=_by_text(stereomorph.recognises),
        layout=stereomorph.LAYOUT,
        one_shape=True,
        names_images=False,
    ),
    Format(
        name="morphologika",
        suffixes=(".txt",),
        read_all=_each(morphologika.read),
        recognises=_by_text(morphologika.recognises),
        layout=morphologika.LAYOUT,
        is_derived=True,
    ),
    Format(
        name="nts",
        suffixes=(".nts", ".dta", ".txt"),
        read_all=_each(nts.read),
        recognises=_by_text(nts.recognises),
        layout=nts.LAYOUT,
        is_derived=True,
    ),
    Format(
        name="deeplabcut-project",
        suffixes=(".yaml",),
        read_all=deeplabcut_project.read_set,
        recognises=_by_text(deeplabcut_project.recognises),
        layout=deeplabcut_project.LAYOUT,
    ),
    Format(
        name="yolo",
        suffixes=(".yaml", ".yml", ".txt"),
        read_all=yolo.read_set,
        recognises=_by_text(yolo.recognises),
        layout=yolo.LAYOUT,
        write_files=yolo.write_files,
        image_folder=yolo.IMAGE_FOLDER,
        image_suffixes=yolo.IMAGE_SUFFIXES,
        axes="fractions",
        origin=CORNER_ORIGIN,
        holds_visibility=True,
        names_images=False,
        holds_3d=False,
        has_categories=True,
    ),
    Format(
        name="xy",
        suffixes=(".txt",),
        read_all=_read_tables,
        recognises=csv_labels.holds_one_shape,
        layout="one point a line, as 'x y' or 'x y z'",
        one_shape=True,
        names_images=False,
    ),
    Format(
        name="csv",
        suffixes=_TABLE_SUFFIXES,
        read_all=_read_tables,
        recognises=csv_labels.holds_labels,
        layout="a table headed 'image,x0,y0,x1,y1,...' or 'image,point,x,y'",
        write=wide_csv.write,
        holds_confidence=True,
        holds_attributes=True,
        holds_visibility=True,
        holds_scales=True,
        holds_groups=True,
    ),
    Format(
        name="sleap",
        suffixes=(".slp",),
        read_all=_each(sleap.read),
        write=sleap.write,
        holds_individuals=True,
        states_size=True,
        names_videos=True,
        holds_3d=False,
        holds_confidence=True,
        has_categories=True,
    ),
    Format(
        name="sleap-analysis",
        suffixes=(".h5",),
        read_all=_each(sleap.read),
        recognises=sleap.recognises_analysis,
        layout=sleap.LAYOUT,
    ),
    Format(
        name="deeplabcut",
        suffixes=(*_TABLE_SUFFIXES, deeplabcut.HDF5_SUFFIX),
        read_all=_read_tables,
        recognises=csv_labels.holds_labels,
        write=deeplabcut.write,
        holds_individuals=True,
        holds_confidence=True,
    ),
    Format(
        name="excel",
        suffixes=workbook.SUFFIXES,
        read_all=_each(csv_labels.read_workbook),
        has_categories=True,
    ),
    Format(name="npy", suffixes=(".npy",), read_all=_each(npy.read), names_images=False),
)
FORMATS = {entry.name: entry for entry in _ALL}
SUFFIXES = tuple(dict.fromkeys(suffix for entry in _ALL for suffix in entry.suffixes))
# Files of these kinds mostly hold something else, or need a library that may not be there.
BINARY_SUFFIXES = (".slp", ".h5", ".npy", *workbook.SUFFIXES)


def format_named(name: str) -> Format:
    """The format with this name or suffix."""
    found = FORMATS.get(name.lower()) or format_of(Path(f"labels.{name.lstrip('.')}"))
    if found is None:
        raise InputError(f"there is no label format '{name}': choose from {', '.join(FORMATS)}")
    return found


def format_of(path: Path) -> Format | None:
    """The format that a file's suffix stands for, whatever is in it: that of a file to write."""
    candidates = _with_suffix(path)
    if path.name.lower().endswith(".mrk.json"):
        return FORMATS["slicer"]
    if path.suffix.lower() == ".txt":
        return FORMATS["csv"]  # YOLO has this suffix too, but writes a whole folder.
    written = [candidate for candidate in candidates if candidate.is_writable]
    return next(iter(written or candidates), None)


def detect(path: Path, options: ReadOptions) -> Format | None:
    """The format of a file, by its suffix and its contents. None if it holds no labels."""
    if options.columns and path.name.lower().endswith(_TABLE_SUFFIXES):
        return FORMATS["csv"]
    for candidate in _with_suffix(path):
        if candidate.recognises is None or candidate.recognises(path, options):
            return candidate
    return None


def identify(path: Path, options: ReadOptions) -> Format:
    """The format of a file that should hold labels. The error shows what was expected."""
    candidates = _with_suffix(path)
    if not candidates:
        raise FormatError(f"{path} is not a label file: those end in {', '.join(SUFFIXES)}")
    if found := detect(path, options):
        return found
    if len({candidate.read_all for candidate in candidates}) == 1:
        return candidates[0]  # Its reader can tell best what is wrong.
    _check_syntax(path, options)
    layouts = "".join(f"\n  {one.name}: {one.layout}" for one in candidates if one.layout)
    if FORMATS["csv"] in candidates:
        layouts += f"\nFor any other table, {columns.HOW}"
    raise FormatError(f"{path} has no landmarks in a known layout. Expected one of:{layouts}")


def _with_suffix(path: Path) -> list[Format]:
    return [entry for entry in _ALL if path.name.lower().endswith(entry.suffixes)]


def _check_syntax(path: Path, options: ReadOptions) -> None:
    """Raises if the file is cut off, damaged or in another encoding, which hides its format."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        json_file.parse(path, options.encoding)
    elif suffix == ".xml":
        xml_file.parse(path, xml_file.source(path, options.encoding))
    elif suffix in (".yaml", ".yml"):
        yaml_file.parse(path, options.encoding)
    else:
        text.read_text(path, options.encoding)
