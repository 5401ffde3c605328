"""Reading JSON, with messages that name the file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import Error, FormatError
from pdmcore.io.limits import check_size
from pdmcore.io.text import read_text


def parse(path: Path, encoding: str | None = None) -> Any:
    """The file's contents as dictionaries, lists, strings and numbers."""
    text = read_text(path, encoding)
    try:
        return json.loads(text)
    except RecursionError:
        raise FormatError(f"{path} is nested too deeply to be read") from None
    except json.JSONDecodeError as error:
        raise FormatError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except ValueError as error:
        raise FormatError(f"{path} is not valid JSON: {error}") from error


@contextmanager
def expecting(path: Path, kind: str) -> Iterator[None]:
    """Turns a key or a type that the block does not find into a `FormatError`.

    `kind` is what the file should be, such as "a COCO keypoints file".
    """
    try:
        yield
    except Error:
        raise
    except KeyError as error:
        raise FormatError(f"{path} is not {kind}: it lacks {error}") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise FormatError(f"{path} is not {kind}: {error}") from error


def points_of(rows: Any, where: str, *, dims: tuple[int, ...] = (2, 3)) -> Array:
    """A list of points as (points, dims). A null coordinate is NaN."""
    check_size(where, len(rows))
    lengths = {len(row) for row in rows}
    if len(lengths) != 1 or lengths.isdisjoint(dims):
        expected = " or ".join(map(str, dims))
        raise FormatError(f"{where}: expected a list of points with {expected} coordinates each")
    return np.array(rows, float).reshape(len(rows), len(rows[0]))


def stated_size(width: Any, height: Any) -> tuple[int, int] | None:
    """An image's (width, height) as a file states it. Tools write null, 0 or -1 for "unknown"."""
    if not width or not height:
        return None
    size = round(float(width)), round(float(height))
    return size if min(size) > 0 else None
