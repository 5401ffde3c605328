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
# Each option of `train`, under the fitters that it applies to. Their defaults are `train`'s own.
_TRAINING: dict[str, dict[str, dict[str, Any]]] = {
    "all methods": {
        "max_error": {
            "type": float,
            "help": "keep enough shape modes for this error of a shape's worst point, as pdmcore "
            "modes measures it",
            "metavar": "PIXELS",
        },
        "variance": {
            "type": float,
            "help": "keep enough shape modes for this share of the variance, such as 0.95",
            "metavar": "SHARE",
        },
        "n_modes": {
            "type": int,
            "help": "keep this many shape modes (default: enough to cost no accuracy)",
            "metavar": "N",
        },
        "restriction": {
            "choices": RESTRICTIONS,
            "help": "how shape parameters are limited: sigma clips them at a number of standard "
            "deviations, observed clips them to the range seen, and soft damps the "
            "excess (default: soft)",
        },
        "reflect": {
            "action": _SWITCH,
            "help": "whether fits also try mirrored poses (default: if the labels mix both, such "
            "as left and right hands)",
        },
        "detector": {
            "action": _SWITCH,
            "help": "whether the model gets a detector, without which it needs a box round each "
            "object (default: yes)",
        },
        "detector_kind": {
            "choices": DETECTORS,
            "help": "the kind of detector. A network takes far longer to train, and copes with "
            "any pose and angle (default: template)",
        },
        "backgrounds": {
            "type": Path,
            "metavar": "FOLDER",
            "help": "pictures with no object, from which the model learns what to reject",
        },
        "examples": {
            "type": int,
            "metavar": "N",
            "help": "how many augmented examples a network learns from; a detector network gets "
            "a quarter as many (default: chosen automatically)",
        },
        "checkpoint": {
            "type": Path,
            "metavar": "FOLDER",
            "help": "where each network saves its progress, and resumes from",
        },
        "threads": {
            "type": int,
            "help": "how many threads share a training; the model is the same for any number "
            "(default: one for each core)",
            "metavar": "N",
        },
        "caution": {
            "type": float,
            "metavar": "FACTOR",
            "help": "how much worse it is to find an object that is not there than to miss one "
            "(default: 1)",
        },
        "tolerance": {
            "type": float,
            "metavar": "SHARE",
            "help": "for the confidence, a fit counts as right if no visible point is off by "
            "more than this share of the object's longer side (default: 0.15)",
        },
    },
    "cascade or network": {
        "quality": {
            "choices": QUALITIES,
            "help": "trades the time of a fit against its error (default: balanced, or that of "
            "--start)",
        }
    },
    "network": {
        "start": {
            "type": ready.file_of,
            "metavar": "MODEL",
            "help": "a network to begin from, whatever its points: a model file, or a ready "
            "model's name",
        },
        "whole_image": {
            "action": _SWITCH,
            "help": "whether the network sees the whole picture, and not a crop round the object "
            "(default: if the points move apart before a fixed camera)",
        },
        "stages": {
            "type": int,
            "metavar": "N",
            "help": "how many of a cascade's fine stages follow the network, and track without it "
            "while they are sure; for objects that bend little (default: 0)",
        },
        "widths": {
            "type": _whole_numbers,
            "metavar": "N,N",
            "help": "your own architecture: the channels at each level, such as 24,32,48 "
            "(default: set by --quality)",
        },
        "blocks": {
            "type": _whole_numbers,
            "metavar": "N,N",
            "help": "your own architecture: the residual blocks at each level, such as 0,1,2 "
            "(default: one, at the last level)",
        },
        "side": {
            "type": int,
            "help": "your own architecture: the side of the crop that the network sees, in "
            "pixels (default: 64)",
            "metavar": "N",
        },
    },
    "asm": {
        "descriptor": {
            "choices": DESCRIPTORS,
            "help": "what each landmark matches: a profile along its contour's normal, a patch "
            "of gradients, or both (default: auto, which has patches and adds profiles "
            "at the finest level)",
        },
        "profile_length": {
            "type": int,
            "help": "a profile's samples on each side of its landmark (default: 4)",
            "metavar": "N",
        },
        "colour": {
            "action": _SWITCH,
            "help": "whether profiles see colour (default: yes, except with --descriptor auto)",
        },
        "levels": {
            "type": int,
            "help": "the levels of the image pyramid (default: set by the objects' size)",
            "metavar": "N",
        },
        "iterations": {
            "type": int,
            "help": "the most iterations at each level (default: chosen automatically)",
            "metavar": "N",
        },
    },
    "aam": {
        "texture": {
            "choices": TEXTURES,
            "help": "what the texture model holds (default: auto, which models colour and "
            "searches on gradient orientations)",
        },
        "texture_pixels": {
            "type": int,
            "help": "the pixels in the texture model (default: 5000)",
            "metavar": "N",
        },
        "texture_variance": {
            "type": float,
            "help": "the share of the variance that the texture model keeps (default: 0.95)",
            "metavar": "SHARE",
        },
        "appearance_variance": {
            "type": float,
            "help": "the share of the variance that the combined model of shape and texture "
            "keeps (default: 0.99)",
            "metavar": "SHARE",
        },
        "search": {
            "choices": SEARCHES,
            "help": "learned is a chain of regressions; appearance is Cootes's search over the "
            "combined parameters (default: learned)",
        },
        "refine": {
            "type": int,
            "help": "the Gauss-Newton iterations that finish a fit (default: 0)",
            "metavar": "N",
        },
    },
}
_ARCHITECTURE = ("widths", "blocks", "side")
# The options that reach `train` under another keyword than their own names.
_KEYWORDS = {"detector_kind": "detector"} | dict.fromkeys(_ARCHITECTURE, "architecture")


def add_training(parser: argparse.ArgumentParser, *, default: str = "cascade") -> None:
    """Adds --method, whose `default` the help names, and the options of the fitters."""
    parser.add_argument(
        "--method", choices=fitters.FITTERS, help=f"the fitter to train (default: {default})"
    )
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


def add_jobs(parser: argparse.ArgumentParser, meaning: str) -> None:
    """Adds --jobs, whose help begins with `meaning`."""
    parser.add_argument(
        "-j",
        "--jobs",
        type=whole_number(least=0),
        default=1,
        help=f"{meaning}; 0 for one on each core (default: 1)",
        metavar="N",
    )


def add_levels(parser: argparse.ArgumentParser) -> None:
    """Adds --black-white, for `levels=`. The name --levels is taken by the ASM's pyramid."""
    parser.add_argument(
        "--black-white",
        type=lambda words: words.split(","),
        metavar="BLACK,WHITE",
        help="in pictures of more than 8 bits, the values that become black and white, such as "
        "100,4000 (default: chosen from the pictures)",
    )


def add_force(parser: argparse.ArgumentParser) -> None:
    """Adds --force."""
    parser.add_argument(
        "--force",
        action="store_true",
        help="let an output replace labels, or a file that this command did not write. An input "
        "is never replaced",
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
