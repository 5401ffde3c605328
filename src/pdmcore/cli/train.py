"""`pdmcore train`: train a model from labelled images."""

import argparse
import json
import os
import time
from pathlib import Path

from pdmcore.cli.label_options import add_loading, load_labels
from pdmcore.cli.options import add_training, training_options
from pdmcore.errors import FileError, InputError
from pdmcore.files import refuse_overwrite

EXAMPLE = """pdmcore train labelled/ -o hand.pdm
  pdmcore train wings.tps -o wing.pdm --method asm"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add("labels", type=Path, help="a label file, or a folder of labelled images")
    add("-o", "--output", required=True, metavar="MODEL", help="the model file to write (.pdm)")
    add("--seed", type=int, default=0, help="the same labels and seed give the same model")
    add("--json", action="store_true", help="print the figures as JSON")
    add_training(parser)
    add_loading(parser)


def run(arguments: argparse.Namespace) -> int:
    """Trains, writes the model, and prints its error on images that it was not trained on."""
    fitter, options = training_options(arguments)
    _check_writable(arguments.output)
    data = load_labels(arguments.labels, arguments)
    refuse_overwrite(arguments.output, [*data.sources, *filter(None, data.image_paths)])
    start = time.perf_counter()
    model = fitter.train(data, seed=arguments.seed, progress=True, **options)
    model.save(arguments.output)
    figures = model.training | {
        "model": arguments.output,
        "method": model.kind,
        "points": model.n_points,
        "modes": len(model.shape_model.modes),
        "bytes": len(model.to_bytes()),
        "seconds": round(time.perf_counter() - start, 1),
    }
    summary = (
        "wrote {model}: {method}, {points} points, {modes} modes, {kilobytes:,.0f} kB; "
        "trained on {images} images in {seconds:.0f} s\n"
        "held-out error: mean {held_out_error:.2f} px, median {held_out_median:.2f} px, "
        "on objects of {object_size:.0f} px; {held_out_failures:.1%} of fits failed"
    ).format(kilobytes=figures["bytes"] / 1000, **figures)
    print(json.dumps(figures) if arguments.json else summary)
    return 0


def _check_writable(output: str) -> None:
    """Raises now for an output that would fail after the training."""
    path = Path(output).absolute()
    if path.is_dir() or output.endswith(("/", os.sep)):
        raise InputError(f"{output} is a folder: name the model's file, such as model.pdm")
    home = next(folder for folder in path.parents if folder.exists())
    if not home.is_dir() or not os.access(home, os.W_OK):
        raise FileError(f"cannot write {output}: {home} is not a folder that can be written to")
