"""A table of any layout, whose columns the user names with `columns=`."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pdmcore.errors import FormatError, InputError
from pdmcore.io import table, text
from pdmcore.io.limits import MAX_POINTS
from pdmcore.io.records import ReadOptions

HOW = """name its columns, by heading or by number from 1, with columns= (--columns). For example:
  one sample a row    image=207,points=1-196      (x and y in turn; or x=1-98,y=99-196)
  one point a row     image=file,point=part,x=col,y=row
  JSON in cells       image=filename,x=region_shape_attributes.cx,y=region_shape_attributes.cy"""

# The roles of single columns, each with the heading under which the readers know it.
_DESCRIBING = {"name": "specimen"} | {
    role: role
    for role in ("image", "group", "scale", "confidence", "point", "frame", "object", "visibility")
}
_ROLES = ("points", "x", "y", "z", *_DESCRIBING)


def parsed(given: str | Mapping[str, Any]) -> dict[str, list[str]]:
    """The columns of each role, from text such as "image=7,points=1-6" or from a mapping."""
    if isinstance(given, str):
        pairs = (part.partition("=") for part in re.split(r",(?=\s*\w+\s*=)", given))
        given = {role.strip(): columns.split(",") for role, _, columns in pairs}
    roles: dict[str, list[str]] = {}
    for role, columns in given.items():
        if role not in _ROLES:
            raise InputError(f"columns: {role!r} is no role: choose from {', '.join(_ROLES)}")
        is_one = isinstance(columns, str) or not isinstance(columns, Iterable)
        listed = [str(one).strip() for one in ([columns] if is_one else columns)]
        roles[role] = [column for one in listed for column in _expanded(one)]
        if role in _DESCRIBING and len(roles[role]) != 1:
            raise InputError(f"columns: {role} takes one column")
    lengths = {len(roles[axis]) for axis in "xyz" if axis in roles}
    if len(lengths) != ("points" not in roles) or (lengths and not {"x", "y"} <= roles.keys()):
        raise InputError("columns: give either points, or equally many columns for x and for y")
    return roles


def _expanded(column: str) -> list[str]:
    span = re.fullmatch(r"([0-9]{1,9})-([0-9]{1,9})", column)
    if span is None or int(span[2]) > 3 * MAX_POINTS:
        return [column]
    return [str(number) for number in range(int(span[1]), int(span[2]) + 1)]


def find(path: Path, options: ReadOptions) -> table.Table:
    """The stated columns, as a table with the headings that the readers know."""
    roles = dict(options.columns or {})
    headings = _coordinate_headings(roles, options.dims or 2)
    n_coordinates = len(headings)
    headings |= {_DESCRIBING[role]: own[0] for role, own in roles.items() if role in _DESCRIBING}
    has_header = not all(map(str.isdecimal, headings.values()))
    for separator in table.SEPARATORS:
        for index, row in enumerate(table.head(path, options, separator)):
            picks = [pick for one in headings.values() if (pick := _pick(one, row.cells))]
            if len(picks) < len(headings):
                continue
            values = [text.parsed_number(row.cells[at]) for at, _ in picks[:n_coordinates]]
            if has_header or any(value is not None for value in values):
                header = table.Row(row.where, list(headings))
                return table.Table(path, options, separator, header, index + has_header, picks)
    wanted = text.some_of(sorted(headings.values(), key=str.isdecimal))
    raise FormatError(f"{path} has no row with all of the columns {wanted}")


def _coordinate_headings(roles: dict[str, list[str]], dims: int) -> dict[str, str]:
    if points := roles.get("points"):
        if len(points) % dims:
            raise InputError(f"columns: {len(points)} columns are not points in {dims}-D")
        roles = {axis: points[at::dims] for at, axis in enumerate("xyz"[:dims])}
    count = len(roles.get("x", ()))
    return {
        axis + str(point) * (count > 1): roles[axis][point]
        for point in range(count)
        for axis in "xyz"
        if axis in roles
    }


def _pick(column: str, cells: list[str]) -> tuple[int, str] | None:
    """A column's index, and the key within its cells if they hold JSON."""
    if column.isdecimal():
        return (int(column) - 1, "") if 0 < int(column) <= len(cells) else None
    folded = [cell.casefold() for cell in cells]
    for heading, _, key in ((column, "", ""), column.rpartition(".")):
        if heading and heading.casefold() in folded:
            return (
                cells.index(heading) if heading in cells else folded.index(heading.casefold())
            ), key
    return None
