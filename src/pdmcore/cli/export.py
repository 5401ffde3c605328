"""`pdmcore export`: write a web page that tracks from the camera."""

import argparse
import json
import shlex
from pathlib import Path

import pdmcore
from pdmcore import _core, ready
from pdmcore._base.arrays import PathLike
from pdmcore._base.files import all_or_none, refuse_overwrite, write_file
from pdmcore.cli.shared.options import add_model
from pdmcore.cli.shared.outputs import replacing
from pdmcore.errors import InputError, MissingFileError

EXAMPLE = """make web && pip install .  # once, in a clone: pip alone cannot build the module
  pdmcore export hand.pdm -o site/
  pdmcore export -o demo/"""

# `make web` builds the page and the browser module into this folder, and a wheel carries it.
SITE = Path(pdmcore.__file__).with_name("site")
_DIGEST_NAME = "sources.sha256"
_MODEL_NAME = "model.pdm"
_CREDITS_SUFFIX = ".NOTICE"
_LISTING_NAME = "models.json"  # the page's choices, of which it begins with the first
_HOW_TO_BUILD = "in a clone of pdmcore, run `make web && pip install .`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(parser, nargs="?", role=" (default: a choice of all the ready models)")
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FOLDER",
        help="the folder to write the page and its models into",
    )
    add(
        "--force",
        action="store_true",
        help="replace files that were edited, or that this command did not write",
    )


def run(arguments: argparse.Namespace) -> int:
    """Writes the page, the module and the models: all of them, or none."""
    folder = arguments.output
    models = _model_files(arguments.model)
    page = {folder / name: contents for name, contents in _site_files().items()}
    files = page | {folder / name: contents for name, contents in models.items()}
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the page needs a folder")
    # Whoever opens the page could download an earlier model, though it is no longer offered.
    earlier = [folder / _MODEL_NAME, folder / (_MODEL_NAME + _CREDITS_SUFFIX)]
    stale = [path for path in earlier if path not in files and path.is_file()]
    changed = [path for path in files if not path.is_file() or path.read_bytes() != files[path]]
    refuse_overwrite(files, [arguments.model])
    with replacing("export", [*changed, *stale], force=arguments.force), all_or_none():
        for path in changed:
            write_file(path, files[path])
    for path in stale:
        path.unlink()
    print(f"Wrote {folder}. To try it, run this and open http://localhost:8000:")
    print(f"  python -m http.server --bind 127.0.0.1 --directory {shlex.quote(str(folder))}")
    return 0


def _model_files(model: Path | None) -> dict[str, bytes]:
    """The given model or else the ready ones, and their listing, by their relative paths."""
    if model is not None:
        return _published(model, _MODEL_NAME) | {
            _LISTING_NAME: _listing({_MODEL_NAME: _MODEL_NAME})
        }
    if not ready.names():
        raise InputError("this install has no ready models: give a model file")
    files = {_LISTING_NAME: _listing(_ready_paths())}
    for name, path in _ready_paths().items():
        files |= _published(name, path)
    return files


def _published(source: PathLike, path: str) -> dict[str, bytes]:
    """A model's file, and any credits as text beside it."""
    model = pdmcore.load(source).published()
    files = {path: model.to_bytes()}
    return files | {path + _CREDITS_SUFFIX: model.credits.encode()} if model.credits else files


def _ready_paths() -> dict[str, str]:
    return {name: f"ready/{ready.file_of(name).name}" for name in ready.names()}


def _listing(paths: dict[str, str]) -> bytes:
    choices = [{"name": name, "file": path} for name, path in paths.items()]
    return f"{json.dumps(choices, indent=2)}\n".encode()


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
