"""OpenFace's CSV: one face a row, with its pixels under x_0 ... y_0 ...

The columns X_0, Y_0 and Z_0 are its estimate in millimetres, and are not read; nor are the gaze,
the pose and the eyes' own landmarks.
"""

from itertools import count, takewhile

import numpy as np

from pdmcore.errors import FormatError
from pdmcore.io import table, text
from pdmcore.io.records import NO_POINTS, LabelFile, Sample


def is_header(cells: list[str]) -> bool:
    """Whether this is its header for a video, or for a picture."""
    headings = set(cells)
    is_numbered = {"frame", "success"} <= headings or "face" in headings
    return is_numbered and {"confidence", "x_0", "y_0"} <= headings


def read_table(source: table.Table) -> LabelFile:
    """One sample for each row. A frame in which OpenFace failed has no points."""
    column_of = {heading: column for column, heading in enumerate(source.header.cells)}
    points = takewhile(lambda point: f"x_{point}" in column_of, count())
    try:
        columns = [column_of[f"{axis}_{point}"] for point in points for axis in "xy"]
    except KeyError as error:
        raise FormatError(f"{source.header.where}: there is no column {error}") from error
    number_column = column_of["face" if "face" in column_of else "frame"]
    numbers = table.Numbers(columns, source.separator)
    samples = []
    failed = []
    for row in source.records(columns):
        numbers.add(row)
        face = row.text_at(column_of.get("face_id"))
        name = f"{source.path.stem}_{row.cells[number_column]}"
        if face not in ("", "0"):
            name += f"_{face}"
        sample = Sample(NO_POINTS, name, row.where)
        sample.confidence = text.number(row.text_at(column_of["confidence"]), row.where)
        if "face" in column_of:  # The file is named after its picture.
            sample.image = source.path.stem
        samples.append(sample)
        failed.append(row.text_at(column_of.get("success")) == "0")
    shapes = numbers.as_array(source.header.where).reshape(len(samples), len(columns) // 2, 2)
    shapes[np.array(failed, bool)] = np.nan
    for sample, shape in zip(samples, shapes, strict=True):
        sample.points = shape
    return LabelFile(source.path, samples)
