"""Lines and numbers, as the plain-text formats share them."""

import decimal
import math
import re
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import FormatError
from pdmcore.io.limits import check_size, read_bytes

# What R, pandas, MATLAB and spreadsheets write for a value that is not there.
_MISSING = frozenset(("", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-", "."))
_GROUPED = re.compile(  # 1,234.5 or 1.234,5 or 1 234
    r"-?\d{1,3}(?:(?:(,)\d{3})+\.\d+|(?:(\.)\d{3})+,\d+|(?:([ '\xa0\u202f])\d{3})+(?:[.,]\d+)?)"
)
# Enough digits to add a whole number to any float with no rounding.
_EXACT = decimal.Context(prec=400)


class Line(NamedTuple):
    """A line that is not blank, with no space round it."""

    where: str
    text: str

    def error(self, cause: str) -> FormatError:
        """An error that names the file, this line and the cause."""
        return FormatError(f"{self.where}: {cause}")


def read_text(path: Path) -> str:
    """The text of a label file."""
    text = read_bytes(path).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise FormatError(f"{path} is not UTF-8 text: save it again as UTF-8")
    return text


def read_lines(path: Path) -> list[Line]:
    """The lines of a file, but for blank ones and those that start with #."""
    lines = (line.strip() for line in re.split(r"\r\n|\r|\n", read_text(path).rstrip("\x1a")))
    kept = [
        Line(f"{path}, line {number}", text)
        for number, text in enumerate(lines, 1)
        if text and not text.startswith("#")
    ]
    if not kept:
        raise FormatError(f"{path} is empty")
    return kept


def quoted(text: object) -> str:
    """A short piece of a file, for a message."""
    return repr(text if len(str(text)) <= 40 else str(text)[:40] + "...")


def ungrouped(text: str) -> str:
    """A number without its thousands separators, where they can be nothing else."""
    match = _GROUPED.fullmatch(text)
    return text.replace(match[1] or match[2] or match[3], "") if match else text


def number(text: str, where: str, *, plus: int = 0) -> float:
    """Reads a number with a decimal point or comma, and adds `plus` exactly. NaN if missing."""
    plain = ungrouped(text.strip()).replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if plain.lower() in _MISSING:
        return math.nan
    try:
        value = float(plain)
        if plus:
            value = float(_EXACT.add(decimal.Decimal(plain), plus))
    except (ValueError, ArithmeticError):
        value = math.inf
    if math.isinf(value) or "_" in plain:
        raise FormatError(f"{where}: {quoted(text)} is not a number")
    return value


def count(text: str, where: str) -> int:
    """Reads how many points or curves follow."""
    if not re.fullmatch(r"[0-9]{1,18}", text.strip()):
        raise FormatError(f"{where}: {quoted(text)} is not a count")
    check_size(where, int(text))
    return int(text)


def scale(text: str, where: str) -> float | None:
    """Reads a scale. An empty one, or 0, is unknown."""
    value = number(text, where)
    if value < 0:
        raise FormatError(f"{where}: a scale cannot be negative: {quoted(text)}")
    return value if value > 0 else None


def fields(text: str) -> list[str]:
    """Splits a row of numbers. A comma separates them only where it cannot be a decimal comma."""
    words = [word.rstrip(",") for word in text.replace(";", " ").split()]
    if len(words) == 1 and (words[0].count(",") == 1 or "." in words[0]):
        return words[0].split(",")
    return [word for word in words if word]


def point_rows(lines: list[Line], *, dims: tuple[int, ...] = (2, 3), plus: int = 0) -> Array:
    """Reads one point a line, as (points, dims)."""
    rows = []
    for line in lines:
        words = fields(line.text)
        if len(words) not in dims:
            expected = " or ".join(map(str, dims))
            raise line.error(f"expected {expected} coordinates, found {quoted(line.text)}")
        dims = (len(words),)
        rows.append([number(word, line.where, plus=plus) for word in words])
    return np.array(rows, float).reshape(len(rows), dims[0])


def written(value: float, *, plus: int = 0) -> str:
    """The shortest decimal that reads back as `value`, with `plus` added exactly."""
    return format(_EXACT.add(decimal.Decimal(repr(float(value))), plus), "f")


def flip_y(points: Array, height: int) -> Array:
    """Measures y from the other edge. It works in decimals, so 108.3 comes back as 108.3."""
    flipped = points.copy()
    flipped[:, 1] = [
        float(_EXACT.subtract(height, decimal.Decimal(repr(y)))) for y in points[:, 1].tolist()
    ]
    return flipped


def one_line(text: str) -> str:
    """A name as a line-based format can hold it."""
    return " ".join(text.splitlines())


def warn(message: str) -> None:
    """Tells of something odd in labels that can be read all the same."""
    warnings.warn(message, stacklevel=2)
