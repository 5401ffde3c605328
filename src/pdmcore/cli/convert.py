"""`pdmcore convert`: write labels in another format."""

import argparse
import json
import sys
from pathlib import Path

from pdmcore._base.files import is_stream
from pdmcore.cli.shared.label_options import add_loading, load_labels
from pdmcore.cli.shared.options import add_force, add_inputs
from pdmcore.data.saving import output_format
from pdmcore.io.formats import FORMATS

EXAMPLE = """pdmcore convert wings.tps -o wings.xml
  pdmcore convert wings.tps -o labelled/ --to pts --contour 0-5"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_inputs(parser, "labels", kind=Path, help="label files, or folders of them")
    add("-o", "--output", required=True, help="the file or folder to write")
    writable = [name for name, entry in FORMATS.items() if entry.is_writable]
    add(
        "--to",
        "--format",
        choices=writable,
        help="the format to write (default: by the suffix of -o, or pts for a folder)",
    )
    add("--no-images", action="store_true", help="do not copy images beside .pts or .ljson files")
    add("--json", action="store_true", help="print the summary as JSON")
    add_force(parser)
    add_loading(parser)


def run(arguments: argparse.Namespace) -> int:
    """Converts the labels, and says what was written."""
    kind = output_format(arguments.output, arguments.to)
    data = load_labels(arguments.labels, arguments)
    files = data.save(
        arguments.output, format=kind.name, images=not arguments.no_images, force=arguments.force
    )
    n, n_points, dims = data.shapes.shape
    pictured = sum(map(data.has_image, range(n)))
    # The labels themselves may have gone to the standard output.
    report = sys.stderr if is_stream(arguments.output) else sys.stdout
    if arguments.json:
        summary = {"samples": n, "points": n_points, "dims": dims, "with_images": pictured}
        print(
            json.dumps(summary | {"format": kind.name, "files": list(map(str, files))}), file=report
        )
    else:
        target = files[0] if len(files) == 1 else Path(arguments.output)
        contents = f"{n} shapes of {n_points} points, {pictured} with images"
        print(f"wrote {target} ({kind.name}): {contents}", file=report)
    return 0
