"""`pdmcore export`: write a web page that tracks from the camera with a model."""

import argparse
import shlex
from pathlib import Path

import pdmcore
from pdmcore import _core
from pdmcore._base.files import all_or_none, refuse_overwrite, write_file
from pdmcore.cli.shared.options import add_model
from pdmcore.errors import InputError, MissingFileError

EXAMPLE = "pdmcore export hand.pdm -o site/"

# `make web` builds the page and the browser module into this folder, and a wheel carries it.
SITE = Path(pdmcore.__file__).with_name("site")
_DIGEST_NAME = "sources.sha256"
_HOW_TO_BUILD = "in pdmcore's source folder, run `make web` and then `pip install .`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(parser)
    add("-o", "--output", type=Path, required=True, metavar="FOLDER", help="where the page goes")
    add("--force", action="store_true", help="replace a page that is there, or one that was edited")


def run(arguments: argparse.Namespace) -> int:
    """Writes the page, the module and the model: all of them, or none."""
    folder = arguments.output
    model = pdmcore.load(arguments.model)
    page = {folder / name: contents for name, contents in _site_files().items()}
    files = page | {folder / "model.pdm": model.to_bytes()}
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the page needs a folder")
    refuse_overwrite(files, [arguments.model])
    if not arguments.force:
        # A new model may take the place of the last export's, but of no other.
        _refuse_changes(page if all(path.exists() for path in page) else files)
    with all_or_none():
        for path, contents in files.items():
            write_file(path, contents)
    print(f"Wrote {folder}. To try it, run this and open http://localhost:8000:")
    print(f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}")
    return 0


def _site_files() -> dict[Path, bytes]:
    """The built files by their relative paths. Raises if they are missing or out of date."""
    digest = SITE / _DIGEST_NAME
    if not digest.is_file():
        raise MissingFileError(
            f"this install was built without the browser module: {_HOW_TO_BUILD}"
        )
    if digest.read_text().strip() != _core.SOURCE_DIGEST:
        raise InputError(
            f"the browser module and this install come from different sources: {_HOW_TO_BUILD}"
        )
    paths = (path for path in sorted(SITE.rglob("*")) if path.is_file() and path != digest)
    return {path.relative_to(SITE): path.read_bytes() for path in paths}


def _refuse_changes(files: dict[Path, bytes]) -> None:
    for path, contents in files.items():
        if path.is_file() and path.read_bytes() != contents:
            raise InputError(
                f"{path} holds something else, and would be overwritten: "
                "choose another folder, or replace it with --force"
            )
