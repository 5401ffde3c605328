"""Makes stored models and their expected fits: python -m tests.stored.make DIR NAME...

Every later release must reproduce those in this folder, so never remake one. The four without a
number stand for format version 1, and those that end in _2 for version 2. `make_3.py` made
those for version 3.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np

import pdmcore
from support.scenes import box_of

NAMES = ["cascade", "asm", "aam", "aam_appearance"]
NAMES += [f"{kind}_{version}" for version in (2, 3) for kind in ("cascade", "network")]

SIZE = (144, 120)
POINTS = [0, 3, 6, 11, 17, 22, 27, 32, 37, 42, 47, 51, 55]

SMALL_AAM = {"n_modes": 6, "texture_pixels": 150, "texture_variance": 0.7}
RECIPES = {
    "cascade": partial(pdmcore.Cascade.train, quality="fast", n_modes=6),
    "asm": partial(pdmcore.ASM.train, descriptor="both", levels=3, profile_length=2, n_modes=6),
    "aam": partial(pdmcore.AAM.train, **SMALL_AAM),
    "aam_appearance": partial(
        pdmcore.AAM.train, search="appearance", texture="colour", refine=2, **SMALL_AAM
    ),
    "network": partial(pdmcore.Network.train, quality="fast", n_modes=6),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    hands = pdmcore.synthetic.hands(60, size=SIZE)
    data = pdmcore.Dataset(
        map(hands.image, range(60)), hands.shapes[:, POINTS], contours=[pdmcore.Contour(range(13))]
    )
    # The picture is synthetic.hand(1, size=SIZE), as version 1's release rendered it.
    here = Path(__file__).parent
    for name in sys.argv[2:]:
        model = RECIPES[name.removesuffix("_2")](data)
        model.save(folder / f"{name}.pdm")
        fit = model.fit(here / "hand.ppm", box_of(np.loadtxt(here / "hand.txt")))
        np.savetxt(folder / f"{name}.txt", fit.points, "%.3f")
