"""The model file: the safetensors layout, with a format version and a checksum in its metadata.

This module writes files. The core parses, checks and upgrades them, and `Contents` views the
result. docs/reference/model-file.md describes the tensors.
"""

import json
import struct
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array

Tensors: TypeAlias = dict[str, Any]
"""Arrays and numbers, in nested dicts and lists. The file joins their keys with dots."""

# NumPy's types under the names that safetensors gives them.
_TYPES = {
    "I8": "i1",
    "U8": "u1",
    "BOOL": "?",
    "I32": "<i4",
    "I64": "<i8",
    "F32": "<f4",
    "F64": "<f8",
}
_TYPE_NAMES = {np.dtype(code): name for name, code in _TYPES.items()}
_NARROWER = {np.dtype("<f8"): np.dtype("<f4"), np.dtype("<i8"): np.dtype("<i4")}
# The header is padded to a multiple of this many bytes, the size of the widest type.
_ALIGNMENT = 8
# The checksum is the header's first value, and has this many hexadecimal digits.
_BEFORE_CHECKSUM = b'{"__metadata__":{"checksum":"'
_CHECKSUM_DIGITS = 8


@dataclass(frozen=True)
class Exact:
    """Tensors to be stored in their own types. Otherwise 64-bit values are stored in 32 bits."""

    tensors: Tensors | Array


def encode(
    tensors: Tensors | Exact, kind: str = "", about: Mapping[str, Any] | None = None
) -> bytes:
    """The contents of a model file. `about` is stored as JSON, for Python alone to read.

    Written here because the safetensors package orders metadata at random, and the same data must
    give the same bytes. Widest types come first, so that every tensor is aligned.
    """
    metadata = {
        "checksum": "",
        "format": "pdmcore",
        "version": str(_core.FORMAT_VERSION),
        "kind": kind,
        "about": json.dumps(about or {}),
    }
    header: dict[str, Any] = {"__metadata__": metadata}
    arrays = sorted(_flatten(tensors, (), exact=False), key=lambda named: -named[1].itemsize)
    offset = 0
    for name, array in arrays:
        header[name] = {
            "dtype": _TYPE_NAMES[array.dtype],
            "shape": array.shape,
            "data_offsets": [offset, offset + array.nbytes],
        }
        offset += array.nbytes
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _ALIGNMENT)

    before = struct.pack("<Q", len(text) + _CHECKSUM_DIGITS) + _BEFORE_CHECKSUM
    after = text.removeprefix(_BEFORE_CHECKSUM) + b"".join(array.tobytes() for _, array in arrays)
    checksum = zlib.crc32(after, zlib.crc32(before))
    return before + f"{checksum:0{_CHECKSUM_DIGITS}x}".encode() + after


class Contents:
    """A model file's metadata, and its tensors as the current format version has them.

    Raises FormatError if the file is damaged or comes from a newer release.
    """

    def __init__(self, file: bytes) -> None:
        self.file = file
        self.checked = _core.File(file)
        self.kind = self.checked.kind()

    @cached_property
    def about(self) -> dict[str, Any]:
        """What `encode` was given as `about`."""
        # It is JSON within a string of the header's JSON, which the core leaves escaped.
        text = json.loads(b'"' + self.checked.metadata("about") + b'"')
        return dict(json.loads(text))

    def group(self, name: str = "") -> dict[str, Array]:
        """Read-only views of the tensors under `name`, keyed by the rest of their names."""
        prefix = f"{name}." if name else ""
        return {
            key.removeprefix(prefix): array
            for key, array in self._tensors.items()
            if key.startswith(prefix)
        }

    @cached_property
    def _tensors(self) -> dict[str, Array]:
        tensors = {}
        for name, type_name, dimensions, raw in self.checked.tensors():
            raw.flags.writeable = False
            tensors[name.decode()] = raw.view(_TYPES[type_name]).reshape(dimensions)
        return tensors


def _flatten(value: object, path: tuple[str, ...], *, exact: bool) -> Iterator[tuple[str, Array]]:
    """Each array under `value`, with its dotted name. None stands for a part that is left out."""
    if isinstance(value, Exact):
        yield from _flatten(value.tensors, path, exact=True)
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(inner, (*path, str(key)), exact=exact)
    elif value is not None:
        array = np.asarray(value)
        stored_type = array.dtype if exact else _NARROWER.get(array.dtype, array.dtype)
        yield ".".join(path), array.astype(stored_type, copy=False)
