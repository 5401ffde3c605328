"""Reading YAML whose aliases cannot multiply it past what memory holds."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from pdmcore.errors import FormatError
from pdmcore.io.text import read_text

_MAX_CHARACTERS = 10_000_000  # with every alias written out


def parse(path: Path, encoding: str | None) -> dict[Any, Any]:
    """The file's keys and values."""

    @cache
    def length(node: yaml.Node) -> int:
        if isinstance(node, yaml.MappingNode):
            return 1 + sum(length(key) + length(value) for key, value in node.value)
        return 1 + (len(node.value) if node.id == "scalar" else sum(map(length, node.value)))  # type: ignore[attr-defined]

    contents = read_text(path, encoding)
    try:
        tree = yaml.compose(contents, yaml.SafeLoader)
        if not isinstance(tree, yaml.MappingNode):
            raise FormatError(f"{path} is empty, or has no lines of 'key: value'")
        if length(tree) > _MAX_CHARACTERS:
            raise FormatError(f"{path} is too large: its aliases expand past {_MAX_CHARACTERS:,}")
        return dict(yaml.safe_load(contents))
    except (yaml.YAMLError, RecursionError) as error:
        raise FormatError(f"{path} is not valid YAML: {error}") from error
