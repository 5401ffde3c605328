"""The options with which commands read labels."""

import argparse
import re
from pathlib import Path

from pdmcore.contour import Contour
from pdmcore.dataset import Dataset
from pdmcore.io.formats import FORMATS
from pdmcore.io.limits import MAX_POINTS


def add_loading(parser: argparse.ArgumentParser) -> None:
    """Adds an option for each argument of `Dataset.load`."""
    add = parser.add_argument_group("reading the labels").add_argument
    add("--from", dest="source", choices=list(FORMATS), help="the format to read")
    add("--images", type=Path, metavar="FOLDER", help="where the images are, if not found")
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


def load_labels(path: Path, arguments: argparse.Namespace) -> Dataset:
    """The labels at `path`, read as those options say."""
    return Dataset.load(
        path,
        contours=arguments.contour,
        mirror=arguments.mirror,
        groups=arguments.groups,
        format=arguments.source,
        images=arguments.images,
        curves=arguments.curves,
        category=arguments.category,
        y_up=arguments.y_up,
    )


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
