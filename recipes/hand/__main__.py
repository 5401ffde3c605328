"""Remakes `ready:hand` as WORK/hand.pdm. Run it again to resume."""

import argparse
from pathlib import Path

from pdmcore._base.files import write_file
from recipes.hand.assembly import assemble
from recipes.hand.detector import train_detector
from recipes.hand.landmarks import landmark_layers
from recipes.hand.material import gather
from recipes.hand.tiles import TileMaker


def main() -> None:
    """Runs whichever stages the work folder lacks."""
    parser = argparse.ArgumentParser(prog="python -m recipes.hand", description=__doc__)
    parser.add_argument("sources", type=Path, help="the folder of downloaded sources")
    parser.add_argument("work", type=Path, help="the folder for checkpoints and the model")
    arguments = parser.parse_args()
    material = gather(arguments.sources, arguments.work)
    layers = landmark_layers(material.training, arguments.work)
    detector = train_detector(TileMaker(material.training, material.shape), arguments.work)
    write_file(arguments.work / "hand.pdm", assemble(material, layers, detector))


if __name__ == "__main__":
    main()
