"""Opening the HDF5 files of SLEAP and DeepLabCut, and refusing those that could do harm."""

import pickletools
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore._base.extras import formats_library
from pdmcore.errors import Error, FormatError
from pdmcore.io.limits import MAX_COORDINATES

# pandas keeps some values as pickles, which can run any code. Arrays need only these.
_HARMLESS = re.compile(r"numpy(\._?core\.\w+)? (_reconstruct|ndarray|dtype|scalar|_frombuffer)")
_IMPORTING = ("GLOBAL", "STACK_GLOBAL", "INST", "EXT1", "EXT2", "EXT4")


@contextmanager
def opened(path: Path, kind: str) -> Iterator[Any]:
    """The file under h5py. Whatever a library then finds wrong with it is a `FormatError`."""
    h5py = formats_library("h5py", path)
    try:
        with h5py.File(path) as file:
            yield file
    except Error:
        raise
    except Exception as error:  # Given a damaged file, the libraries raise errors of every type.
        raise FormatError(f"{path} is not {kind}, or is damaged: {error}") from error


def check_size(path: Path, file: Any, names: list[str]) -> None:
    """Raises before arrays are read whose size, which compression may hide, is past the limit."""
    if sum(file[name].nbytes for name in names if name in file) > 8 * MAX_COORDINATES:
        raise FormatError(f"{path} is too large: the limit is {MAX_COORDINATES:,} coordinates")


def check_for_pandas(path: Path, file: Any) -> None:
    """Raises if the file is too large, leads to other files, or holds a pickle that runs code."""
    links: dict[str, Any] = {}
    file.visititems_links(links.__setitem__)
    if any(type(link).__name__ != "HardLink" for link in links.values()):
        raise FormatError(f"{path} has links to other places, which are not followed")
    check_size(path, file, [name for name in links if hasattr(file[name], "nbytes")])
    for node in (file, *map(file.get, links)):
        # PyTables takes any text that ends with a full stop for a pickle.
        pickles = [text for text in _texts_of(node) if text.endswith(b".")]
        if getattr(node, "dtype", None) == np.dtype(object):
            pickles += map(bytes, node)
        if not all(map(_is_harmless, pickles)):
            raise FormatError(f"{path} holds Python code, so it is not read: use its .csv")


def _texts_of(node: Any) -> Iterator[bytes]:
    """The attributes that are text. h5py's own reading would stop at a zero byte."""
    for name in node.attrs:
        attribute = node.attrs.get_id(name)
        kind = attribute.get_type()
        if type(kind).__name__ != "TypeStringID" or attribute.shape != ():
            continue
        if kind.is_variable_str():
            yield node.attrs[name].encode(errors="surrogateescape")
        else:
            raw = np.empty((), f"S{kind.get_size()}")
            attribute.read(raw, mtype=kind)
            yield raw.item()


def _is_harmless(pickled: bytes) -> bool:
    """Whether a pickle imports no more than an array does. It is parsed, and not run."""
    arguments: list[object] = []
    try:
        for operation, argument, _ in pickletools.genops(pickled):
            if operation.name == "STACK_GLOBAL":
                argument = " ".join(map(str, arguments[-2:]))
            if operation.name in _IMPORTING and not _HARMLESS.fullmatch(str(argument)):
                return False
            if operation.name not in ("MEMOIZE", "FRAME"):
                arguments.append(argument)
    except ValueError:
        return False
    return True


def written(write: Callable[[str], object], suffix: str) -> bytes:
    """The contents of a file from a library that can write only to a path."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"labels{suffix}")
        write(str(path))
        return path.read_bytes()
