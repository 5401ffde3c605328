"""The options with which commands read labels."""

import argparse
import re
from pathlib import Path
from typing import get_args

from pdmcore.cli.shared.options import add_levels
from pdmcore.data.axes import SizeRule
from pdmcore.data.contour import Contour
from pdmcore.data.dataset import Dataset
from pdmcore.io.formats import FORMATS
from pdmcore.io.limits import MAX_POINTS


def add_loading(parser: argparse.ArgumentParser) -> None:
    """Adds an option for each argument of `Dataset.load`."""
    add_levels(parser)
    add = parser.add_argument_group("reading the labels").add_argument
    add(
        "--from",
        dest="source",
        choices=list(FORMATS),
        help="the format to read (default: detected from the files)",
    )
    add(
        "--images",
        type=Path,
        metavar="FOLDER",
        help="the folder of the images (default: where the labels say, or beside them)",
    )
    add("--curves", action="store_true", help="append the points of TPS curves to the landmarks")
    add(
        "--category",
        metavar="NAME",
        help="the class of object, or the Menpo group, to read from a file that has several",
    )
    add(
        "--y-up",
        action=argparse.BooleanOptionalAction,
        help="whether the labels measure y from the bottom of the image (default: as is usual in "
        "their format)",
    )
    add(
        "--encoding",
        metavar="NAME",
        help="the text encoding of the labels, such as cp1252 or utf-16 (default: UTF-8)",
    )
    add(
        "--missing",
        type=_missing_values,
        metavar="VALUES",
        help="the values that mark a missing point, as in --missing=0,-1; or none, if every point "
        "is real (default: as is usual in the format)",
    )
    add(
        "--dims",
        type=int,
        choices=(2, 3),
        help="the coordinates of each point, in a table with no header (default: 2)",
    )
    add(
        "--columns",
        metavar="ROLES",
        help="what the columns of a table in another layout hold, such as image=207,points=1-196",
    )
    add(
        "--predictions",
        action="store_true",
        help="in a file that has both, read a model's predictions as well as people's labels",
    )
    add(
        "--image-sizes",
        choices=get_args(SizeRule),
        default="check",
        help="what to do if an image has another size than the labels state: check stops, scale "
        "scales the points to it, and ignore leaves them as they are (default: check)",
    )
    add(
        "--contour",
        action="append",
        type=_contour,
        metavar="POINTS",
        help="the points along one curve, counted from 0, such as 0-16 or 3,5,7-9,closed; repeat "
        "the option for each curve (default: the labels' own)",
    )
    add(
        "--mirror",
        type=_indices,
        metavar="POINTS",
        help="the order of the points after a left-right flip, such as 16-0,26-17 (default: the "
        "labels' own)",
    )
    add(
        "--groups",
        metavar="RULE",
        help="how to tell each sample's subject, so that no subject is in both training and test "
        "data: folder or video, for where its image came from; or a regular expression that "
        "matches the subject in its name (default: the labels' own groups)",
    )


def load_labels(
    path: Path | list[Path], arguments: argparse.Namespace, unlabelled: bool = False
) -> Dataset:
    """The labels at `path`, read as those options say. Warns if they are upside down."""
    data = Dataset.load(
        path,
        contours=arguments.contour,
        mirror=arguments.mirror,
        groups=arguments.groups,
        format=arguments.source,
        images=arguments.images,
        curves=arguments.curves,
        category=arguments.category,
        y_up=arguments.y_up,
        encoding=arguments.encoding,
        missing=arguments.missing,
        dims=arguments.dims,
        image_sizes=arguments.image_sizes,
        unlabelled=unlabelled,
        predictions=arguments.predictions,
        columns=arguments.columns,
        levels=arguments.black_white,
    )
    if any(map(data.has_image, range(len(data)))):
        # The check needs OpenCV, which shapes alone must do without.
        from pdmcore.label_checks import warn_of_upside_down

        warn_of_upside_down(data.without_depth())
    return data


def _missing_values(words: str) -> list[float]:
    if words.lower() == "none":
        return []
    try:
        return [float(word) for word in words.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"'{words}' is not numbers such as 0,-1, or none"
        ) from None


def _indices(words: str) -> list[int]:
    indices: list[int] = []
    for word in words.split(","):
        span = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", word)
        if span is None:
            raise argparse.ArgumentTypeError(f"'{word}' is not a point or a range such as 0-16")
        first = int(span[1])
        last = int(span[2]) if span[2] else first
        if max(first, last) > MAX_POINTS:
            raise argparse.ArgumentTypeError(f"'{word}' is past the {MAX_POINTS:,} points allowed")
        step = 1 if last >= first else -1
        indices += range(first, last + step, step)
    return indices


def _contour(words: str) -> Contour:
    return Contour(_indices(words.removesuffix(",closed")), closed=words.endswith(",closed"))
