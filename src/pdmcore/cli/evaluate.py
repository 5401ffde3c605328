"""`pdmcore evaluate`: measure the error of a model, or cross-validate a method."""

import argparse
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

import pdmcore
from pdmcore.cli.shared.label_options import add_loading, load_labels
from pdmcore.cli.shared.options import (
    add_force,
    add_jobs,
    add_model,
    add_training,
    training_options,
)
from pdmcore.cli.shared.outputs import replacing
from pdmcore.data.dataset import Dataset
from pdmcore.errors import FormatError, InputError
from pdmcore.evaluation import cross_validate, evaluate

EXAMPLE = """pdmcore evaluate hand.pdm test-photos/ -o fits.html
  pdmcore evaluate photos/ --method asm --folds 5 --groups '^[^_]+'"""
FOLDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(
        parser,
        nargs="?",
        role=". Leave it out to cross-validate --method with the training options",
    )
    add("labels", type=Path, help="a label file, or a folder of labelled images")
    add(
        "--boxes",
        type=Path,
        metavar="JSON",
        help='a file of boxes to start the fits from, by sample or image name: {"name": [[left, '
        "top, right, bottom], ...], ...}. Only those named are tested (default: random boxes "
        "round the labels)",
    )
    add(
        "--starts",
        type=int,
        default=3,
        help="without --boxes, the fits of each sample. Each starts from the labels' box, moved "
        "by up to 8%% and resized by up to 10%% (default: 3)",
        metavar="N",
    )
    add(
        "--relative-to",
        nargs=2,
        metavar="POINT",
        help="give errors as a percentage of the distance between these two points, by name or "
        "index (default: in pixels)",
    )
    add(
        "--fails-above",
        type=float,
        metavar="ERROR",
        help="a fit with a larger mean error counts as failed (default: 3.5%% of the diagonal of "
        "the labels' median box)",
    )
    add(
        "--folds",
        type=int,
        help=f"the number of folds, when cross-validating (default: {FOLDS})",
        metavar="N",
    )
    add(
        "--seed",
        type=int,
        default=0,
        help="the random seed of the boxes and the folds (default: 0)",
    )
    add(
        "-o",
        "--output",
        type=Path,
        metavar="HTML",
        help="write a page of the cumulative error curves and the worst fits",
    )
    add("--json", action="store_true", help="print the figures as JSON")
    add_force(parser)
    add_jobs(parser, "how many threads share the work")
    add_loading(parser)
    add_training(parser)


def run(arguments: argparse.Namespace) -> int:
    """Runs the fits, and prints their errors."""
    _, training = training_options(arguments)
    if arguments.model and (arguments.method or training or arguments.folds is not None):
        raise InputError("a model is already trained: leave it out to cross-validate a method")
    if arguments.labels.suffix == ".pdm" or str(arguments.labels) in pdmcore.ready.names():
        raise InputError("give the model, then the labels: pdmcore evaluate MODEL LABELS")
    data = load_labels(arguments.labels, arguments)
    inputs = [*data.sources, *data.image_paths, arguments.model, arguments.boxes]
    with replacing("evaluate", [arguments.output], inputs, force=arguments.force):
        _measure(arguments, data)
    return 0


def _measure(arguments: argparse.Namespace, data: Dataset) -> None:
    method, training = training_options(arguments)
    model = pdmcore.load(arguments.model) if arguments.model else None
    data = data.with_points(None if model is None else model.point_names)
    with ThreadPoolExecutor(arguments.jobs or os.cpu_count()) as threads:
        options: dict[str, Any] = {
            "boxes": _read_boxes(arguments.boxes) if arguments.boxes else None,
            "starts": arguments.starts,
            "relative_to": [_point(word, data) for word in arguments.relative_to or ()] or None,
            "fails_above": arguments.fails_above,
            "seed": arguments.seed,
            "executor": None if arguments.jobs == 1 else threads,
            "progress": True,
        }
        if model is not None:
            report = evaluate(model, data, **options)
        else:
            folds = FOLDS if arguments.folds is None else arguments.folds
            report = cross_validate(method, data, folds=folds, **options, **training)
    print(json.dumps(report.to_dict()) if arguments.json else report)
    if arguments.output:
        from pdmcore.reports.pages import write_evaluation_page

        subject = (
            arguments.model.name if arguments.model else f"{method.__name__}, cross-validated,"
        )
        title = f"{subject} on {arguments.labels.resolve().name}"
        write_evaluation_page(arguments.output, report, data, title=title)


def _point(word: str, data: Dataset) -> int | str:
    """A point's name if it is one, and otherwise its index."""
    return int(word) if word.isdecimal() and word not in (data.point_names or ()) else word


def _read_boxes(path: Path) -> dict[str, ArrayLike]:
    try:
        boxes = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise FormatError(f"{path} is not JSON: {error}") from error
    if not isinstance(boxes, dict):
        raise FormatError(f"{path} must map the names of samples or images to their boxes")
    return boxes
