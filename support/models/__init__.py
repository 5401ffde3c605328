"""A stored model of rendered hands for each fitter, on which fitting and tracking are tested.

Training turns a difference in rounding into several percent of error, so no two processors train
the same model. With these files every machine tests the same one.

`python -m support.models NAME...` trains them again, with the default options. The tests'
limits are those of these files. The Cascade and the ASM are of format version 2; a new Cascade
would miss the limits on its middle levels of confidence, as docs/explanations/confidence.md says.
"""

from pathlib import Path

import pdmcore

FOLDER = Path(__file__).parent


def load(kind):
    return pdmcore.load(FOLDER / f"{kind}.pdm")


def training_hands(fold=0):
    return pdmcore.synthetic.hands(40, fold=fold)


def remake(kind):
    data = training_hands(fold=1 if kind == "network" else 0)
    pdmcore.train(data, method=kind).save(FOLDER / f"{kind}.pdm")
