"""`pdmcore fit`: find the landmarks in images."""

import argparse
import json
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from pdmcore._base.batch import Outcome, run_batch
from pdmcore._base.boxes import bounding_box
from pdmcore._base.files import all_or_none, refuse_overwrite
from pdmcore._base.warnings import warn
from pdmcore.cli.shared.console import write_out
from pdmcore.cli.shared.fit_overlay import overlay_paths, write_overlays
from pdmcore.cli.shared.fit_results import Found, as_dataset, as_labels, as_record, named, summary
from pdmcore.cli.shared.fit_targets import Inputs, Source, Target, gather
from pdmcore.cli.shared.label_options import add_loading
from pdmcore.cli.shared.options import add_force, add_inputs, add_jobs, add_model, report_failures
from pdmcore.cli.shared.outputs import replacing
from pdmcore.cli.shared.search_options import add_search, box_of
from pdmcore.data import saving
from pdmcore.data.pictures import pixels_of
from pdmcore.errors import InputError, MissingFileError
from pdmcore.fitters import load
from pdmcore.images.levels import Levels
from pdmcore.images.reading import ImageFile
from pdmcore.io.formats import FORMATS, Format
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model

EXAMPLE = """pdmcore fit hand.pdm new.png --overlay fitted.png
  pdmcore fit wing.pdm photos/ -o predicted.tps --jobs 4"""

# The formats that can go to standard output.
_TABLES = ("csv", "deeplabcut")
# Fewer placed points than this cannot give a fit its start.
_FEWEST_START_POINTS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(parser)
    add_inputs(
        parser,
        "inputs",
        kind=Path,
        metavar="input",
        help="an image, a folder of images, or a label file. A label file's names and scales "
        "carry over, and its points give each fit its start",
    )
    add(
        "-o", "--output", help="the label file or folder to write (default: CSV on standard output)"
    )
    writable = [name for name, entry in FORMATS.items() if entry.is_writable]
    add(
        "--to",
        "--format",
        choices=writable,
        help="the format to write (default: by the suffix of -o, or pts for a folder)",
    )
    add("--no-images", action="store_true", help="do not copy images beside .pts or .ljson files")
    add(
        "--overlay",
        metavar="PICTURE",
        help="draw the fits into a folder, or into one .png or .jpg. Several images in one file "
        "become a contact sheet of up to 64, the least confident first",
    )
    add(
        "--visibility",
        action="store_true",
        help="in the labels that are written, mark the points that seem to be covered",
    )
    add("--json", action="store_true", help="print the fits and the failures as JSON")
    add_search(parser)
    add_loading(parser)
    add_jobs(parser, "how many images to fit at once")
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Fits every image. Those that fail are listed at the end, and are not written."""
    arguments.box = box_of(arguments)
    if arguments.output == "-":
        arguments.output = None
    kind = _output_format(arguments)
    model = load(arguments.model)
    inputs = gather(arguments, model, to_tps=kind.name == "tps")
    needs_search = any(target.points is None for target in inputs.targets) and not arguments.box
    if needs_search and not model.has_detector:
        raise InputError("this model has no detector: say where the object is with --box")
    overlays = overlay_paths(arguments.overlay, inputs.targets) if arguments.overlay else {}
    read = [arguments.model, *inputs.sources, *inputs.images]
    if arguments.output:  # Saving would refuse too, but only after the work.
        refuse_overwrite(arguments.output, read)
        saving.refuse_labels(arguments.output, arguments.to, inputs.images, force=arguments.force)
    with replacing("fit", set(overlays.values()), read, force=arguments.force):
        return _fit_all(model, arguments, inputs, overlays)


def _fit_all(
    model: Model, arguments: argparse.Namespace, inputs: Inputs, overlays: dict[Source, Path]
) -> int:
    kind = _output_format(arguments)
    found: list[Found] = []
    failures = list(inputs.failures)
    work = partial(_fits, model, arguments)
    outcomes = run_batch(work, inputs.targets, jobs=arguments.jobs, label="fitting", progress=True)
    for outcome in outcomes:
        if outcome.error:
            failures.append(Outcome(outcome.item, error=outcome.error))
        found += named(outcome.item, outcome.value or [])

    printed = ""
    if found:
        data = as_dataset(model, found, with_visibility=arguments.visibility)
        data = data.replace(
            contours=arguments.contour or data.contours,
            mirror=arguments.mirror or data.mirror,
            levels=arguments.black_white,
        )
        labels = as_labels(data, found, kind)
        with all_or_none():
            if arguments.output:
                saving.save(
                    labels,
                    arguments.output,
                    format=arguments.to,
                    images=not arguments.no_images,
                    protect=[arguments.model, *inputs.sources, *inputs.images],
                    force=arguments.force,
                )
                printed = f"wrote {arguments.output}: {summary(data, len(failures))}\n"
            else:
                printed = saving.as_text(labels, kind.name).replace("\r\n", "\n")
            if overlays:
                write_overlays(found, data, overlays)
    if arguments.json:
        printed = _as_json(model, found, failures)
    # A closed pipe means that the reader has what it wanted, as `head` does.
    with suppress(BrokenPipeError):
        write_out(printed)
    return report_failures(failures)


def _output_format(arguments: argparse.Namespace) -> Format:
    if arguments.output:
        return saving.output_format(arguments.output, arguments.to)
    if arguments.to not in (None, *_TABLES):
        raise InputError(f"--to {arguments.to} needs a file or a folder to write: use -o")
    return FORMATS[arguments.to or "csv"]


def _fits(model: Model, arguments: argparse.Namespace, target: Target) -> list[Fit]:
    """Fits from --box, else from the target's own points, else by a search."""
    if target.image is None:
        raise MissingFileError("its image was not found: name its folder with --images")
    if isinstance(target.image, Path):
        with ImageFile(target.image) as file:
            file.warn_of_more_pages()
    image = pixels_of(target.image, Levels.given(arguments.black_white))
    placed = 0
    if target.points is not None and target.points.shape == (model.n_points, 2):
        placed = int(np.count_nonzero(~np.isnan(target.points[:, 0])))
    if arguments.box:
        fit = model.fit(image, arguments.box, rotate=arguments.rotate)
    elif target.points is not None and placed == model.n_points:
        fit = model.fit(image, bounding_box(target.points), rotate=arguments.rotate)
    elif placed >= _FEWEST_START_POINTS:
        fit = model.fit(image, start=target.points)
    else:
        fits = model.find(
            image,
            max_objects=arguments.max_objects,
            rotate=arguments.rotate,
            min_size=arguments.min_size,
            min_confidence=arguments.min_confidence,
        )
        if not fits:
            raise InputError(
                "no object was found; try --rotate, --min-size, --min-confidence or --box"
            )
        if fits.truncated:
            warn(f"{target} has more objects than --max-objects {arguments.max_objects} allows")
        return fits
    least = arguments.min_confidence
    is_lost = fit.status == "lost" if least is None else fit.confidence < least
    if is_lost:
        raise InputError(f"the fit is lost, with a confidence of {fit.confidence:.2f}")
    return [fit]


def _as_json(model: Model, found: list[Found], failures: list[Outcome[object]]) -> str:
    report = {
        "point_names": model.point_names,
        "fits": [as_record(one) for one in found],
        "failures": [{"input": str(one.item), "error": str(one.error)} for one in failures],
    }
    return json.dumps(report) + "\n"
