"""Reading JSON within the limits, with messages that name the file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import Error, FormatError
from pdmcore.io.limits import MAX_NESTING, check_size
from pdmcore.io.text import read_text


@contextmanager
def document(path: Path, kind: str) -> Iterator[Any]:
    """Yields the parsed file. A key or type that the block does not find is a `FormatError`."""
    too_deep = FormatError(f"{path} is nested too deeply: the limit is {MAX_NESTING} levels")
    text = read_text(path)
    try:
        root = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        raise FormatError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from error
    except ValueError as error:
        raise FormatError(f"{path} is not valid JSON: {error}") from error
    level = [root] if isinstance(root, dict | list) else []
    for _ in range(MAX_NESTING):
        children = (node.values() if isinstance(node, dict) else node for node in level)
        level = [child for some in children for child in some if type(child) in (dict, list)]
    if level:
        raise too_deep
    try:
        yield root
    except Error:
        raise
    except KeyError as error:
        raise FormatError(f"{path} is not {kind}: it lacks {error}") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise FormatError(f"{path} is not {kind}: {error}") from error


def points_of(rows: Any, where: str) -> Array:
    """A list of points as (points, 2 or 3); null is NaN."""
    check_size(where, len(rows))
    if not rows or {len(row) for row in rows} not in ({2}, {3}):
        raise FormatError(f"{where}: expected a list of points with 2 or 3 coordinates each")
    return np.array(rows, float).reshape(len(rows), len(rows[0]))
