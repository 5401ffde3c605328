"""What the models of format version 2 make of some pictures: python -m tests.stored.record_2 FILE

`version_2.npz` holds what commit f980f47 gave. Every later release must give the same, so never
record it again. Between them the models hold every kind of part that the format has.
"""

import sys
from functools import partial
from itertools import product

import numpy as np
from matplotlib.cbook import get_sample_data

import pdmcore
from pdmcore.images import read_image
from tests.stored.record import CASES, STORED, results, scene, zoomed

FOLDER = STORED / "version_2"
ZOOMS = (0.5, 1, 2, 5)


def turned_hands():
    return [(*scene(rotation, zoom), rotation) for rotation, zoom in CASES]


def at_each_zoom(pictures):
    return [
        (zoomed(image, zoom), (points + 0.5) * zoom - 0.5, 0)
        for (image, points), zoom in product(pictures, ZOOMS)
    ]


def upright_hands():
    return at_each_zoom(scene(rotation, 1) for rotation in (0, 20))


def round_organ():
    image = np.dstack([read_image(FOLDER / "round.png")] * 3)
    return at_each_zoom([(image, np.loadtxt(FOLDER / "round.txt"))])


def portrait():
    image = read_image(get_sample_data("grace_hopper.jpg", asfileobj=False))
    return at_each_zoom([(image, np.loadtxt(FOLDER / "ready_face.txt"))])


def posed_hands(count):
    joints = np.loadtxt(STORED.parent / "ready" / "hands.txt").reshape(-1, 21, 2)
    pictures = np.hsplit(read_image(STORED.parent / "ready" / "hands.png"), len(joints))
    return at_each_zoom(zip(pictures[:count], joints, strict=False))


MODELS = {
    STORED / "cascade_2.pdm": turned_hands,
    STORED / "network_2.pdm": turned_hands,
    FOLDER / "asm.pdm": turned_hands,
    FOLDER / "aam.pdm": turned_hands,
    FOLDER / "aam_appearance.pdm": turned_hands,
    FOLDER / "draft.pdm": upright_hands,
    FOLDER / "whole_image.pdm": upright_hands,
    FOLDER / "round.pdm": round_organ,
    FOLDER / "ready_face.pdm": portrait,
    FOLDER / "ready_hand.pdm": partial(posed_hands, 4),
}


def record_of(path):
    """Everything recorded for one model, keyed by model, picture, way and field."""
    model = pdmcore.load(path)
    return {
        f"{path.stem}/{number}/{key}": value
        for number, picture in enumerate(MODELS[path]())
        for key, value in results(model, *picture).items()
    }


if __name__ == "__main__":
    whole = {key: value for path in MODELS for key, value in record_of(path).items()}
    np.savez_compressed(sys.argv[1], **whole)
