"""The options that say where `fit`, `track` and `bench` look for objects."""

import argparse
import math

from pdmcore._base.arrays import Box
from pdmcore.cli.shared.options import whole_number
from pdmcore.errors import InputError


def add_search(parser: argparse.ArgumentParser, *, with_box: bool = True) -> None:
    """Adds --box, and the options of the search that takes its place."""
    add = parser.add_argument_group("finding the object").add_argument
    if with_box:
        add(
            "--box",
            nargs="+",
            metavar="L,T,R,B",
            help="where the object is, as left,top,right,bottom in pixels; for a video, in its "
            "first frame. A model with no detector needs it (default: search for the object)",
        )
    add(
        "--max-objects",
        type=whole_number(least=1),
        default=1,
        metavar="N",
        help="the most objects to find in one image or frame (default: 1)",
    )
    add("--rotate", action="store_true", help="try every angle, not just those seen in training")
    add(
        "--min-size",
        type=float,
        metavar="PIXELS",
        help="the longer side of the smallest object to search for (default: a tenth of the "
        "image's shorter side, or less if training showed smaller objects)",
    )
    add(
        "--min-confidence",
        type=float,
        metavar="CHANCE",
        help="keep the fits with at least this confidence, from 0 to 1; 0 gives the best guesses, "
        "however poor (default: those that probably lie on an object)",
    )


def box_of(arguments: argparse.Namespace) -> Box | None:
    """The value of --box, whose numbers may be separated by commas or spaces."""
    if not arguments.box:
        return None
    words = " ".join(arguments.box)
    try:
        left, top, right, bottom = map(float, words.replace(",", " ").split())
    except ValueError:
        raise InputError(
            f"--box needs four numbers, left,top,right,bottom, not '{words}'"
        ) from None
    if not (0 < right - left < math.inf and 0 < bottom - top < math.inf):
        raise InputError(f"--box {words} is empty or inverted: give left,top,right,bottom")
    return left, top, right, bottom
