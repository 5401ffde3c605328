"""`pdmcore train`: train a model from labelled images."""

import argparse
import json
import os
import time
from pathlib import Path

from pdmcore import ready
from pdmcore._base.files import is_stream
from pdmcore.cli.shared.label_options import add_loading, load_labels
from pdmcore.cli.shared.options import add_force, add_inputs, add_training, training_options
from pdmcore.cli.shared.outputs import replacing
from pdmcore.errors import FileError, InputError
from pdmcore.fitters import train
from pdmcore.images import list_images
from pdmcore.reports.model_facts import held_out_summary

EXAMPLE = """pdmcore train labelled/ -o hand.pdm
  pdmcore train wings.tps -o wing.pdm --method asm"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_inputs(parser, "labels", kind=Path, help="label files, or folders of labelled images")
    add("-o", "--output", required=True, metavar="MODEL", help="the model file to write (.pdm)")
    add(
        "--seed",
        type=int,
        default=0,
        help="the random seed; the same labels and seed give the same model (default: 0)",
    )
    add(
        "--json",
        action="store_true",
        help="print the held-out errors and the model's sizes as JSON",
    )
    add_force(parser)
    add_training(parser, default="cascade, or network if that does better on held-out pictures")
    add_loading(parser)


def run(arguments: argparse.Namespace) -> int:
    """Trains, writes the model, and prints its error on images that it was not trained on."""
    _, options = training_options(arguments)
    _check_writable(arguments.output)
    data = load_labels(arguments.labels, arguments)
    backgrounds = list_images(arguments.backgrounds, quiet=True) if arguments.backgrounds else []
    inputs = [arguments.start, *data.sources, *data.image_paths, *backgrounds]
    start = time.perf_counter()
    with replacing("train", [arguments.output], inputs, force=arguments.force):
        model = train(data, method=arguments.method, seed=arguments.seed, progress=True, **options)
        model.save(arguments.output)
    seconds = time.perf_counter() - start
    size = len(model.to_bytes())
    if arguments.json:
        figures = {name: value for name, value in model.training.items() if name != "fingerprints"}
        figures |= {
            "model": arguments.output,
            "method": model.kind,
            "points": model.n_points,
            "modes": model.shape_model.n_modes,
            "bytes": size,
            "seconds": round(seconds, 1),
        }
        print(json.dumps(figures))
        return 0
    print(
        f"wrote {arguments.output}: {model.kind}, {model.n_points} points, "
        f"{model.shape_model.n_modes} modes, {size / 1000:,.0f} kB; "
        f"trained on {model.training['images']} images in {seconds:.0f} s"
    )
    print("\n".join(held_out_summary(model.training)))
    if "choice" in model.training:
        print(model.training["choice"])
    return 0


def _check_writable(output: str) -> None:
    """Raises now for an output that would fail after the training."""
    ready.refuse_as_output(output)
    path = Path(output).absolute()
    if path.is_dir() or output.endswith(("/", os.sep)):
        raise InputError(f"{output} is a folder: name the model's file, such as model.pdm")
    if is_stream(path):
        return
    home = next(folder for folder in path.parents if folder.exists())
    if not home.is_dir() or not os.access(home, os.W_OK):
        raise FileError(f"cannot write {output}: {home} is not a folder that can be written to")
