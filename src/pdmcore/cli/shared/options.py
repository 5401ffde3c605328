"""Options and reporting that several commands share."""

import argparse
import glob
import inspect
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from pdmcore import fitters, ready
from pdmcore._base.batch import Outcome
from pdmcore._base.checks import check_count
from pdmcore._base.wording import printable
from pdmcore.errors import InputError
from pdmcore.shape.model import RESTRICTIONS
from pdmcore.training.architecture import Architecture
from pdmcore.training.options import DESCRIPTORS, DETECTORS, QUALITIES, SEARCHES, TEXTURES


def _whole_numbers(words: str) -> list[int]:
    return [whole_number(least=0)(word.strip()) for word in words.split(",")]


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
        "detector_kind": {
            "choices": DETECTORS,
            "help": "a network takes far longer, and copes with any pose and angle (template)",
        },
        "backgrounds": {"type": Path, "metavar": "FOLDER", "help": "pictures with no object"},
        "examples": {"type": int, "metavar": "N", "help": "how many a network learns from"},
        "checkpoint": {
            "type": Path,
            "metavar": "FOLDER",
            "help": "where each network saves its progress, and resumes from",
        },
        "threads": {"type": int, "help": "threads that share a training (one for each core)"},
        "tolerance": {
            "type": float,
            "metavar": "SHARE",
            "help": "a fit is right if no visible point is off by this share of the size (0.15)",
        },
    },
    "cascade or network": {
        "quality": {"choices": QUALITIES, "help": "speed against error (balanced, or --start's)"}
    },
    "network": {
        "start": {"type": ready.file_of, "metavar": "MODEL", "help": "a network to begin from"},
        "whole_image": {"action": _SWITCH, "help": "look at the whole picture (by the labels)"},
        "widths": {
            "type": _whole_numbers,
            "metavar": "N,N",
            "help": "the architecture: each level's channels, such as 24,32,48 (by --quality)",
        },
        "blocks": {
            "type": _whole_numbers,
            "metavar": "N,N",
            "help": "each level's residual blocks",
        },
        "side": {"type": int, "help": "of the network's crop, in samples"},
    },
    "asm": {
        "descriptor": {"choices": DESCRIPTORS, "help": "what each landmark matches (auto)"},
        "profile_length": {"type": int, "help": "samples to each side of a landmark (4)"},
        "colour": {"action": _SWITCH, "help": "colour profiles (yes, but not under auto)"},
        "levels": {"type": int, "help": "levels of resolution (by the objects' size)"},
        "iterations": {"type": int, "help": "the most iterations at each level"},
    },
    "aam": {
        "texture": {"choices": TEXTURES, "help": "what the texture holds (auto)"},
        "texture_pixels": {"type": int, "help": "pixels in the texture model (5000)"},
        "texture_variance": {"type": float, "help": "share kept by the texture model (0.95)"},
        "appearance_variance": {"type": float, "help": "share kept by the combined model (0.99)"},
        "search": {"choices": SEARCHES, "help": "which search (learned)"},
        "refine": {"type": int, "help": "Gauss-Newton iterations to finish with (0)"},
    },
}
_ARCHITECTURE = ("widths", "blocks", "side")
# The options that reach `train` under another keyword than their own names.
_KEYWORDS = {"detector_kind": "detector"} | dict.fromkeys(_ARCHITECTURE, "architecture")


def add_training(parser: argparse.ArgumentParser, *, default: str = "cascade") -> None:
    """Adds --method, whose `default` the help names, and the options of the fitters."""
    parser.add_argument("--method", choices=fitters.FITTERS, help=f"the fitter ({default})")
    for title, options in _TRAINING.items():
        group = parser.add_argument_group(f"training: {title}")
        for name, settings in options.items():
            group.add_argument(_flag(name), **settings)


def training_options(arguments: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    """The fitter's class, and the keyword arguments for its `train`."""
    methods_of = {name: methods for methods, options in _TRAINING.items() for name in options}
    given = {name: value for name in methods_of if (value := getattr(arguments, name)) is not None}
    keywords = {name: _KEYWORDS.get(name, name) for name in given}
    needs_network = any(keyword in fitters.NETWORK_OPTIONS for keyword in keywords.values())
    fitter = fitters.FITTERS[arguments.method or ("network" if needs_network else "cascade")]
    for name, keyword in keywords.items():
        if keyword not in inspect.signature(fitter.train).parameters:
            raise InputError(f"{_flag(name)} needs --method {methods_of[name]}")
    return fitter, _as_keywords(given)


def _as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    """The options as `train` takes them."""
    keywords = {name: value for name, value in given.items() if name not in _KEYWORDS}
    if sizes := {name: given[name] for name in _ARCHITECTURE if name in given}:
        keywords["architecture"] = Architecture(**sizes)
    if "detector_kind" in given:
        if given.get("detector") is False:
            raise InputError("give either --no-detector or --detector-kind")
        keywords["detector"] = given["detector_kind"]
    if "start" in given:
        keywords["start"] = fitters.load(given["start"])
    return keywords


def add_model(
    parser: argparse.ArgumentParser, name: str = "model", *, role: str = "", **settings: Any
) -> None:
    """Adds an argument that takes a model. Its value is a file, so overwrite guards can see it."""
    choices = " or ".join(["a model file", *ready.names()])
    parser.add_argument(name, type=ready.file_of, help=choices + role, **settings)


def add_inputs(
    parser: argparse.ArgumentParser, name: str, *, kind: type = str, **settings: Any
) -> None:
    """Adds an argument that takes one input or more, each of which becomes a `kind`.

    Wildcards are expanded here, since the shells of Windows leave that to the program.
    """

    class Expand(argparse.Action):
        def __call__(
            self, _: object, arguments: argparse.Namespace, words: Any, __: object = None
        ) -> None:
            setattr(arguments, name, [kind(path) for word in words for path in _matches(word)])

    parser.add_argument(name, nargs="+", action=Expand, **settings)


def _matches(word: str) -> list[str]:
    """The paths that a word with * or ? stands for. A file's own name, or a URL, stays as it is."""
    if os.path.lexists(word):
        return [word]
    pattern = word.replace("[", "[[]")  # Brackets are ordinary characters on Windows.
    # Path.glob refuses an absolute pattern, and matches hidden files.
    return sorted(glob.glob(pattern)) or [word]  # noqa: PTH207


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Adds --jobs."""
    parser.add_argument(
        "-j",
        "--jobs",
        type=whole_number(least=0),
        default=1,
        help="inputs to work on at once; 0 for one a core (1)",
    )


def add_levels(parser: argparse.ArgumentParser) -> None:
    """Adds --black-white, which is `levels=`. The ASM has --levels."""
    parser.add_argument(
        "--black-white",
        type=lambda words: words.split(","),
        metavar="BLACK,WHITE",
        help="the values of deep pictures that become black and white, such as 100,4000",
    )


def add_force(parser: argparse.ArgumentParser) -> None:
    """Adds --force."""
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace labels, or any file that this command did not write (never an input)",
    )


def report_failures(outcomes: Iterable[Outcome[Any]]) -> int:
    """Lists the failed inputs on standard error, and gives the exit status."""
    failed = [outcome for outcome in outcomes if outcome.error is not None]
    for outcome in failed:
        message = " ".join(str(outcome.error).splitlines())
        subject = "" if str(outcome.item) in message else f"{outcome.item}: "
        print(printable(f"pdmcore: {subject}{message}"), file=sys.stderr)
    return 1 if failed else 0


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def whole_number(least: int) -> Callable[[str], int]:
    """The argparse type of a count that is `least` or more."""

    def read(word: str) -> int:
        try:
            return check_count("it", int(word) if word.isdecimal() else word, least, sys.maxsize)
        except InputError:
            raise argparse.ArgumentTypeError(
                f"expected a whole number, {least} or more, not {word!r}"
            ) from None

    return read
