"""Where `pdmcore track` puts each source's results, settled before any work is done."""

import argparse
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pdmcore._base.files import is_stream, refuse_overwrite
from pdmcore.cli.shared.track_rows import LAYOUTS, holds_tracks
from pdmcore.data.ownership import labels_of
from pdmcore.data.placing import unique_stems
from pdmcore.errors import InputError
from pdmcore.images.listing import is_image, list_images
from pdmcore.video.reading import is_live, source_name

STANDARD_OUTPUT = Path("-")
_LAYOUT_OF_SUFFIX = {"": "csv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


@dataclass(frozen=True, kw_only=True)
class Job:
    """One source, and where its results go."""

    source: str
    rows: Path | None
    layout: str
    overlay: Path | None


def plan(arguments: argparse.Namespace) -> list[Job]:
    """A job for each source. Raises if an output would replace something that it must not."""
    sources, output = arguments.sources, arguments.output
    several = len(sources) > 1
    if several and (arguments.show or output == "-"):
        raise InputError("several sources cannot share a window or standard output: use -o FOLDER")
    if output is None and not (arguments.overlay or arguments.show or arguments.json):
        if several:
            raise InputError("several sources need a folder for their points: use -o FOLDER")
        output = "-"
    layout = arguments.format or _layout_of(output)
    rows = _outputs(output, sources, LAYOUTS[layout].suffix)
    overlays = _outputs(arguments.overlay, sources, ".mp4")
    paths = [path for path in (*rows, *overlays) if path and path != STANDARD_OUTPUT]
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InputError("the points and the overlay cannot go to the same file")
    recordings = [Path(source) for source in sources if not is_live(source)]
    pictures = chain(_pictures(recordings), _cut_frames(recordings, paths))
    refuse_overwrite(
        paths,
        chain([arguments.model], recordings, _pictures(recordings)),
        labels=(path for path in labels_of(paths, pictures) if not holds_tracks(path)),
        force=arguments.force,
    )
    return [
        Job(source=source, rows=points, layout=layout, overlay=overlay)
        for source, points, overlay in zip(sources, rows, overlays, strict=True)
    ]


def _layout_of(output: str | None) -> str:
    if not output or output == "-" or _is_folder(output):
        return "csv"
    suffix = Path(output).suffix.lower()
    if suffix not in _LAYOUT_OF_SUFFIX:
        raise InputError(f"cannot write tracks as {output}: use .csv or .jsonl, or --format")
    return _LAYOUT_OF_SUFFIX[suffix]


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


def _pictures(recordings: list[Path]) -> Iterator[Path]:
    """The image files that will be read."""
    for recording in recordings:
        if recording.is_dir():
            yield from list_images(recording, quiet=True)
        elif is_image(recording):
            yield recording


def _cut_frames(recordings: list[Path], outputs: list[Path]) -> Iterator[Path]:
    """Frames that were cut from the videos to be labelled, and lie beside an output.

    DeepLabCut names their folder after the video, and `pdmcore label` names each frame after it.
    """
    stems = [recording.stem for recording in recordings if recording.is_file()]
    prefixes = tuple(f"{stem}_" for stem in stems)
    for folder in {Path(os.path.realpath(output)).parent for output in outputs if output.is_file()}:
        for image in list_images(folder, quiet=True):
            if folder.name in stems or image.name.startswith(prefixes):
                yield image
