"""The `pdmcore` command.

Each subcommand is a module with an `EXAMPLE` string, `add_arguments(parser)` and
`run(arguments) -> int`. Only the module of the chosen subcommand is imported.
"""

import argparse
import gc
import os
import signal
import sys
import warnings
from collections.abc import Container, Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import pdmcore
from pdmcore._base.signals import on_interrupt
from pdmcore._base.wording import printable
from pdmcore.cli.shared.console import INTERRUPTED, escape_what_cannot_be_printed, write_out

COMMANDS = {
    "demo": "label, train, fit and track on rendered hands; needs no data",
    "label": "place landmarks on hands or faces automatically",
    "annotate": "label pictures in the browser, with a model that learns as you go",
    "train": "train a model from labelled images",
    "fit": "find the landmarks in images",
    "track": "follow objects through a video, a camera or a stream",
    "evaluate": "measure the error of a model, or cross-validate a method",
    "modes": "choose a shape model's size from its cross-validated error",
    "convert": "write labels in another format",
    "export": "write a web page that tracks from the camera",
    "info": "describe a model file",
    "bench": "time and compare models on your own video or pictures",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print("pdmcore: warning:", printable(str(message)), file=sys.stderr)


def parser_of(wanted: Container[str] = COMMANDS) -> argparse.ArgumentParser:
    """The command's parser. Only the `wanted` subcommands are imported, and get their arguments."""
    parser = _Parser(prog="pdmcore", description=str(pdmcore.__doc__).splitlines()[0])
    parser.add_argument("--version", action="version", version=f"pdmcore {pdmcore.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name,
            help=summary,
            description=summary,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        if name in wanted:
            module = import_module(f"pdmcore.cli.{name}")
            command.epilog = f"example:\n  {module.EXAMPLE}"
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def _parse(words: list[str]) -> argparse.Namespace:
    return parser_of(words[:1]).parse_args(words)


def _parse_own_words() -> argparse.Namespace:
    """Parsing imports the command. What that makes is never garbage, so it is never searched."""
    gc.disable()
    try:
        return _parse(sys.argv[1:])
    finally:
        gc.freeze()
        gc.enable()


def _interrupt(_: int) -> NoReturn:
    raise KeyboardInterrupt


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    escape_what_cannot_be_printed()
    # OpenCV logs each way in which it fails to open a camera, and our error says it once.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    try:
        arguments = _parse_own_words() if argv is None else _parse(list(argv))
        # SIGTERM is taken as Ctrl-C, so that half-written files are cleared away.
        with warnings.catch_warnings(), on_interrupt(_interrupt, [signal.SIGTERM]):
            warnings.showwarning = _show_warning
            status = int(arguments.run(arguments))
        with suppress(BrokenPipeError):
            write_out("")
        return status
    except (pdmcore.Error, OSError) as error:
        print("pdmcore:", *map(printable, str(error).splitlines()), file=sys.stderr)
        return 1
    except ModuleNotFoundError as error:
        print(f"pdmcore: {error}. Commands need a whole install: pip install .", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("pdmcore: interrupted", file=sys.stderr)
        return INTERRUPTED
