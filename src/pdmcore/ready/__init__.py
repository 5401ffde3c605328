"""The models that come with pdmcore. "ready:face" names one wherever a model's file may be given.

Each is the file of that name in this folder, so adding a file adds a model.
"""

import os
from pathlib import Path

from pdmcore._base.arrays import PathLike
from pdmcore.errors import InputError, MissingFileError
from pdmcore.ready.pose import HeadPose as HeadPose
from pdmcore.ready.pose import head_pose as head_pose

FOLDER = Path(__file__).parent
PREFIX = "ready:"


def names() -> list[str]:
    """What `pdmcore.load` takes for each ready model, such as "ready:face"."""
    return [PREFIX + file.stem for file in sorted(FOLDER.glob("*.pdm"))]


def file_of(source: PathLike) -> Path:
    """The file that a ready model's name stands for. Any other path is given back."""
    if not _is_name(source):
        return Path(source)
    name = os.fspath(source)
    if name not in names():
        known = ", ".join(names()) or "none"
        raise MissingFileError(f"there is no ready model {name}; this install has {known}")
    return FOLDER / f"{name.removeprefix(PREFIX)}.pdm"


def refuse_as_output(path: PathLike) -> None:
    """Raises for a path that `load` would take for a ready model, and so never read back."""
    if _is_name(path):
        raise InputError(f"names that begin with {PREFIX} are kept for the ready models: {path}")


def _is_name(source: PathLike) -> bool:
    return os.fspath(source).startswith(PREFIX)
