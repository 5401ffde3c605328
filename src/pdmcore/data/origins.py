"""Groups that follow from where each sample's image came from."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pdmcore.errors import InputError

ORIGINS = ("folder", "video")

# What a frame's name has after its video's: the frame's number, and any mark before that.
_FRAME_NUMBER = re.compile(r"[-_. ]*[0-9]+$")


def origins(kind: str, paths: Sequence[Path | None], names: Sequence[str | None]) -> list[str]:
    """Each image's "folder", or its "video": that and its name without the number at its end.

    `paths` are the images' files, and `names` stand in for those that were not found.
    """
    files = []
    for index, (path, name) in enumerate(zip(paths, names, strict=True)):
        if path is None and name is None:
            raise InputError(
                f"groups={kind!r} needs each image's file or name, and sample {index} has neither: "
                "give a list of groups"
            )
        files.append(PurePosixPath(path.as_posix() if path else str(name).replace("\\", "/")))
    if kind == "video":
        groups = [(*file.parent.parts, _FRAME_NUMBER.sub("", file.stem)) for file in files]
    else:
        groups = [file.parent.parts for file in files]
    # The folders that all of them share are left out, since a group's name is shown and saved.
    shared = 0
    while groups and all(
        len(one) > shared + 1 and one[shared] == groups[0][shared] for one in groups
    ):
        shared += 1
    return ["/".join(one[shared:]) for one in groups]
