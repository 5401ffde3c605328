"""`pdmcore annotate`: label pictures in the browser, with a model that learns as you go."""

import argparse
import shlex
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from pdmcore import _core
from pdmcore._base.checks import check_count
from pdmcore.annotate.inputs import gather
from pdmcore.annotate.project import Project
from pdmcore.annotate.server import Server
from pdmcore.cli.shared.console import write_out
from pdmcore.cli.shared.label_options import add_loading, load_labels
from pdmcore.cli.shared.options import add_inputs, add_model
from pdmcore.images.levels import Levels

EXAMPLE = """pdmcore annotate photos/ clip.mp4 -o labels/
  pdmcore annotate photos/ earlier.tps -o labels/ --model start.pdm
  pdmcore annotate clip.mp4 predictions.slp -o checked/"""

_HIGHEST_PORT = 65535


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_inputs(
        parser,
        "inputs",
        kind=Path,
        help="pictures, videos, TIFF or DICOM stacks, label files, files of tracks, or folders of "
        "any of these, with their subfolders",
    )
    add(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FOLDER",
        help="the folder for the labels and the model. It may not hold labels from elsewhere. "
        "Give the same one again to resume",
    )
    add_model(
        parser,
        "--model",
        role=". It defines the points, and proposes shapes until a model of your labels does "
        "clearly better (default: you place the first picture's points)",
    )
    add(
        "--objects",
        type=int,
        metavar="N",
        help="how many objects every picture has (default: as many as the labels usually have)",
    )
    add(
        "--port",
        type=int,
        default=0,
        help="the port to listen on, at 127.0.0.1. To label on a remote machine, forward the same "
        "port with ssh -L (default: any free one)",
    )
    add("--no-browser", action="store_true", help="print the page's address, and do not open it")
    add_loading(parser)


def run(arguments: argparse.Namespace) -> int:
    """Serves the page until Ctrl-C."""
    check_count("--port", arguments.port, 0, _HIGHEST_PORT)
    if arguments.objects is not None:
        check_count("--objects", arguments.objects, 1, _core.MAX_OBJECTS)
    levels = Levels.given(arguments.black_white)
    arguments.predictions = True  # Predictions are always shown, and wait to be accepted.
    inputs = gather(arguments.inputs, arguments.output, partial(load_labels, arguments=arguments))
    inputs.levels = levels and levels[:2]
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        project = stack.enter_context(
            Project(inputs, arguments.output, arguments.model, arguments.objects)
        )
        server = stack.enter_context(Server(project, arguments.port))
        stack.callback(_print_summary, project)
        project.learning.warm_up()
        write_out(
            f"{len(project.catalogue.pictures):,} pictures. Label them at this address, "
            f"and press Ctrl-C here when you are done:\n{server.address}\n"
        )
        if not arguments.no_browser:
            stack.enter_context(_shown_in_browser(server.address, arguments.output))
        server.run()
    return 0


def _print_summary(project: Project) -> None:
    folder = shlex.quote(str(project.store.folder))
    write_out(f"\nlabelled objects in {folder}: {project.n_labels:,}. The same command goes on.\n")


@contextmanager
def _shown_in_browser(address: str, output: Path) -> Iterator[None]:
    """Opens the address through a private file that redirects to it.

    The address holds the token, and other users can read a browser's command line.
    The file is in the output folder, as a sandboxed browser cannot see the temporary folder.
    """
    with tempfile.TemporaryDirectory(prefix="opening-", dir=output.absolute()) as folder:
        page = Path(folder, "annotate.html")
        page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">')
        # Some browsers keep the caller waiting until they are closed.
        threading.Thread(target=webbrowser.open, args=(page.as_uri(),), daemon=True).start()
        yield
