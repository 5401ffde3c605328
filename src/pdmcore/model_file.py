"""The model file: the safetensors layout, with a format version and a checksum in its metadata.

The core checks a file as it loads it. This module writes files, and views those already checked.
"""

import json
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from pdmcore import _core
from pdmcore.arrays import Array

Tensors: TypeAlias = dict[str, Any]
"""Arrays and numbers, in nested dicts and lists. The file joins their keys with dots."""

_TYPES = {
    "I8": "i1",
    "U8": "u1",
    "BOOL": "?",
    "I32": "<i4",
    "I64": "<i8",
    "F32": "<f4",
    "F64": "<f8",
}
_NAMES = {np.dtype(code): name for name, code in _TYPES.items()}


def encode(tensors: Tensors, kind: str = "", about: Mapping[str, Any] | None = None) -> bytes:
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
    arrays = sorted(_flatten(tensors, ""), key=lambda named: -named[1].itemsize)
    offset = 0
    for name, array in arrays:
        places = [offset, offset := offset + array.nbytes]
        header[name] = {"dtype": _NAMES[array.dtype], "shape": array.shape, "data_offsets": places}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    split = len('{"__metadata__":{"checksum":"')
    before = struct.pack("<Q", len(text) + 8) + text[:split]
    after = b"".join([text[split:], *(array.tobytes() for _, array in arrays)])
    return b"%b%08x%b" % (before, zlib.crc32(after, zlib.crc32(before)), after)


class Contents:
    """The metadata and the tensors of a file that the core has accepted."""

    def __init__(self, file: bytes) -> None:
        (size,) = struct.unpack_from("<Q", file)
        self._entries = json.loads(file[8 : 8 + size])
        self._data = memoryview(file)[8 + size :]
        metadata = self._entries.pop("__metadata__")
        self.kind: str = metadata["kind"]
        self.about: dict[str, Any] = json.loads(metadata["about"])

    def group(self, name: str) -> dict[str, Array]:
        """Read-only views of the tensors under `name`, keyed by the rest of their names."""
        prefix = name and name + "."
        return {
            key.removeprefix(prefix): np.frombuffer(
                self._data,
                _TYPES[entry["dtype"]],
                math.prod(entry["shape"]),
                entry["data_offsets"][0],
            ).reshape(entry["shape"])
            for key, entry in self._entries.items()
            if key.startswith(prefix)
        }


def _flatten(value: Any, name: str) -> Iterator[tuple[str, Array]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flatten(inner, f"{name}.{key}" if name else str(key))
        return
    array = np.asarray(value)
    if not name.startswith("shape.") and array.itemsize == 8:  # the shape model is kept exactly
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
    yield name, array
