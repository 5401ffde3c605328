"""`pdmcore bench`: how fast a model fits on this machine, with its error beside the time."""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import numpy as np

import pdmcore
from pdmcore import timing
from pdmcore._base.arrays import Array
from pdmcore._base.files import write_file
from pdmcore.cli.shared.options import add_force, add_model
from pdmcore.cli.shared.outputs import replacing
from pdmcore.data.dataset import Dataset
from pdmcore.data.finding import label_files
from pdmcore.errors import InputError
from pdmcore.evaluation import start_boxes
from pdmcore.images import IMAGE_SUFFIXES, list_images, read_image
from pdmcore.model.model import Model

EXAMPLE = """pdmcore bench
  pdmcore bench hand.pdm photos/ --json"""

_MOST_IMAGES = 200  # enough that no fit finds its pixels in the processor's cache
_MOST_BYTES = 1e9  # of the images that are held in memory
_TIMED_FITS = 4000  # so that the 99th percentile rests on 40 of them
_TRAINING_HANDS = 40  # rendered for the default model, as in the demo
_UNSEEN_HANDS = 100  # rendered to time it on
_UNSEEN_SEED = 1000  # past the seeds of the training hands
_MICROSECONDS = 1e6  # in a second


@dataclass(frozen=True, kw_only=True)
class _Figures:
    model: str
    images: int
    instruction_set: str
    p50_microseconds: float
    p99_microseconds: float
    fits_per_second: float
    error_pixels: float | None
    lost: int
    step_microseconds: list[float]
    judging_microseconds: float

    def __str__(self) -> str:
        error = "not known without labels"
        if self.error_pixels is not None:
            error = f"{self.error_pixels:.2f} px"
        rows = {
            "model": f"{self.model}, on {self.images} images, one thread, {self.instruction_set}",
            "time": f"p50 {self.p50_microseconds:.0f} us, p99 {self.p99_microseconds:.0f} us, "
            f"{self.fits_per_second:,.0f} fits a second",
            "error": f"{error}, {self.lost} lost",
        }
        for number, time in enumerate(self.step_microseconds, 1):
            rows[f"step {number}"] = f"{time:5.1f} us"
        rows["judging"] = f"{self.judging_microseconds:5.1f} us"
        return "\n".join(f"{name:9}{row}" for name, row in rows.items())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(parser, nargs="?", role=" (default: one trained on rendered hands)")
    add("images", type=Path, nargs="?", help="labels, a folder of images or one image")
    add("--isa", choices=timing.instruction_sets(), help="the instruction set (default: the best)")
    add("-o", "--output", type=Path, help="also write the figures to this JSON file")
    add("--json", action="store_true", help="print the figures as JSON")
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Times fits from boxes, over many different images."""
    if arguments.model and not arguments.images:
        raise InputError("give images to time the model on: pdmcore bench MODEL IMAGES")
    data: Dataset | None
    inputs: list[Path | None] = []
    if arguments.model:
        model = pdmcore.load(arguments.model)
        data = _labels(arguments.images, model)
        paths = [] if data else _image_files(arguments.images)
        pictures = data.image_paths if data else paths
        inputs = [arguments.model, arguments.images, *pictures, *(data.sources if data else [])]
    else:
        training = pdmcore.synthetic.hands(_TRAINING_HANDS)
        model = pdmcore.Cascade.train(training, detector=False, progress=True)
        data = pdmcore.synthetic.hands(_UNSEEN_HANDS, seed=_UNSEEN_SEED)
    images, shapes = _held(_labelled(data) if data else _found(model, paths))
    if not images:
        raise InputError(
            f"{arguments.images} has no labels, and no image in which the model finds its object"
        )
    if arguments.isa:
        timing.use_instruction_set(arguments.isa)

    figures = _measure(model, images, shapes, are_labels=data is not None)
    as_json = json.dumps(asdict(figures))
    if arguments.output:
        with replacing("bench", [arguments.output], inputs, force=arguments.force):
            write_file(arguments.output, f"{as_json}\n".encode())
    print(as_json if arguments.json else figures)
    return 0


def _labels(source: Path, model: Model) -> Dataset | None:
    """The labels at `source`, or None if it has only images."""
    if source.suffix.lower() in IMAGE_SUFFIXES:
        return None
    try:
        if source.is_dir():
            label_files(source)
    except pdmcore.Error:
        return None
    data = Dataset.load(source).without_depth().with_points(model.point_names)
    if data.shapes.shape[1:] != (model.n_points, 2):
        raise InputError(
            f"the model has {model.n_points} points, but the labels have {data.shapes.shape[1]}"
        )
    return data


def _image_files(source: Path) -> list[Path]:
    return list_images(source) if source.is_dir() else [source]


def _labelled(data: Dataset) -> Iterator[tuple[Array, Array]]:
    for index, shape in enumerate(data.shapes):
        yield data.image(index), shape


def _found(model: Model, paths: list[Path]) -> Iterator[tuple[Array, Array]]:
    for image in map(read_image, paths[:_MOST_IMAGES]):
        for fit in model.find(image, max_objects=1):
            yield image, fit.points


def _held(samples: Iterable[tuple[Array, Array]]) -> tuple[list[Array], Array]:
    """As many images as the limits allow, and the shape in each."""
    images = []
    shapes = []
    for image, shape in islice(samples, _MOST_IMAGES):
        images.append(image)
        shapes.append(shape)
        if sum(held.nbytes for held in images) > _MOST_BYTES:
            break
    return images, np.array(shapes)


def _measure(model: Model, images: list[Array], shapes: Array, *, are_labels: bool) -> _Figures:
    boxes = start_boxes(shapes, starts=1)[:, 0]
    fits, seconds = timing.time_fits(model, images, boxes, passes=_TIMED_FITS // len(images))
    *steps, judging = timing.time_steps(model, images, boxes) * _MICROSECONDS
    distances = np.linalg.norm(np.array([fit.points for fit in fits]) - shapes, axis=-1)
    return _Figures(
        model=model.kind,
        images=len(images),
        instruction_set=timing.instruction_set(),
        p50_microseconds=float(np.median(seconds)) * _MICROSECONDS,
        p99_microseconds=float(np.quantile(seconds, 0.99)) * _MICROSECONDS,
        fits_per_second=float(1 / seconds.mean()),
        error_pixels=float(np.nanmean(distances)) if are_labels else None,
        lost=[fit.status for fit in fits].count("lost"),
        step_microseconds=steps,
        judging_microseconds=judging,
    )
