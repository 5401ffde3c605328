"""The `pdmcore` command.

Each subcommand is a module with an `EXAMPLE` string, `add_arguments(parser)` and
`run(arguments) -> int`. Only the module of the chosen subcommand is imported.
"""

import argparse
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

import pdmcore

COMMANDS = {
    "demo": "label, train, fit and track on rendered hands; needs no data",
    "label": "place landmarks on hands or faces automatically",
    "train": "train a model from labelled images",
    "fit": "find the landmarks in images",
    "track": "follow objects through a video, a camera or a stream",
    "evaluate": "measure the error of a model, or cross-validate a method",
    "modes": "choose a shape model's size from its cross-validated error",
    "convert": "write labels in another format",
    "info": "describe a model file",
    "bench": "time a model on this machine",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print("pdmcore: warning:", message, file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _Parser(prog="pdmcore", description=str(pdmcore.__doc__).splitlines()[0])
    parser.add_argument("--version", action="version", version=f"pdmcore {pdmcore.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(
                name,
                help=summary,
                description=summary,
                formatter_class=argparse.RawDescriptionHelpFormatter,
            )
            if words[:1] == [name]:
                module = import_module(f"pdmcore.cli.{name}")
                command.epilog = f"example:\n  {module.EXAMPLE}"
                module.add_arguments(command)
                command.set_defaults(run=module.run)
        arguments = parser.parse_args(words)
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return int(arguments.run(arguments))
    except (pdmcore.Error, OSError) as error:
        print("pdmcore:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("pdmcore: interrupted", file=sys.stderr)
        return 130
