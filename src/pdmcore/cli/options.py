"""Options and reporting that several commands share."""

import argparse
import inspect
import sys
from collections.abc import Iterable
from typing import Any

from pdmcore import fitters
from pdmcore.batch import Outcome
from pdmcore.errors import InputError
from pdmcore.shape.model import RESTRICTIONS
from pdmcore.training_options import SharedOptions

_SWITCH = argparse.BooleanOptionalAction
# Each option of `train`, under the fitters that it applies to. None of them has a default here.
_TRAINING: dict[str, dict[str, dict[str, Any]]] = {
    "all methods": {
        "max_error": {"type": float, "help": "choose the modes for this model error, in pixels"},
        "variance": {"type": float, "help": "choose the modes by their share of the variance"},
        "n_modes": {"type": int, "help": "the number of shape modes"},
        "restriction": {"choices": RESTRICTIONS, "help": "how shapes are limited (soft)"},
        "reflect": {"action": _SWITCH, "help": "also try mirrored poses (if the labels mix both)"},
        "detector": {"action": _SWITCH, "help": "train the detector that finds objects (yes)"},
    },
    "cascade": {
        "quality": {"choices": fitters.QUALITIES, "help": "speed against error (balanced)"}
    },
    "asm": {
        "descriptor": {"choices": fitters.DESCRIPTORS, "help": "what each landmark matches (auto)"},
        "profile_length": {"type": int, "help": "samples to each side of a landmark (4)"},
        "colour": {"action": _SWITCH, "help": "colour profiles (yes, but not under auto)"},
        "levels": {"type": int, "help": "levels of resolution (by the objects' size)"},
        "iterations": {"type": int, "help": "the most iterations at each level"},
    },
    "aam": {
        "texture": {"choices": fitters.TEXTURES, "help": "what the texture holds (auto)"},
        "texture_pixels": {"type": int, "help": "pixels in the texture model (5000)"},
        "texture_variance": {"type": float, "help": "share kept by the texture model (0.95)"},
        "appearance_variance": {"type": float, "help": "share kept by the combined model (0.99)"},
        "search": {"choices": fitters.SEARCHES, "help": "which search (learned)"},
        "refine": {"type": int, "help": "Gauss-Newton iterations to finish with (0)"},
    },
}


def add_training(parser: argparse.ArgumentParser) -> None:
    """Adds --method and the options of the fitters."""
    parser.add_argument("--method", choices=fitters.FITTERS, help="the fitter (cascade)")
    for title, options in _TRAINING.items():
        group = parser.add_argument_group(f"training: {title}")
        for name, settings in options.items():
            group.add_argument(_flag(name), **settings)


def training_options(arguments: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    """The fitter's class, and the keyword arguments for its `train`."""
    fitter = fitters.FITTERS[arguments.method or "cascade"]
    known = {*inspect.signature(fitter.train).parameters, *SharedOptions.__annotations__}
    given = {}
    for method, options in _TRAINING.items():
        for name in options:
            if (value := getattr(arguments, name)) is not None:
                if name not in known:
                    raise InputError(f"{_flag(name)} needs --method {method}")
                given[name] = value
    return fitter, given


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Adds --jobs."""
    parser.add_argument(
        "-j",
        "--jobs",
        type=_jobs,
        default=1,
        help="inputs to work on at once; 0 for one a core (1)",
    )


def report_failures(outcomes: Iterable[Outcome[Any]]) -> int:
    """Lists the failed inputs on standard error, and gives the exit status."""
    failed = [outcome for outcome in outcomes if outcome.error is not None]
    for outcome in failed:
        message = " ".join(str(outcome.error).splitlines())
        subject = "" if str(outcome.item) in message else f"{outcome.item}: "
        print(f"pdmcore: {subject}{message}", file=sys.stderr)
    return 1 if failed else 0


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _jobs(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, 0 or more, not {text!r}")
    return int(text)
