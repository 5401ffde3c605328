"""`pdmcore bench`: how fast models fit, find and track here, with their errors beside the times."""

import argparse
import json
from pathlib import Path

import pdmcore
from pdmcore import timing
from pdmcore._base.files import all_or_none, whole_file, write_file
from pdmcore.cli.shared.bench_figures import as_json, as_table, draw
from pdmcore.cli.shared.bench_material import Material, read_material, rendered_material
from pdmcore.cli.shared.bench_measuring import Contender, measure
from pdmcore.cli.shared.options import add_force, add_model
from pdmcore.cli.shared.outputs import replacing
from pdmcore.cli.shared.search_options import add_search
from pdmcore.errors import InputError
from pdmcore.model.model import Model

EXAMPLE = """pdmcore bench
  pdmcore bench ready:face clip.mp4 --isa all
  pdmcore bench hand.pdm other.pdm labelled-photos/ --plot speed.png"""

_TRAINING_HANDS = 40  # rendered for the default model, as in the demo
_PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(
        parser,
        "paths",
        nargs="*",
        metavar="MODEL ... INPUT",
        role=", or several to compare. The last word is the input: a video, a labelled set, a "
        "folder of images or one image. Its first 200 pictures are timed, or as many as fit in "
        "1 GB (default: a model and a clip of rendered hands)",
    )
    add(
        "--isa",
        action="append",
        choices=[*timing.instruction_sets(), "all"],
        help="the instruction set to run on; repeat the option to compare several (default: the "
        "best that this processor has)",
    )
    add(
        "--as-video",
        action="store_true",
        help="treat the images as consecutive frames, and time tracking too",
    )
    add(
        "--plot",
        type=Path,
        help="draw the error against the time, as .png, .svg or .pdf. Without labels, it draws "
        "the share of pictures in which the object was lost",
        metavar="FILE",
    )
    add(
        "-o",
        "--output",
        type=Path,
        help="also write the results to this file, as JSON",
        metavar="FILE",
    )
    add(
        "--json",
        action="store_true",
        help="print a line of JSON for each model and instruction set. The fit's results are at "
        "the top level, and the others under find and track",
    )
    add_search(parser, with_box=False)
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Times each model on each instruction set, taking turns over the same pictures."""
    if arguments.plot and arguments.plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f"--plot takes a .png, .svg or .pdf file, not {arguments.plot}")
    models, material = _read(arguments)
    names = arguments.isa or [timing.instruction_set()]
    instruction_sets = timing.instruction_sets()[::-1] if "all" in names else dict.fromkeys(names)
    contenders = [Contender(*model, isa) for model in models for isa in instruction_sets]
    search = {
        name: getattr(arguments, name)
        for name in ("max_objects", "rotate", "min_size", "min_confidence")
    }
    outputs, inputs = [arguments.output, arguments.plot], [*arguments.paths, *material.files]
    with replacing("bench", outputs, inputs, force=arguments.force), all_or_none():
        results = measure(contenders, material, search)
        lines = "\n".join(json.dumps(as_json(result, material)) for result in results)
        print(lines if arguments.json else as_table(results, material))
        if arguments.output:
            write_file(arguments.output, f"{lines}\n".encode())
        if arguments.plot:
            with whole_file(arguments.plot) as file:
                draw(results, material).savefig(file)
    return 0


def _read(arguments: argparse.Namespace) -> tuple[list[tuple[str, Model]], Material]:
    """The models with their names, and the pictures to time them on."""
    if not arguments.paths:
        model = pdmcore.Cascade.train(pdmcore.synthetic.hands(_TRAINING_HANDS), progress=True)
        return [("rendered hands", model)], rendered_material()
    *files, source = arguments.paths
    if not files:
        raise InputError("give a video or images to time the model on: pdmcore bench MODEL INPUT")
    names = [file.name for file in files]
    if len(set(names)) < len(names):
        names = list(map(str, files))
    models = list(zip(names, map(pdmcore.load, files), strict=True))
    return models, read_material(source, as_video=arguments.as_video)
