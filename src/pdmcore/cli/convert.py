"""`pdmcore convert`: write labels in another format."""

import argparse
import json
from pathlib import Path

from pdmcore.cli.label_options import add_loading, load_labels
from pdmcore.io.formats import FORMATS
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
    add("--no-images", action="store_true", help="do not copy images beside .pts or .ljson files")
    add("--json", action="store_true", help="print the summary as JSON")
    add_loading(parser)


def run(arguments: argparse.Namespace) -> int:
    """Converts the labels, and says what was written."""
    kind = output_format(arguments.output, arguments.to)
    data = load_labels(arguments.labels, arguments)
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
