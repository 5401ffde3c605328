"""Remakes `ready:hand` as WORK/hand.pdm. Run it again to resume."""

import argparse
from functools import partial
from pathlib import Path

from pdmcore._base.files import write_file
from pdmcore.training.examples.sources import Source
from recipes.checkpoints import kept
from recipes.hand.assembly import calibrated, draft
from recipes.hand.decoys import decoys
from recipes.hand.detector import final_detector, first_detector
from recipes.hand.landmarks import final_layers, first_layers
from recipes.hand.material import gather
from recipes.hand.tiles import TileMaker

_PAUSES = (16_000, 20_000, 25_000, 30_000)  # steps, at which the training stops to seek decoys
_SEARCHED = 3000  # pictures, in each pause


def remake(sources: Path, work: Path) -> None:
    """Runs whichever stages the work folder lacks."""
    material = gather(sources, work)
    pile = material.training
    detector = first_detector(TileMaker(pile, material.shape), work)
    found: list[Source] = []
    for pause in _PAUSES:
        model = draft(material, first_layers(pile, found, work, until=pause), detector)
        search = partial(decoys, model, pile.rendered.backgrounds, _SEARCHED, seed=pause)
        found += kept(work / f"decoys/{pause}.pickle", search)
    layers = final_layers(pile, found, work)
    detector = final_detector(TileMaker(pile, material.shape, found), work)
    write_file(work / "hand.pdm", calibrated(material, layers, detector))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m recipes.hand", description=__doc__)
    parser.add_argument("sources", type=Path, help="the folder of downloaded sources")
    parser.add_argument("work", type=Path, help="the folder for checkpoints and the model")
    remake(**vars(parser.parse_args()))
