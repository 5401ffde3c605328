"""Where `pdmcore track` puts each source's results, settled before any work is done."""

import argparse
import os
import re
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from pdmcore._base.files import is_stream, refuse_overwrite
from pdmcore._base.stems import unique_stems
from pdmcore.errors import InputError
from pdmcore.images.listing import list_images
from pdmcore.tracks.files import SUFFIXES, format_for
from pdmcore.video.reading import is_live, source_name

STANDARD_OUTPUT = Path("-")


@dataclass(frozen=True, kw_only=True)
class Job:
    """One source, and where its results go."""

    source: str
    rows: Path | None
    layout: str
    overlay: Path | None

    @property
    def files(self) -> list[Path]:
        """The files that it writes."""
        return [path for path in (self.rows, self.overlay) if path and path != STANDARD_OUTPUT]

    def beside(self) -> "Job":
        """The same job, with files such as points.partial.csv."""
        rows, overlay = (
            path.with_suffix(f".partial{path.suffix}") if path and path in self.files else path
            for path in (self.rows, self.overlay)
        )
        return replace(self, rows=rows, overlay=overlay)


def plan(arguments: argparse.Namespace) -> list[Job]:
    """A job for each source. Raises if an output would replace an input."""
    sources, output = arguments.sources, arguments.output
    several = len(sources) > 1
    if several and (arguments.show or output == "-"):
        raise InputError("several sources cannot share a window or standard output: use -o FOLDER")
    if output is None and not (arguments.overlay or arguments.show or arguments.json):
        if several:
            raise InputError("several sources need a folder for their points: use -o FOLDER")
        output = "-"
    layout = format_for(Path("" if not output or _is_folder(output) else output), arguments.format)
    rows = _outputs(output, sources, SUFFIXES[layout])
    overlays = _outputs(arguments.overlay, sources, ".mp4")
    paths = [path for path in (*rows, *overlays) if path and path != STANDARD_OUTPUT]
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("the points and the overlay cannot go to the same file")
    recordings = [Path(source) for source in sources if not is_live(source)]
    frames = (one for path in recordings if path.is_dir() for one in list_images(path, quiet=True))
    refuse_overwrite(paths, chain([arguments.model], recordings, frames))
    return [
        Job(source=source, rows=points, layout=layout, overlay=overlay)
        for source, points, overlay in zip(sources, rows, overlays, strict=True)
    ]


def _is_folder(target: str) -> bool:
    path = Path(target)
    is_new_bare_name = not path.suffix and not path.exists() and not is_stream(path)
    return target.endswith(("/", os.sep)) or path.is_dir() or is_new_bare_name


def _outputs(target: str | None, sources: list[str], suffix: str) -> list[Path | None]:
    """A path for each source: `target` itself, or a file in it that is named after the source."""
    if target is None:
        return [None] * len(sources)
    if target == "-" or not _is_folder(target):
        if len(sources) > 1:
            raise InputError(f"several sources need a folder, and {target} is a file's name")
        return [Path(target)]
    return [Path(target, stem + suffix) for stem in unique_stems(list(map(_stem, sources)))]


def _stem(source: str) -> str:
    if is_live(source):
        return re.sub(r"\W+", "_", source_name(source))
    return Path(os.path.realpath(source)).stem
