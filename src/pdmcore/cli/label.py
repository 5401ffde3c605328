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
from pdmcore.cli.shared.label_review import ReviewFolder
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
    "on_curve": "hand: points at each tip and valley (default: 3)",
    "between": "hand: points in each gap between a tip and a valley or the wrist (default: 5)",
    "chin": "face-contour: points on the chin (default: 12)",
    "brow": "face-contour: points on each eyebrow (default: 5)",
    "eye": "face-contour: points on each eye (default: 6); "
    "face-adaptive: the columns and rows of its grid (default: 3x3)",
    "mouth": "face-contour: points on the mouth (default: 10); "
    "face-adaptive: the columns and rows of its grid (default: 5x3)",
    "columns": "face-mesh: columns of the grid (default: 7)",
    "rows": "face-mesh: rows of the grid (default: 7)",
    "type": "face-adaptive: 2 doubles the points round the face and across the nose (default: 1)",
    "outer": "face-adaptive: points round the face (default: 16)",
    "cheeks": "face-adaptive: points across the nose (default: 5)",
}
_REFUSALS_SHOWN = 10  # in the terminal; the table has them all


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument(
        "kind",
        choices=_LABELLERS,
        help="hand: 79 points round an open hand; face-contour: 44 on the chin, eyes, eyebrows "
        "and mouth; face-mesh: a grid of 49; face-adaptive: 54 round the face and in grids "
        "on the eyes and mouth",
    )
    add_inputs(
        parser,
        "inputs",
        metavar="INPUT",
        help="photos, folders of photos, or videos. One object is labelled in each picture",
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        help="the folder for the .pts files and their images. Its subfolder review/ gets contact "
        "sheets of the labels, and the reason for each refusal",
    )
    parser.add_argument(
        "--frames",
        type=int,
        default=60,
        help="the most frames to keep of each video. Three times as many are labelled, and the "
        "most varied shapes are kept (default: 60)",
        metavar="N",
    )
    parser.add_argument(
        "--stages",
        action="store_true",
        help="draw every step of the labeller for every photo, refused ones too, into "
        "review/stages/",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument(
        "--no-ready-model",
        action="store_true",
        help="find a face's eyes with nothing trained. That is about ten times as slow, and suits "
        "only clear frontal photos",
    )
    add_jobs(parser, "how many photos to label at once")
    add_force(parser)
    skin = parser.add_argument_group("your own skin model")
    skin.add_argument(
        "--skin",
        type=Path,
        metavar="FOLDER",
        help="learn the colour of skin from these pictures, which show only skin unless they have "
        "masks (default: a built-in model)",
    )
    skin.add_argument(
        "--skin-masks",
        type=Path,
        metavar="FOLDER",
        help="a mask for each of those pictures, under the same name, white on the skin",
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
    review = ReviewFolder(output / "review", inputs, labeller if arguments.stages else None)
    with replacing("label", review.files(), force=arguments.force):
        return _label(arguments, labeller, inputs, review)


def _label(
    arguments: argparse.Namespace,
    labeller: Callable[..., autolabel.Labels],
    inputs: list[Path],
    review: ReviewFolder,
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


def _print_result(
    data: Dataset, refusals: list[Refusal], output: Path, review: ReviewFolder
) -> None:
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
