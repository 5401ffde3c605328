"""Tables with one sample a row."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from pdmcore._base.spreadsheet import as_text
from pdmcore._base.warnings import warn
from pdmcore.errors import FormatError
from pdmcore.io import headings, table, text, visibility
from pdmcore.io.records import NO_POINTS, Axes, LabelFile, Sample, Scheme

_TOTALS = ("total", "totals", "sum", "grandtotal")
_AVERAGES = ("mean", "average")


def read_table(source: table.Table) -> LabelFile:
    """One sample for each row."""
    source = _with_heading_for_row_names(source)
    points = headings.point_columns(source.header)
    if points.unused:
        warn(
            f"{source.header.where}: {text.some_of(points.unused)} and their y columns are not "
            f"read, as they are headed unlike the landmarks; head them alike if they are landmarks"
        )
    records = source.records(points.columns)
    first = next(records, None)
    if first is None:
        return LabelFile(source.path, [])
    describer = _Describer(source, first, points.columns)
    numbers = table.Numbers(points.columns, source.separator)
    x_columns = points.columns[:: points.dims]
    flags = visibility.Flags(visibility.columns_beside(x_columns, source.header))
    samples: list[Sample] = []
    for row in chain([first], records):
        numbers.add(row)
        flags.add(row)
        samples.append(describer.sample(row, default_name=str(len(samples))))
    shapes = numbers.as_array(source.header.where).reshape(len(samples), -1, points.dims)
    visible = flags.visible(shapes)
    for index, sample in enumerate(samples):
        sample.points = shapes[index]
        sample.visible = None if visible is None else visible[index]
    _mind_summary(samples, last=row)
    return LabelFile(
        source.path,
        samples,
        Scheme(point_names=points.names),
        axes=describer.axes(first),
        informal_marks=True,
    )


def _with_heading_for_row_names(source: table.Table) -> table.Table:
    """R's write.table gives the first column no heading, so the others sit one too far left."""
    header = source.header
    first = next(source.body(), header)
    starts_with_name = text.parsed_number(first.cells[0]) is None
    is_one_short = len(first.cells) == len(header.cells) + 1
    if starts_with_name and is_one_short and 0 in headings.point_columns(header).columns:
        return replace(source, header=header._replace(cells=["", *header.cells]))
    return source


class _Describer:
    """Reads what a row says of its sample, apart from the points."""

    def __init__(self, source: table.Table, first: table.Row, coordinates: list[int]) -> None:
        self._image = headings.image_column(source, first)
        self._name = source.column(headings.NAME)
        if self._name is None:
            self._name = self._image
        self._attributes = headings.attribute_columns(source.header)
        if self._name is None and 0 not in (*coordinates, *self._attributes.values()):
            self._name = 0
        self._group = source.column(headings.GROUP)
        self._scale = source.column(["scale"])
        self._unit = source.column(["scaleunit"])
        self._confidence = source.column(headings.CONFIDENCE)
        self._frame = source.column(["frame", "frameidx"])
        self._individual = (
            None if self._frame is None else source.column(["individual", "track", "id"])
        )
        self._y_axis = source.column(["yaxis"])
        self._width = source.column(["imagewidth", "imgwidth"])
        self._height = source.column(["imageheight", "imgheight"])

    def sample(self, row: table.Row, default_name: str) -> Sample:
        """The row's sample, whose points are still to come."""
        width = text.number_or_none(row.text_at(self._width))
        height = text.number_or_none(row.text_at(self._height))
        frame = row.text_at(self._frame).removesuffix(".0")  # as pandas may write a whole number
        attributes = {
            name: text.number(row.cells[column], row.where)
            for name, column in self._attributes.items()
        }
        return Sample(
            NO_POINTS,
            name=row.text_at(self._name) or default_name,
            where=row.where,
            image=row.text_at(self._image) or None,
            size=(round(width), round(height)) if width and height else None,
            scale=text.scale(row.text_at(self._scale), row.where),
            unit=row.text_at(self._unit) or None,
            group=row.text_at(self._group) or None,
            confidence=text.number_or_none(row.text_at(self._confidence)),
            attributes=attributes or None,
            frame=int(frame) if frame.isdecimal() else None,
            individual=row.text_at(self._individual) or None,
        )

    def axes(self, row: table.Row) -> Axes:
        """Which way the row says that y runs."""
        return "y_up" if row.text_at(self._y_axis).lower() == "up" else "pixels"


def _mind_summary(samples: list[Sample], last: table.Row) -> None:
    """Takes off a spreadsheet's closing total. A mean may be meant as a shape, so it stays."""
    title = table.key(next(filter(None, last.cells)))
    if len(samples) > 1 and title in _TOTALS:
        warn(f"{samples.pop().where} is a total, and is left out")
    elif len(samples) > 1 and title in _AVERAGES:
        warn(f"{last.where} is read as a sample: delete it if it only sums up the others")


def coordinate_headings(
    point_names: Sequence[str] | None, n_points: int, dims: int = 2
) -> list[str]:
    """nose_x, nose_y and so on; or x0, y0 if there are no names, or they would not read back."""
    axes = "xyz"[:dims]
    named = [as_text(f"{name}_{axis}") for name in point_names or () for axis in axes]
    if named and _reads_back(named):
        return named
    return [f"{axis}{point}" for point in range(n_points) for axis in axes]


def point_headings(word: str, point_names: Sequence[str] | None, n_points: int) -> list[str]:
    """For a word such as "depth", nose_depth or depth0, to go with `coordinate_headings`."""
    x_headings = coordinate_headings(point_names, n_points)[::2]
    return [visibility.heading_beside(heading, word) for heading in x_headings]


def attribute_headings(names: Iterable[str]) -> list[str]:
    """attribute:yaw and so on."""
    return [headings.ATTRIBUTE + name for name in names]


def _reads_back(cells: list[str]) -> bool:
    try:
        found = headings.point_columns(table.Row("", [cell.strip() for cell in cells]))
    except FormatError:
        return False
    return found.columns == list(range(len(cells)))


def write(labels: LabelFile) -> str:
    """The text of a table: name, image, what else is known, the points, then the attributes."""
    samples = labels.samples
    columns = {
        "name": [as_text(sample.name) for sample in samples],
        "image": [as_text(sample.image or "") for sample in samples],
    }
    optional = {
        "y_axis": ["up" if labels.axes == "y_up" else ""] * len(samples),
        "scale": [table.cell(sample.scale) for sample in samples],
        "scale_unit": [as_text(sample.unit or "") for sample in samples],
        "group": [as_text(sample.group or "") for sample in samples],
        "confidence": [table.cell(sample.confidence) for sample in samples],
    }
    columns |= {heading: cells for heading, cells in optional.items() if any(cells)}
    n_points, dims = samples[0].points.shape
    header = [*columns, *coordinate_headings(labels.scheme.point_names, n_points, dims)]
    states_visibility = any(sample.visible is not None for sample in samples)
    if states_visibility:
        header += point_headings("visibility", labels.scheme.point_names, n_points)
    if samples[0].depth is not None:
        header += point_headings("depth", labels.scheme.point_names, n_points)
    header += attribute_headings(samples[0].attributes or ())

    def row(index: int) -> list[str]:
        sample = samples[index]
        cells = [column[index] for column in columns.values()]
        cells += map(table.cell, sample.points.ravel())
        if states_visibility:
            cells += visibility.cells(sample)
        if sample.depth is not None:
            cells += map(table.cell, sample.depth)
        if sample.attributes:
            cells += map(table.cell, sample.attributes.values())
        return cells

    rows = chain([header], map(row, range(len(samples))))
    return table.written(rows, table.separator_for(labels.path))
