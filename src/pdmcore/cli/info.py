"""`pdmcore info`: describe a model file."""

import argparse
import json
from pathlib import Path

import pdmcore
from pdmcore.cli.shared.options import add_force, add_model
from pdmcore.cli.shared.outputs import replacing
from pdmcore.reports.model_facts import fact_lines, model_facts

EXAMPLE = "pdmcore info hand.pdm -o hand.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add_model(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="HTML",
        help="write a page of the model's shape modes, and an AAM's texture and appearance modes",
    )
    parser.add_argument("--json", action="store_true", help="print the description as JSON")
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Prints what the model is and how it was trained."""
    model = pdmcore.load(arguments.model)
    facts = {"file_bytes": arguments.model.stat().st_size} | model_facts(model)
    if arguments.output:
        from pdmcore.reports.pages import write_model_page

        with replacing("info", [arguments.output], [arguments.model], force=arguments.force):
            write_model_page(arguments.output, model, title=arguments.model.name)
    if arguments.json:
        print(json.dumps(facts))
        return 0
    lines = list(fact_lines(facts))
    width = max(len(label) for label, _ in lines)
    print("\n".join(f"{label:<{width}}  {value}" for label, value in lines))
    return 0
