"""`pdmcore convert`: write labels in another format."""

import argparse
import json
import re
from pathlib import Path

from pdmcore.contour import Contour
from pdmcore.dataset import Dataset
from pdmcore.io.formats import FORMATS
from pdmcore.io.limits import MAX_POINTS
from pdmcore.io.saving import output_format

EXAMPLE = """pdmcore convert wings.tps -o wings.xml
  pdmcore convert wings.tps -o labelled/ --to pts --contour 0-5"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add("labels", type=Path, help="a label file, or a folder of them")
    add("-o", "--output", required=True, help="a file, whose suffix gives the format, or a folder")
    writable = [name for name, entry in FORMATS.items() if entry.write]
    add("--to", "--format", choices=writable, help="the format to write (for a folder: pts)")
    add("--from", dest="source", choices=list(FORMATS), help="the format to read")
    add("--images", type=Path, metavar="FOLDER", help="where the images are, if not found")
    add("--no-images", action="store_true", help="do not copy images beside .pts or .ljson files")
    add("--curves", action="store_true", help="append the points of TPS curves to the landmarks")
    add("--category", metavar="NAME", help="the COCO category or Menpo group to read")
    add(
        "--y-up",
        action=argparse.BooleanOptionalAction,
        help="whether the input measures y from the bottom (default: as its format has it)",
    )
    add(
        "--contour",
        action="append",
        type=_contour,
        metavar="POINTS",
        help="points, from 0, along one curve: 0-16 or 3,5,7-9,closed; repeat for each curve",
    )
    add("--mirror", type=_indices, metavar="POINTS", help="the order after a flip: 16-0,26-17,...")
    add("--groups", metavar="REGEX", help="the part of a sample's name that is its subject")
    add("--json", action="store_true", help="print the summary as JSON")


def _indices(words: str) -> list[int]:
    indices: list[int] = []
    for word in words.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", word)
        if span is None or max(int(span[1]), int(span[2] or 0)) > MAX_POINTS:
            raise argparse.ArgumentTypeError(f"'{word}' is not a point or a range such as 0-16")
        first, last = int(span[1]), int(span[2] or span[1])
        step = 1 if last >= first else -1
        indices += range(first, last + step, step)
    return indices


def _contour(words: str) -> Contour:
    return Contour(_indices(words.removesuffix(",closed")), closed=words.endswith(",closed"))


def run(arguments: argparse.Namespace) -> int:
    """Converts the labels, and says what was written."""
    kind = output_format(arguments.output, arguments.to)
    data = Dataset.load(
        arguments.labels,
        contours=arguments.contour,
        mirror=arguments.mirror,
        groups=arguments.groups,
        format=arguments.source,
        images=arguments.images,
        curves=arguments.curves,
        category=arguments.category,
        y_up=arguments.y_up,
    )
    files = data.save(arguments.output, format=kind.name, images=not arguments.no_images)
    n, n_points, dims = data.shapes.shape
    pictured = sum(map(data.has_image, range(n)))
    if arguments.json:
        summary = {"samples": n, "points": n_points, "dims": dims, "with_images": pictured}
        print(json.dumps(summary | {"format": kind.name, "files": list(map(str, files))}))
    else:
        target = files[0] if len(files) == 1 else files[0].parent
        print(
            f"wrote {target} ({kind.name}): {n} shapes of {n_points} points, {pictured} with images"
        )
    return 0
