"""`pdmcore bench`: how fast a model fits on this machine, with its error beside the time."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

import pdmcore
from pdmcore import timing
from pdmcore.arrays import Array
from pdmcore.errors import InputError
from pdmcore.evaluation import start_boxes
from pdmcore.files import refuse_overwrite, whole_file
from pdmcore.images import IMAGE_SUFFIXES, list_images, read_image
from pdmcore.io.loading import label_files
from pdmcore.model import Model

EXAMPLE = """pdmcore bench
  pdmcore bench hand.pdm photos/ --json"""

_MOST_IMAGES, _MOST_BYTES, _TIMED_FITS = 200, 1e9, 4000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add("model", type=Path, nargs="?", help="a model file (default: one trained on rendered hands)")
    add("images", type=Path, nargs="?", help="labels, a folder of images or one image")
    add("--isa", choices=timing.instruction_sets(), help="the instruction set (default: the best)")
    add("-o", "--output", type=Path, help="also write the figures to this JSON file")
    add("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> int:
    """Times fits from boxes, over many different images."""
    if arguments.model and not arguments.images:
        raise InputError("give images to time the model on: pdmcore bench MODEL IMAGES")
    if arguments.output and arguments.model:
        refuse_overwrite(arguments.output, [arguments.model, arguments.images])
    if arguments.model:
        model = pdmcore.load(arguments.model)
        images, shapes, labelled = _samples(model, arguments.images)
    else:
        model = pdmcore.Cascade.train(pdmcore.synthetic.hands(40), detector=False, progress=True)
        unseen = pdmcore.synthetic.hands(100, seed=1000)
        images, shapes, labelled = [unseen.image(i) for i in range(100)], unseen.shapes, True
    if arguments.isa:
        timing.use_instruction_set(arguments.isa)

    boxes = start_boxes(shapes, starts=1)[:, 0]
    fits, seconds = timing.time_fits(model, images, boxes, passes=_TIMED_FITS // len(images))
    *steps, judging = timing.time_steps(model, images, boxes) * 1e6
    distances = np.linalg.norm([fit.points for fit in fits] - shapes, axis=-1)
    figures: dict[str, Any] = {
        "model": model.kind,
        "images": len(images),
        "instruction_set": timing.instruction_set(),
        "p50_microseconds": np.median(seconds) * 1e6,
        "p99_microseconds": np.quantile(seconds, 0.99) * 1e6,
        "fits_per_second": 1 / seconds.mean(),
        "error_pixels": np.nanmean(distances) if labelled else None,
        "lost": sum(fit.status == "lost" for fit in fits),
        "step_microseconds": steps,
        "judging_microseconds": judging,
    }
    if arguments.output:
        with whole_file(arguments.output) as draft:
            draft.write_text(json.dumps(figures) + "\n")
    print(json.dumps(figures) if arguments.json else _summary(figures))
    return 0


def _samples(model: Model, source: Path) -> tuple[list[Array], Array, bool]:
    """Images, a shape in each, and whether those are labels rather than the model's own finds."""
    data = None
    if source.suffix.lower() not in IMAGE_SUFFIXES and _has_labels(source):
        data = pdmcore.Dataset.load(source)
        if data.shapes.shape[1:] != (model.n_points, 2):
            raise InputError(
                f"the model has {model.n_points} points, but the labels have {data.shapes.shape[1]}"
            )
    paths = [] if data else list_images(source) if source.is_dir() else [source]
    images: list[Array] = []
    shapes = []
    for index in range(min(len(data or paths), _MOST_IMAGES)):
        image = data.image(index) if data else read_image(paths[index])
        found = (
            [data.shapes[index]]
            if data
            else [fit.points for fit in model.find(image, max_objects=1)]
        )
        images += [image] * len(found)
        shapes += found
        if sum(kept.nbytes for kept in images) > _MOST_BYTES:
            break
    if not images:
        raise InputError(
            f"{source} has no labels, and no image in which the model finds its object"
        )
    return images, np.array(shapes), data is not None


def _has_labels(source: Path) -> bool:
    try:
        return not source.is_dir() or bool(label_files(source))
    except pdmcore.Error:
        return False


def _summary(figures: dict[str, Any]) -> str:
    error = figures["error_pixels"]
    rows = {
        "model": "{model}, on {images} images, one thread, {instruction_set}",
        "time": "p50 {p50_microseconds:.0f} us, p99 {p99_microseconds:.0f} us, "
        "{fits_per_second:,.0f} fits a second",
        "error": ("not known without labels" if error is None else f"{error:.2f} px")
        + ", {lost} lost",
    }
    rows |= {
        f"step {at}": f"{time:5.1f} us" for at, time in enumerate(figures["step_microseconds"], 1)
    }
    rows["judging"] = "{judging_microseconds:5.1f} us"
    return "\n".join(f"{name:9}{row.format(**figures)}" for name, row in rows.items())
