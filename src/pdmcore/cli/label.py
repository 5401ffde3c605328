"""`pdmcore label`: from photos or videos to a labelled set."""

import argparse
import csv
import inspect
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pdmcore import autolabel
from pdmcore.autolabel.review import draw_samples
from pdmcore.autolabel.sets import NothingLabelledError, Refusal
from pdmcore.cli.options import add_jobs
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError, LabelError
from pdmcore.files import whole_file
from pdmcore.images import list_files, list_images, write_image
from pdmcore.io.spreadsheet import as_text
from pdmcore.progress import progress_bar
from pdmcore.video import read_frames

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
_SHEET = 64  # samples on a contact sheet
_LISTED = 10  # refusals shown in the terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument("kind", choices=_LABELLERS)
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="folders, photos or videos")
    parser.add_argument("-o", "--output", required=True, type=Path, help="a new folder for the set")
    parser.add_argument("--frames", type=int, default=60, help="the most to keep of a video (60)")
    parser.add_argument("--stages", action="store_true", help="draw each step for every photo")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_jobs(parser)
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
    output, review = arguments.output, arguments.output / "review"
    labeller = _labeller(arguments)
    if output.exists() and list_files(output, (".pts",)):
        raise InputError(f"{output} holds labels already: delete them, or choose another folder")
    try:
        data, refusals = autolabel.label_set(
            arguments.inputs, labeller, frames=arguments.frames, jobs=arguments.jobs, progress=True
        )
    except NothingLabelledError as error:
        if not all(refusal.unreadable for refusal in error.refusals):
            _explain(review, None, error.refusals, labeller if arguments.stages else None)
        raise
    data.save(output, format="pts")
    for page, start in enumerate(range(0, len(data), _SHEET), 1):
        name = "contact_sheet.jpg" if page == 1 else f"contact_sheet_{page}.jpg"
        write_image(review / name, draw_samples(data.subset(slice(start, start + _SHEET))))
    _explain(review, data, refusals, labeller if arguments.stages else None)

    if arguments.json:
        refused = [{"name": refusal.name, "reason": refusal.reason} for refusal in refusals]
        print(json.dumps({"labelled": data.names, "refused": refused}))
    else:
        print(f"labelled {len(data)} with {data.shapes.shape[1]} points each, in {output}")
        print(f"refused {len(refusals)}; look over the rest in {review / 'contact_sheet.jpg'}")
        for refusal in sorted(refusals, key=lambda one: not one.unreadable)[:_LISTED]:
            print(f"  {refusal}", file=sys.stderr)
        if len(refusals) > _LISTED:
            print(f"  and more, in {review / 'refused.csv'}", file=sys.stderr)
    named = set(map(Path, arguments.inputs))
    return int(any(refusal.unreadable and refusal.source in named for refusal in refusals))


def _labeller(arguments: argparse.Namespace) -> Callable[..., autolabel.Labels]:
    function = _LABELLERS[arguments.kind]
    options = {name: value for name in _COUNTS if (value := getattr(arguments, name)) is not None}
    for name in options.keys() - inspect.signature(function).parameters.keys():
        raise InputError(f"--{name.replace('_', '-')} does not apply to {arguments.kind}")
    if arguments.skin:
        samples, masks = list_images(arguments.skin), None
        if arguments.skin_masks:
            found = {mask.stem: mask for mask in list_images(arguments.skin_masks)}
            if missing := [sample for sample in samples if sample.stem not in found]:
                raise InputError(f"{missing[0]} has no mask in {arguments.skin_masks}")
            masks = [found[sample.stem] for sample in samples]
        options["skin"] = autolabel.SkinModel.train(samples, masks)
    elif arguments.skin_masks:
        raise InputError("--skin-masks needs --skin, the folder of the pictures")
    return partial(function, **options)


def _explain(
    review: Path,
    data: Dataset | None,
    refusals: list[Refusal],
    labeller: Callable[..., autolabel.Labels] | None,
) -> None:
    """Writes the list of refusals and, given the `labeller`, a picture of its steps on each."""
    with (
        whole_file(review / "refused.csv") as draft,
        draft.open("w", newline="", encoding="utf-8-sig", errors="replace") as file,
    ):
        rows = [(one.name, one.reason, str(one.source)) for one in refusals]
        csv.writer(file).writerows(map(as_text, row) for row in [("name", "reason", "file"), *rows])
    if labeller is None:
        return
    taken = set()
    for index, (name, image) in enumerate(progress_bar(_pictures(data, refusals), "drawing")):
        stages: list[autolabel.Stage] = []
        with suppress(LabelError):
            labeller(image, stages=stages)
        if stages:
            stem = f"{name}_{index}" if name in taken else name
            taken.add(name)
            write_image(review / "stages" / f"{stem}.jpg", autolabel.draw_stages(stages))


def _pictures(data: Dataset | None, refusals: list[Refusal]) -> Iterator[tuple[str, Any]]:
    if data:
        yield from ((name, data.image(index)) for index, name in enumerate(data.names))
    videos: dict[Path, dict[int, str]] = {}
    for one in refusals:
        if one.source and one.frame is not None:
            videos.setdefault(one.source, {})[one.frame] = one.name
        elif one.source and not one.unreadable:
            yield f"refused_{one.source.stem}", one.source
    for video, names in videos.items():
        with read_frames(video) as source:
            for _, frame in zip(range(max(names) + 1), source, strict=False):
                if frame.index in names:
                    yield f"refused_{names[frame.index]}", frame.image
