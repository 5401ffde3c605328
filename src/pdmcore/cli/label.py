"""`pdmcore label`: from photos or videos to a labelled set."""

import argparse
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pdmcore import autolabel
from pdmcore._base.files import all_or_none
from pdmcore.autolabel.sets import NothingLabelledError, Refusal
from pdmcore.cli.shared.label_review import Review
from pdmcore.cli.shared.options import add_force, add_inputs, add_jobs
from pdmcore.cli.shared.outputs import replacing
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.images import list_files, list_images

EXAMPLE = """pdmcore label hand photos/ -o labelled/
  pdmcore label face-adaptive me.mp4 -o labelled/ --type 2"""

_LABELLERS: dict[str, Callable[..., autolabel.Labels]] = {
    "hand": autolabel.hand,
    "face-contour": autolabel.face_contour,
    "face-mesh": autolabel.face_mesh,
    "face-adaptive": autolabel.face_adaptive_mesh,
}
_COUNTS = {
    "on_curve": "hand: points at each tip and valley (3)",
    "between": "hand: points between them (5)",
    "chin": "face-contour: points on the chin (12)",
    "brow": "face-contour: points on each eyebrow (5)",
    "eye": "face-contour: points on each eye (6); face-adaptive: its mesh (3x3)",
    "mouth": "face-contour: points on the mouth (10); face-adaptive: its mesh (5x3)",
    "columns": "face-mesh: nodes across (7)",
    "rows": "face-mesh: nodes down (7)",
    "type": "face-adaptive: 1 for 54 points, 2 for 75 (1)",
    "outer": "face-adaptive: points round the face (16)",
    "cheeks": "face-adaptive: points across the nose (5)",
}
_REFUSALS_SHOWN = 10  # in the terminal; the table has them all


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument("kind", choices=_LABELLERS)
    add_inputs(parser, "inputs", metavar="INPUT", help="folders, photos or videos")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a new folder for the set")
    parser.add_argument("--frames", type=int, default=60, help="the most to keep of a video (60)")
    parser.add_argument("--stages", action="store_true", help="draw each step for every photo")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--no-ready-model", action="store_true", help="faces: find the eyes with nothing trained"
    )
    add_jobs(parser)
    add_force(parser)
    skin = parser.add_argument_group("your own skin model")
    skin.add_argument("--skin", type=Path, metavar="FOLDER", help="pictures that show only skin")
    skin.add_argument(
        "--skin-masks", type=Path, metavar="FOLDER", help="their masks, if they show more than skin"
    )
    counts = parser.add_argument_group("numbers of points")
    for name, text in _COUNTS.items():
        counts.add_argument(f"--{name.replace('_', '-')}", type=count, metavar="N", help=text)


def count(text: str) -> int | tuple[int, ...]:
    """Reads a number, or a mesh's size such as 5x3."""
    numbers = tuple(int(part) for part in text.lower().replace("×", "x").split("x"))
    return numbers[0] if len(numbers) == 1 else numbers


def run(arguments: argparse.Namespace) -> int:
    """Labels the inputs. The status is 1 if an input that was named could not be read."""
    output = arguments.output
    labeller = _labeller(arguments)
    if not arguments.force and output.exists() and list_files(output, (".pts",)):
        raise InputError(
            f"{output} holds labels already: choose another folder, or replace them with --force"
        )
    inputs = list(_files_read(arguments))
    review = Review(output / "review", inputs, labeller if arguments.stages else None)
    with replacing("label", review.files(), force=arguments.force):
        return _label(arguments, labeller, inputs, review)


def _label(
    arguments: argparse.Namespace,
    labeller: Callable[..., autolabel.Labels],
    inputs: list[Path],
    review: Review,
) -> int:
    output = arguments.output
    try:
        data, refusals = autolabel.label_set(
            arguments.inputs, labeller, frames=arguments.frames, jobs=arguments.jobs, progress=True
        )
    except NothingLabelledError as error:
        if not all(refusal.unreadable for refusal in error.refusals):
            review.write(None, error.refusals)
        raise
    with all_or_none():
        data.save(output, format="pts", protect=inputs, force=arguments.force)
        review.write(data, refusals)
    if arguments.json:
        refused = [{"name": refusal.name, "reason": refusal.reason} for refusal in refusals]
        print(json.dumps({"labelled": data.names, "refused": refused}))
    else:
        _print_result(data, refusals, output, review)
    named = set(map(Path, arguments.inputs))
    return 1 if any(one.unreadable and one.source in named for one in refusals) else 0


def _files_read(arguments: argparse.Namespace) -> Iterator[Path]:
    for name in filter(None, [*arguments.inputs, arguments.skin, arguments.skin_masks]):
        path = Path(name)
        yield from list_images(path, quiet=True) if path.is_dir() else [path]


def _print_result(data: Dataset, refusals: list[Refusal], output: Path, review: Review) -> None:
    print(f"labelled {len(data)} with {data.shapes.shape[1]} points each, in {output}")
    print(f"refused {len(refusals)}; look over the rest in {review.first_sheet}")
    unreadable_first = sorted(refusals, key=lambda one: not one.unreadable)
    for refusal in unreadable_first[:_REFUSALS_SHOWN]:
        print(f"  {refusal}", file=sys.stderr)
    if len(refusals) > _REFUSALS_SHOWN:
        print(f"  and more, in {review.refusal_table}", file=sys.stderr)


def _labeller(arguments: argparse.Namespace) -> Callable[..., autolabel.Labels]:
    function = _LABELLERS[arguments.kind]
    options = {name: value for name in _COUNTS if (value := getattr(arguments, name)) is not None}
    accepted = inspect.signature(function).parameters
    for name in options:
        if name not in accepted:
            raise InputError(f"--{name.replace('_', '-')} does not apply to {arguments.kind}")
    if arguments.no_ready_model:
        if "ready_model" not in accepted:
            raise InputError(f"--no-ready-model does not apply to {arguments.kind}")
        options["ready_model"] = False
    if arguments.skin:
        samples = list_images(arguments.skin)
        masks = None
        if arguments.skin_masks:
            found = {mask.stem: mask for mask in list_images(arguments.skin_masks)}
            if missing := [sample for sample in samples if sample.stem not in found]:
                raise InputError(f"{missing[0]} has no mask in {arguments.skin_masks}")
            masks = [found[sample.stem] for sample in samples]
        options["skin"] = autolabel.SkinModel.train(samples, masks)
    elif arguments.skin_masks:
        raise InputError("--skin-masks needs --skin, the folder of the pictures")
    return partial(function, **options)
