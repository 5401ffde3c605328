"""Few pictures of a round object: each fitter and dlib, trained on nine rendered scans.

`python -m bench.rings [--draws N]` prints the table of docs/fitters.md. Each draw is another nine
scans to train on. All are tested on the same 40 others, and errors are in pixels.
"""

import argparse
import warnings
from collections import defaultdict

import numpy as np

import pdmcore
from bench.peers.dlib_peer import Dlib
from bench.systems import Pdmcore, print_table
from pdmcore.evaluation import start_boxes
from support.rings import rings
from support.scenes import box_of, mean_distance, moved
from support.trials import CACHE

TRAINING_SCANS = 9
TEST_SCANS = 40
TEST_SEED = 1000
TURN = 15  # degrees


def trained(system, draw):
    path = CACHE / f"{system.key}-rings-{draw}{system.suffix}"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        system.train(rings(TRAINING_SCANS, seed=draw), path)
    system.load(path)
    return system


def fits(system, image, labels, number):
    """Each case's name, a fit's points, and the truth. dlib can only start from a box."""

    def from_box(picture, box):
        return system.points(system.call(*system.arguments(picture, box)))

    for box in start_boxes(labels, starts=3, seed=number):
        yield "from boxes", from_box(image, box), labels
    turned_image, turned = moved(image, labels, degrees=TURN * (-1) ** number)
    yield "scan turned", from_box(turned_image, box_of(turned)), turned
    if isinstance(system, Pdmcore):
        model = system.model
        yield "start turned", model.fit(image, start=turned).points, labels
        yield "both turned", model.fit(turned_image, start=turned).points, turned
        yield "no box", model.find(image, min_confidence=0)[0].points, labels


def main(draws):
    test = rings(TEST_SCANS, seed=TEST_SEED)
    fitters = (pdmcore.Cascade, pdmcore.ASM, pdmcore.AAM)
    columns = ["from boxes", "no box", "scan turned", "start turned", "both turned"]
    rows = []
    for system in (*map(Pdmcore, fitters), Dlib("small"), Dlib("default")):
        errors = defaultdict(list)
        for draw in range(draws):
            trained(system, draw)
            for number, labels in enumerate(test.shapes):
                for case, points, truth in fits(system, test.image(number), labels, number):
                    errors[case].append(mean_distance(points, truth))
        means = {case: f"{np.mean(values):.2f}" for case, values in errors.items()}
        rows.append([system.name, *(means.get(case, "") for case in columns)])
    print_table(["system", *columns], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare fitters on nine scans of a round organ.")
    parser.add_argument("--draws", type=int, default=1)
    warnings.filterwarnings("ignore", "there are more than")  # only the best find is wanted
    main(parser.parse_args().draws)
