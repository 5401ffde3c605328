"""What the recipes' command lines share."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pdmcore
from recipes.sources import Source, credits_for
from recipes.workspace import Workspace


def parser_for(kind: str, examples: int, usual: pdmcore.Architecture) -> argparse.ArgumentParser:
    """The arguments of `python -m recipes.KIND`."""
    parser = argparse.ArgumentParser(
        f"python -m recipes.{kind}",
        description=f"Remakes ready:{kind}. Run the same command again to resume.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    add("sources", type=Path, help="the folder of the sources that recipes/sources.py lists")
    add("work", type=Path, help="the folder for the material, the checkpoints and the model")
    add("--name", default=kind, help="of the model and its checkpoints; runs share the material")
    add("--share", type=_share, default=1, help="of the usual material, for a trial")
    add("--material-only", action="store_true", help="stop before the training")
    add("--examples", type=int, default=examples, help="as `train` takes it")
    add("--widths", type=int, nargs="+", default=usual.widths, help="of pdmcore.Architecture")
    add("--blocks", type=int, nargs="+", default=usual.blocks, help="likewise")
    add("--side", type=int, default=usual.side, help="likewise")
    add("--start", help=f"a Network of that size or less to begin from, such as ready:{kind}")
    add("--seed", type=int, default=0, help="as `train` takes it; it gives new renders too")
    add("--threads", type=int, help="as `train` takes it")
    return parser


def workspace_of(arguments: argparse.Namespace) -> Workspace:
    """Each share has a folder of its own, so a trial's lots never stand in for whole ones."""
    folder = arguments.work / f"material-{arguments.share:g}"
    return Workspace(sources=arguments.sources, folder=folder, share=arguments.share)


def training_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Those that the command line sets for either recipe."""
    return {
        "architecture": pdmcore.Architecture(
            widths=arguments.widths, blocks=arguments.blocks, side=arguments.side
        ),
        "start": pdmcore.load(arguments.start) if arguments.start else None,
        "examples": arguments.examples,
        "checkpoint": arguments.work / f"{arguments.name}.checkpoint",
        "seed": arguments.seed,
        "threads": arguments.threads,
        "progress": True,
    }


def save(model: pdmcore.Model, used: Iterable[Source], arguments: argparse.Namespace) -> None:
    """Writes the model with its credits, and with nothing that identifies its pictures."""
    path = arguments.work / f"{arguments.name}.pdm"
    model.published(credits_for(used)).save(path)
    print(f"Wrote {path}")


def _share(text: str) -> float:
    if not 0 < float(text) <= 1:
        raise argparse.ArgumentTypeError(f"must be above 0 and at most 1, not {text}")
    return float(text)
