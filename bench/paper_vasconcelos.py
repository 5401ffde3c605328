"""Vasconcelos and Tavares's experiments, repeated with pdmcore's labels and fitters.

`python -m bench.paper_vasconcelos [shape] [hands] [validation] [faces]` prints the tables of
docs/papers.md. The paper's figures are the means of its Tables 2 to 5 over the fits
that succeeded, with the number that failed. To save time, the 127-point hands and the face AAMs
are trained at one setting for each variance, unless `--full` is given.
"""

import json
import sys
from functools import cache, partial
from itertools import product

import numpy as np

import pdmcore
from pdmcore import autolabel
from pdmcore.images import list_images
from support.autolabel_errors import table
from support.trials import DATA

VARIANCES = (0.95, 0.99)
PROFILES = (3, 7, 16)
TEXTURES = (5000, 10000, 50000)
FULL = "--full" in sys.argv
SOME_PROFILES, SOME_TEXTURES = (PROFILES, TEXTURES) if FULL else ((3,), (10000,))
FAILS_ABOVE = 15  # pixels, at the paper's image sizes

PAPER_MODES = (70.73, 78.95, 86.50, 90.50, 93.99)
# In the order of product(VARIANCES, PROFILES or TEXTURES).
PAPER_HAND_ASM = ((6.45, 1), (5.21, 1), (7.55, 3), (6.74, 1), (7.56, 3), (None, 5))
PAPER_HAND_AAM = ((4.54, 1), (4.47, 0), (4.01, 0), (3.22, 0), (2.95, 0), (2.80, 0))
PAPER_FACE_ASM = ((8.99, 0), (7.69, 0), (9.45, 0), (10.35, 0), (10.18, 0), (10.17, 0))
PAPER_FACE_AAM = {
    44: ((5.33, 1), (5.40, 0), (4.86, 0), (5.17, 0), (5.03, 1), (5.11, 0)),
    49: ((3.63, 1), (2.59, 0), (2.59, 0), (2.15, 0), (2.17, 0), (2.39, 0)),
    54: ((2.52, 0), (2.32, 0), (2.38, 0), (2.17, 3), (2.94, 1), (2.68, 0)),
    75: ((2.47, 0), (2.53, 0), (2.28, 0), (2.73, 2), (2.84, 0), (2.64, 0)),
}
FACE_LABELLERS = {
    44: autolabel.face_contour,
    49: autolabel.face_mesh,
    54: autolabel.face_adaptive_mesh,
    75: partial(autolabel.face_adaptive_mesh, type=2),
}


@cache
def labelled_hands(**counts):
    """The hands that can be labelled automatically."""
    return autolabel.label_set(list_images(DATA / "hands"), **counts).data


def split(data, train, test):
    """A seeded random choice of training and test samples."""
    order = np.random.default_rng(0).permutation(len(data))
    return data.subset(order[:train]), data.subset(order[train : train + test])


def labelled_faces():
    """The same 26 frames of the talking face, labelled in each of the four ways."""
    video = DATA / "talking_face" / "franck.mp4"
    frames = autolabel.label_set(video, autolabel.face_contour, frames=26).data
    images = [frames.image(index) for index in range(len(frames))]
    others = {n: labeller for n, labeller in FACE_LABELLERS.items() if n != 44}
    return {44: frames} | {n: autolabel.label_set(images, one).data for n, one in others.items()}


def cell(error, failed, fits):
    """A mean error, and how many fits failed if any did."""
    return ("none" if error is None else f"{error:.2f}") + (
        f" ({failed} of {fits} failed)" * (failed > 0)
    )


def trial(method, sets, scale=1, **options):
    """Trains, and fits each test image from three starts. `scale` multiplies the errors."""
    model = method.train(sets[0], detector=False, **options)
    errors = scale * pdmcore.evaluate(model, sets[1]).errors
    good = errors[errors <= FAILS_ABOVE]
    return cell(good.mean() if len(good) else None, len(errors) - len(good), len(errors))


def asm_trials(sets, scale=1, lengths=PROFILES):
    """The paper's six ASMs, on profiles as its are. Those not among `lengths` are left blank."""
    run = partial(trial, pdmcore.ASM, sets, scale, descriptor="profile")
    return [
        run(variance=v, profile_length=length) if length in lengths else ""
        for v, length in product(VARIANCES, PROFILES)
    ]


def aam_trials(sets, scale=1, sizes=TEXTURES):
    """The paper's six AAMs, searching over the combined parameters as its do."""
    run = partial(trial, pdmcore.AAM, sets, scale, search="appearance")
    return [
        run(variance=v, texture_variance=v, appearance_variance=v, texture_pixels=pixels)
        if pixels in sizes
        else ""
        for v, pixels in product(VARIANCES, TEXTURES)
    ]


def comparison(setting, values, columns):
    """Prints one row for each variance and value."""
    rows = zip(product(VARIANCES, values), *columns.values(), strict=True)
    table(
        ["variance", setting, *columns], [[f"{v:.0%}", f"{x:,}", *rest] for (v, x), *rest in rows]
    )


def shape():
    variances = pdmcore.ShapeModel.train(split(labelled_hands(), 25, 5)[0], variance=1).variances
    shares = 100 * np.cumsum(variances) / variances.sum()
    needed = [int(np.searchsorted(shares, share)) + 1 for share in (95, 99)]
    rows = [["paper", *(f"{x:.1f}%" for x in PAPER_MODES), 6, 11]]
    rows.append(["pdmcore", *(f"{x:.1f}%" for x in shares[:5]), *needed])
    table(["modes", 1, 2, 3, 4, 5, "for 95%", "for 99%"], rows)


def hands():
    few, many = split(labelled_hands(), 25, 5), split(labelled_hands(on_curve=5, between=8), 25, 5)
    paper = [cell(*one, 5) for one in PAPER_HAND_ASM]
    columns = {
        "paper": paper,
        "79 points": asm_trials(few),
        "127 points": asm_trials(many, 1, SOME_PROFILES),
    }
    comparison("ASM, samples a side", PROFILES, columns)
    paper = [cell(*one, 5) for one in PAPER_HAND_AAM]
    columns = {
        "paper": paper,
        "79 points": aam_trials(few),
        "127 points": aam_trials(many, 1, SOME_TEXTURES),
    }
    comparison("AAM, texture pixels", TEXTURES, columns)


def validation():
    data = labelled_hands()
    folds = json.loads((DATA / "hands" / "trials.json").read_text())["folds"]
    given = {name: boxes for fold in folds for name, boxes in fold["test"].items()}
    boxes = [given[name] for name in data.image_names]
    rows = []
    for method in (pdmcore.ASM, pdmcore.AAM, pdmcore.Cascade):
        errors = pdmcore.cross_validate(method, data, folds=6, boxes=boxes, detector=False).errors
        figures = (f"{x:.2f}" for x in (errors.mean(), np.median(errors), errors.max()))
        rows.append([method.__name__, len(errors), *figures])
    table(["fitter", "fits", "mean", "median", "worst"], rows)


def faces():
    sets = {count: split(data, 22, 4) for count, data in labelled_faces().items()}
    paper = [cell(*one, 4) for one in PAPER_FACE_ASM]
    comparison(
        "ASM, samples a side", PROFILES, {"paper": paper, "44 points": asm_trials(sets[44], 2)}
    )
    columns = {}
    for count, pair in sets.items():
        columns[f"paper, {count}"] = [cell(*one, 4) for one in PAPER_FACE_AAM[count]]
        columns[f"{count} points"] = aam_trials(pair, 2, SOME_TEXTURES)
    comparison("AAM, texture pixels", TEXTURES, columns)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (shape, hands, validation, faces)}
    for name in [word for word in sys.argv[1:] if word != "--full"] or parts:
        parts[name]()
