"""Makes the stored models, their picture and their expected fits: python -m tests.stored.make DIR

Those in this folder stand for format version 1, and every later release must reproduce them. So
never remake them; a new format version adds models of its own.
"""

import sys
from pathlib import Path

import numpy as np

import pdmcore
from pdmcore.images import write_image
from tests.scenes import box_of

SIZE = (144, 120)
POINTS = [0, 3, 6, 11, 17, 22, 27, 32, 37, 42, 47, 51, 55]

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    hands, scene = pdmcore.synthetic.hands(60, size=SIZE), pdmcore.synthetic.hand(1, size=SIZE)
    data = pdmcore.Dataset(
        map(hands.image, range(60)), hands.shapes[:, POINTS], contours=[pdmcore.Contour(range(13))]
    )
    write_image(folder / "hand.ppm", scene.image)
    np.savetxt(folder / "hand.txt", scene.points[POINTS], "%.3f")
    small = {"n_modes": 6, "texture_pixels": 150, "texture_variance": 0.7}
    models = {
        "cascade": pdmcore.Cascade.train(data, quality="fast", n_modes=6),
        "asm": pdmcore.ASM.train(data, descriptor="both", levels=3, profile_length=2, n_modes=6),
        "aam": pdmcore.AAM.train(data, **small),
        "aam_appearance": pdmcore.AAM.train(
            data, search="appearance", texture="colour", refine=2, **small
        ),
    }
    for name, model in models.items():
        model.save(folder / f"{name}.pdm")
        fit = model.fit(scene.image, box_of(np.loadtxt(folder / "hand.txt")))
        np.savetxt(folder / f"{name}.txt", fit.points, "%.3f")
