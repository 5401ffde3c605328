"""`pdmcore fit`: find the landmarks in images."""

import argparse
import json
import sys
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from pdmcore.arrays import Array
from pdmcore.batch import Outcome, run_batch
from pdmcore.cli.fit_overlay import overlay_paths, write_overlays
from pdmcore.cli.options import add_jobs, report_failures
from pdmcore.cli.search_options import add_search, box_of
from pdmcore.dataset import Dataset
from pdmcore.errors import Error, InputError, MissingFileError
from pdmcore.fit import Fit
from pdmcore.fitters import load
from pdmcore.images import list_files, list_images, read_image
from pdmcore.io import loading, saving
from pdmcore.io.formats import FORMATS, SUFFIXES, format_of
from pdmcore.io.records import Scheme
from pdmcore.model import Model

EXAMPLE = """pdmcore fit hand.pdm new.png --overlay fitted.png
  pdmcore fit wing.pdm photos/ -o predicted.tps --jobs 4"""


@dataclass(frozen=True, eq=False)
class _Target:
    """An image to fit, with what a label file says of its object."""

    name: str
    title: str  # for messages
    image: Path | None
    points: Array | None = None
    scale: float | None = None
    group: Hashable = None

    def __str__(self) -> str:
        return self.title


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add("model", type=Path, help="a model file")
    add(
        "inputs",
        type=Path,
        nargs="+",
        metavar="input",
        help="an image, a folder of images, or a label file, whose names and scales carry over",
    )
    add("-o", "--output", help="a label file or a folder (default: CSV on standard output)")
    writable = [name for name, entry in FORMATS.items() if entry.write]
    add("--to", "--format", choices=writable, help="the format of -o (for a folder: pts)")
    add("--no-images", action="store_true", help="do not copy images beside .pts or .ljson files")
    add("--images", type=Path, metavar="FOLDER", help="where a label file's images are")
    add("--overlay", metavar="PICTURE", help="draw the fits into a .png or .jpg, or a folder")
    add("--json", action="store_true", help="print the fits and the failures as JSON")
    add_search(parser)
    add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    """Fits every image. Those that fail are listed at the end, and are not written."""
    arguments.box = box_of(arguments)
    if arguments.output == "-":
        arguments.output = None
    to_tps = False
    if arguments.output:
        to_tps = saving.output_format(arguments.output, arguments.to).name == "tps"
    elif arguments.to not in (None, "csv"):
        raise InputError(f"--to {arguments.to} needs a file or a folder to write: use -o")
    model = load(arguments.model)
    targets: list[_Target] = []
    failures: list[Outcome[object]] = []
    protected = [arguments.model]
    for path in arguments.inputs:
        try:
            targets += _targets(path, arguments.images, protected, to_tps)
        except Error as error:
            failures.append(Outcome(path, error=error))
    if not (model.has_detector or arguments.box) and any(t.points is None for t in targets):
        raise InputError("this model has no detector: say where the object is with --box")
    images = [target.image for target in targets if target.image]
    overlays = overlay_paths(arguments.overlay, images) if arguments.overlay else {}
    outputs = [*overlays.values(), *map(Path, filter(None, [arguments.output]))]
    saving.refuse_inputs(outputs, [*protected, *images])

    found: list[tuple[_Target, str, Fit]] = []
    work = partial(_fits, model, arguments)
    for outcome in run_batch(work, targets, jobs=arguments.jobs, label="fitting", progress=True):
        if outcome.error:
            failures.append(Outcome(outcome.item, error=outcome.error))
        for number, fit in enumerate(outcome.value or (), 1):
            name = outcome.item.name + f"_{number}" * (len(outcome.value) > 1)
            found.append((outcome.item, name, fit))
    if found:
        data = _as_dataset(model, found)
        if arguments.output:
            copy = not arguments.no_images
            data.save(arguments.output, format=arguments.to, images=copy, protect=protected)
        elif not arguments.json:
            sys.stdout.write(saving.as_csv(data).replace("\r\n", "\n"))
        if overlays:
            write_overlays(data, overlays)
        if arguments.output and not arguments.json:
            print(f"wrote {arguments.output}: {_summary(data, len(failures))}")
    if arguments.json:
        failed = [{"input": str(one.item), "error": str(one.error)} for one in failures]
        print(json.dumps({"fits": [_record(*one) for one in found], "failures": failed}))
    return report_failures(failures)


def _targets(
    path: Path, images: Path | None, protected: list[Path], to_tps: bool
) -> Iterator[_Target]:
    """What an input holds. Its label files are added to `protected`."""
    if format_of(path) and not path.is_dir():
        data = loading.load(path, Scheme(), images=images, unlabelled=True)
        protected += data.sources
        for at, points in enumerate(data.shapes):
            yield _Target(
                data.names[at],
                data.describe(at),
                data.image_paths[at],
                None if np.isnan(points).all() else points,
                None if data.scales is None else data.scales[at],
                None if data.groups is None else data.groups[at],
            )
        return
    files = [path]
    specimens: dict[Path | None, _Target] = {}
    if path.is_dir():
        protected += list_files(path, SUFFIXES)
        if not (files := list_images(path)):
            raise InputError(f"{path} has no images")
        if to_tps and len(listings := list_files(path, (".tps",))) == 1:
            specimens = {one.image: one for one in _targets(listings[0], None, protected, False)}
    for file in files:
        target = _Target(file.stem, str(file), file.absolute())
        if specimens and (known := specimens.get(file.parent.resolve() / file.name)):
            target = replace(target, name=known.name, scale=known.scale)
        yield target


def _fits(model: Model, arguments: argparse.Namespace, target: _Target) -> list[Fit]:
    if target.image is None:
        raise MissingFileError("its image was not found: name its folder with --images")
    image, points, box = read_image(target.image), target.points, arguments.box
    placed = 0
    if points is not None and points.shape == (model.n_points, 2):
        placed = int((~np.isnan(points[:, 0])).sum())
        if not box and placed == model.n_points:
            box = (*points.min(axis=0), *points.max(axis=0))
    if not box and placed < 3:
        options = {name: getattr(arguments, name) for name in ("max_objects", "rotate", "min_size")}
        if fits := model.find(image, **options):
            return fits
        raise InputError("no object was found; try --rotate, --min-size or --box")
    fit = model.fit(image, box, rotate=arguments.rotate) if box else model.fit(image, start=points)
    if fit.status == "lost":
        raise InputError(f"the fit is lost, with a confidence of {fit.confidence:.2f}")
    return [fit]


def _as_dataset(model: Model, found: list[tuple[_Target, str, Fit]]) -> Dataset:
    targets, names, fits = zip(*found, strict=True)
    groups = [target.group for target in targets]
    data = Dataset(
        [target.image for target in targets],
        np.round([fit.points.astype(float) for fit in fits], 4),  # the core computes in floats
        contours=model.contours,
        mirror=model.mirror,
        point_names=model.point_names,
        names=names,
        scales=[target.scale for target in targets],
        groups=None if None in groups else groups,
    )
    data.confidences = [round(fit.confidence, 4) for fit in fits]
    return data


def _summary(data: Dataset, failed: int) -> str:
    confidences = np.array(data.confidences)
    return (
        f"{len(data)} fitted, {failed} failed; median confidence {np.median(confidences):.2f}, "
        f"lowest {confidences.min():.2f} for {data.describe(int(confidences.argmin()))}"
    )


def _record(target: _Target, name: str, fit: Fit) -> dict[str, object]:
    return {
        "name": name,
        "image": str(target.image),
        "confidence": round(fit.confidence, 4),
        "points": fit.points.astype(float).round(4).tolist(),
        "uncertainty": fit.uncertainty.astype(float).round(4).tolist(),
    }
