"""Text, lines and numbers, as the plain-text formats share them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import FormatError, InputError
from pdmcore.io.limits import check_size, read_bytes, reading

# What R, pandas, MATLAB and spreadsheets write for a value that is not there.
NO_VALUE = frozenset(("", "na", "nan", "n/a", "#n/a", "null", "none", "?", "-", "."))
# The separator in 1,234.5 or 1.234,5 or 1 234, where it cannot be a decimal mark.
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d)(,(?=\d{3}\.)|\.(?=\d{3},)|[ '\xa0\u202f](?=\d{3}\b))")
_QUOTED_CHARACTERS = 40  # the most of a file that a message repeats
_LISTED_NAMES = 5  # the most that a message lists
_END_OF_FILE = "\x1a"  # old Windows programs end a text with it
_NAME_THE_ENCODING = (
    "name its encoding with encoding= (--encoding), such as cp1252 for a Western Windows program "
    "or utf-16 for a spreadsheet's 'Unicode text'"
)


class Line(NamedTuple):
    """A line that is not blank, with no space round it."""

    where: str
    text: str

    def error(self, cause: str) -> FormatError:
        """An error that names the file, this line and the cause."""
        return FormatError(f"{self.where}: {cause}")


@contextmanager
def opened(path: Path, encoding: str | None, errors: str = "strict") -> Iterator[TextIO]:
    """A label file as a stream of text, which is UTF-8 unless `encoding` names another."""
    try:
        with (
            reading(path),
            path.open(encoding=encoding or "utf-8-sig", errors=errors, newline="") as stream,
        ):
            yield stream
    except UnicodeError as error:
        raise wrong_encoding(path, encoding) from error


def check_encoding(encoding: str) -> None:
    """Raises unless Python knows a text encoding by this name."""
    try:
        "text".encode(encoding)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"there is no text encoding {encoding!r}: try cp1252 or utf-16") from error


def wrong_encoding(path: Path, encoding: str | None) -> FormatError:
    """The error for a file whose bytes are not text in this encoding."""
    return FormatError(f"{path} is not {encoding or 'UTF-8'} text: {_NAME_THE_ENCODING}")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole text of a label file."""
    with opened(path, encoding) as stream:
        contents = stream.read()
    if "\0" in contents:
        raise wrong_encoding(path, encoding)
    return contents.removeprefix("\N{BYTE ORDER MARK}")


def read_windows_text(path: Path) -> str:
    """The text of a format that Windows programs write as Windows-1252, and others as Unicode."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        read_bytes(path),
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=math.inf,  # Columns of numbers must not be turned down for being unlike prose.
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in str(match):
        raise wrong_encoding(path, "UTF-8 or Windows-1252")
    return str(match)


def read_lines(path: Path, encoding: str | None = None) -> list[Line]:
    """The lines of a file, but for blank ones and those that start with #."""
    return split_lines(path, read_text(path, encoding))


def split_lines(path: Path, contents: str) -> list[Line]:
    """The lines of a file's text, but for blank ones and those that start with #."""
    lines = (line.strip() for line in re.split(r"\r\n|\r|\n", contents.rstrip(_END_OF_FILE)))
    kept = [
        Line(f"{path}, line {line_number}", line)
        for line_number, line in enumerate(lines, start=1)
        if line and not line.startswith("#")
    ]
    if not kept:
        raise FormatError(f"{path} is empty")
    return kept


def quoted(text: object) -> str:
    """A short piece of a file, for a message."""
    if len(str(text)) > _QUOTED_CHARACTERS:
        return repr(str(text)[:_QUOTED_CHARACTERS] + "...")
    return repr(text)


def some_of(names: Sequence[object]) -> str:
    """The first few names of a list, for a message."""
    listed = ", ".join(map(str, names[:_LISTED_NAMES]))
    return f"{listed} and {len(names) - _LISTED_NAMES} more" if names[_LISTED_NAMES:] else listed


def ungrouped(text: str) -> str:
    """A number without its thousands separators, where they can be nothing else."""
    return _THOUSANDS_SEPARATOR.sub("", text)


def plain_number(text: str) -> str:
    """A number as Python spells it: with a decimal point and an ASCII minus sign."""
    return ungrouped(text.strip()).replace(",", ".").replace("\N{MINUS SIGN}", "-")


def parsed_number(text: str) -> float | None:
    """A finite number, NaN for a word that stands for no value, or None for any other text."""
    plain = plain_number(text)
    if plain.lower() in NO_VALUE:
        return math.nan
    try:
        value = float(plain)
    except ValueError:
        return None
    return None if math.isinf(value) or "_" in plain else value


def number(text: str, where: str) -> float:
    """Reads a number with a decimal point or a decimal comma. It is NaN if it is missing."""
    value = parsed_number(text)
    if value is None:
        raise FormatError(f"{where}: {quoted(text)} is not a number")
    return value


def number_or_none(text: str) -> float | None:
    """A number that need not be there."""
    value = parsed_number(text)
    return None if value is None or math.isnan(value) else value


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


def point_rows(
    lines: list[Line],
    *,
    dims: tuple[int, ...] = (2, 3),
    parse: Callable[[str, str], float] = number,
) -> Array:
    """Reads one point a line, as (points, dims). The first line settles which of `dims` it is."""
    rows = []
    for line in lines:
        words = fields(line.text)
        if len(words) not in dims:
            expected = " or ".join(map(str, dims))
            raise line.error(f"expected {expected} coordinates, found {quoted(line.text)}")
        dims = (len(words),)
        rows.append([parse(word, line.where) for word in words])
    return np.array(rows, float).reshape(len(rows), dims[0])


def written(value: float) -> str:
    """The shortest decimal that reads back as `value`, with no exponent."""
    return "NaN" if math.isnan(value) else np.format_float_positional(float(value), trim="0")


def one_line(text: str) -> str:
    """A name as a line-based format can hold it."""
    return " ".join(text.splitlines())
