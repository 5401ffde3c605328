"""`pdmcore modes`: choose a shape model's size from its cross-validated error."""

import argparse
import json
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import pdmcore
from pdmcore._base.files import all_or_none
from pdmcore.cli.shared.label_options import add_loading, load_labels
from pdmcore.cli.shared.options import add_force, add_model
from pdmcore.cli.shared.outputs import replacing
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.images import list_images
from pdmcore.reports.review import SHOWN, Review
from pdmcore.shape.gaps import rank_unlabelled
from pdmcore.shape.held_out import ALIGNMENTS
from pdmcore.shape.scores import write_scores

EXAMPLE = """pdmcore modes labelled/ --max-error 3 -o report.html
  pdmcore modes labelled/ --max-error 3 --model hand.pdm --unlabelled clip.mp4"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add("labels", type=Path, help="a label file, or a folder of them; images are not needed")
    limit = parser.add_mutually_exclusive_group().add_argument
    limit(
        "--max-error",
        type=float,
        help="choose the number of modes for this error of a shape's worst point, in the labels' "
        "units (default: report on 95%% of the variance)",
        metavar="ERROR",
    )
    limit(
        "--mean-error",
        type=float,
        help="choose it for this mean error of a shape's points instead",
        metavar="ERROR",
    )
    add(
        "--scaled",
        action="store_true",
        help="measure in the units of the file's scales, such as the SCALE= of TPS",
    )
    add(
        "--sizes",
        type=int,
        nargs="+",
        metavar="N",
        help="the numbers of training shapes to compare (default: six sizes, up to nine tenths of "
        "the set)",
    )
    add(
        "--splits",
        type=int,
        default=30,
        help="random splits into training and test shapes, at each size (default: 30)",
        metavar="N",
    )
    add(
        "--precision",
        type=float,
        help="add splits, up to 300, until every confidence interval at the largest size is "
        "within ± this",
        metavar="ERROR",
    )
    add(
        "--alignment",
        choices=ALIGNMENTS,
        default="procrustes",
        help="how shapes are aligned: procrustes; anchor, which gives each a unit size and puts "
        "one point at the origin; or none. Only procrustes takes missing points, and trained "
        "models always use it (default: procrustes)",
    )
    add(
        "--anchor",
        type=int,
        default=0,
        metavar="POINT",
        help="the index of the point that --alignment anchor puts at the origin (default: 0)",
    )
    add("--seed", type=int, default=0, help="the random seed of the splits (default: 0)")
    add(
        "--unlabelled",
        type=Path,
        metavar="PATH",
        help="a folder of images, or a video, to rank by which to label next; it needs --model",
    )
    add_model(parser, "--model", role=", which finds the shapes in --unlabelled")
    add(
        "--scores",
        type=Path,
        metavar="CSV",
        help="write each sample's centroid size, mode scores and aligned coordinates",
    )
    add(
        "-o",
        "--output",
        type=Path,
        metavar="HTML",
        help="write a page of the error curves, the modes, their histograms, suspect samples and "
        "gaps",
    )
    add("--json", action="store_true", help="print every curve and finding as JSON")
    add_force(parser)
    add_loading(parser)


def run(arguments: argparse.Namespace) -> int:
    """Runs the study, and prints its answer."""
    if (arguments.model is None) != (arguments.unlabelled is None):
        raise InputError("--unlabelled and --model go together")
    labels = load_labels(arguments.labels, arguments)
    with _guard(arguments, labels):
        _study(arguments, labels)
    return 0


def _study(arguments: argparse.Namespace, labels: Dataset) -> None:
    fitter = pdmcore.load(arguments.model) if arguments.model else None
    labels = labels.with_points(None if fitter is None else fitter.point_names)
    data = labels
    if arguments.scaled:
        data = labels.replace(shapes=labels.scaled_shapes(), scales=None)
    review = Review.of(
        data,
        max_error=arguments.max_error,
        mean_error=arguments.mean_error,
        train_sizes=arguments.sizes or 6,
        splits=arguments.splits,
        precision=arguments.precision,
        alignment=arguments.alignment,
        anchor=arguments.anchor,
        seed=arguments.seed,
        progress=True,
    )
    if fitter is not None:
        ranked = rank_unlabelled(review.model, fitter, arguments.unlabelled, progress=True)
        review = replace(review, candidates=tuple(ranked[:SHOWN]))
    with all_or_none():
        if arguments.scores:
            write_scores(arguments.scores, review.model, labels)
        if arguments.output:
            from pdmcore.reports.pages import write_modes_page

            title = f"Shape model of {arguments.labels.resolve().name}"
            write_modes_page(arguments.output, review, title=title)
    print(json.dumps(review.to_dict()) if arguments.json else review)
    if fitter is not None and not review.candidates and not arguments.json:
        print("Nothing to label next:", "no object was found." if review.gaps else "no gaps.")


def _guard(arguments: argparse.Namespace, labels: Dataset) -> AbstractContextManager[None]:
    outputs = [path for path in (arguments.output, arguments.scores) if path]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise InputError("-o and --scores need a file each")
    pictures = list(labels.image_paths)
    if arguments.unlabelled and arguments.unlabelled.is_dir():
        pictures += list_images(arguments.unlabelled)
    inputs = [*labels.sources, *pictures, arguments.model, arguments.unlabelled]
    return replacing("modes", outputs, inputs, force=arguments.force)
