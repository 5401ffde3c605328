"""LabelMe, and the tools that write its JSON, such as X-AnyLabeling: one file a picture."""

import base64
import os
from pathlib import Path

from pdmcore._base.warnings import warn
from pdmcore.io import json_file
from pdmcore.io.marked_shapes import shapes_of
from pdmcore.io.marks import CORNER_ORIGIN, OCCLUDED_WORDS, Kind, Mark, MarkedPicture
from pdmcore.io.pictures import EmbeddedImage
from pdmcore.io.records import LabelFile, ReadOptions

LAYOUT = '{"imagePath": "a.jpg", "shapes": [{"label": "nose", "points": [[x, y]], ...}]}'

_KINDS: dict[str, Kind] = {
    "point": "points",
    "points": "points",
    "line": "line",
    "linestrip": "line",
    "polygon": "polygon",
    "rectangle": "box",
    "rotation": "box",
    "oriented_rectangle": "box",
}
_WITHOUT_LANDMARKS = ("circle", "mask", "cuboid")


def recognises(text: str) -> bool:
    """Whether this JSON is LabelMe's."""
    return '"shapes"' in text and '"imagePath"' in text


def read_set(paths: list[Path], options: ReadOptions) -> list[LabelFile]:
    """Reads the files together, since each lists only the points that were placed in it."""
    pictures = [_picture(path, options) for path in paths]
    where = paths[0] if len(paths) == 1 else paths[0].parent
    pairs, scheme = shapes_of(where, pictures, options.category)
    files = {path: LabelFile(path, [], scheme, origin=CORNER_ORIGIN) for path in paths}
    for picture, sample in pairs:
        files[picture.file].samples.append(sample)
    return list(files.values())


def _picture(path: Path, options: ReadOptions) -> MarkedPicture:
    root = json_file.parse(path, options.encoding)
    with json_file.expecting(path, "a LabelMe file"):
        picture = MarkedPicture(
            file=path,
            where=str(path),
            image=str(root["imagePath"] or path.stem),
            # Renaming a picture and its file together leaves the old name inside.
            other_images=(path.stem,),
            size=json_file.stated_size(root.get("imageWidth"), root.get("imageHeight")),
        )
        # A set's copies take as much memory as its files, so one is kept only if it may be needed.
        if root.get("imageData") and not _is_file(path.parent / picture.image):
            picture.embedded = EmbeddedImage(base64.b64decode(root["imageData"]), str(path))
        for shape in root["shapes"]:
            shape_type = shape.get("shape_type") or "polygon"
            if shape_type in _WITHOUT_LANDMARKS or not shape["points"]:
                continue
            if shape_type not in _KINDS:
                warn(f"{path}: left out a shape of the unknown type '{shape_type}'")
                continue
            label = str(shape["label"]).strip()
            points = json_file.points_of(shape["points"], f"{path}, '{label}'", dims=(2,))
            group = shape.get("group_id")
            mark = Mark(
                label=label,
                kind=_KINDS[shape_type],
                points=points,
                # X-AnyLabeling has "difficult" for a covered point, and a score for its own guess.
                occluded=bool(shape.get("difficult")) or _is_occluded(shape.get("flags") or {}),
                score=None if shape.get("score") is None else float(shape["score"]),
                group=None if group is None else str(group),
            )
            picture.marks.append(mark)
    return picture


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on a name that is too long)


def _is_occluded(flags: dict[str, bool]) -> bool:
    """LabelMe has no visibility of its own, so people give their points a flag for it."""
    return any(is_set and name.lower() in OCCLUDED_WORDS for name, is_set in flags.items())
