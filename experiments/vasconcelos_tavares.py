"""Vasconcelos and Tavares

The paper's figures are the means of its Tables 2 to 5 over the fits that succeeded. (2/45) means
that 2 of 45 fits failed.
[The papers' page](../explanations/papers.md#vasconcelos-and-tavares) has the protocol.
"""

from contextlib import suppress
from functools import cache, partial
from itertools import product
from unittest.mock import patch

import numpy as np

import pdmcore
from experiments.paper_searches import Search, draws
from experiments.tables import Table
from pdmcore import autolabel
from pdmcore.images import list_images
from pdmcore.training.steps import appearance_steps
from pdmcore.video import read_frames
from support.scenes import mean_distance
from support.trials import DATA

VARIANCES = (0.95, 0.99)
PROFILES = (3, 7, 16)
TEXTURES = (5000, 10000, 50000)
FAILS_ABOVE = 15  # pixels, at the paper's image sizes
HAND_SPLIT = (25, 5)  # images to train on, and to test
TOUCHING_FINGERS = {5, 24, 25, 44, 45, 64, 65, 66, 67, 69}  # file numbers; the paper has none such
FACE_SPLIT = (22, 4)
FACE_SCALE = 2  # the paper's frames are this many times as large as ours
VIDEO = DATA / "talking_face" / "franck.mp4"
VIDEO_FRAMES = 4800
NOISE_TRIPLES = 12
SPARE_FRAMES = 6  # in place of those that a labeller refuses

PAPER_MODES = {0.95: 6, 0.99: 11}  # of the hand's shape
PAPER_SHARES = (70.73, 78.95, 86.50, 90.50, 93.99)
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
    44: partial(autolabel.face_contour, ready_model=False),
    49: partial(autolabel.face_mesh, ready_model=False),
    54: partial(autolabel.face_adaptive_mesh, ready_model=False),
    75: partial(autolabel.face_adaptive_mesh, type=2, ready_model=False),
}


@cache
def labelled_hands(**counts):
    """Draws of the 30 hands whose fingers are apart, labelled automatically."""
    apart = [path for path in list_images(DATA / "hands") if int(path.stem) not in TOUCHING_FINGERS]
    return draws(autolabel.label_set(apart, **counts).data, *HAND_SPLIT)


def frames_at(indices):
    with read_frames(VIDEO) as frames:
        images = {frame.index: frame.image for frame in frames if frame.index in indices}
    return [images[index] for index in indices]


@cache
def labelled_faces(varied=False):
    """Draws of the same frames in each of the four labellings: random ones, or the most varied."""
    count = sum(FACE_SPLIT)
    if varied:
        data = autolabel.label_set(VIDEO, FACE_LABELLERS[44], frames=count).data
        images = [data.image(index) for index in range(len(data))]
    else:
        order = np.random.default_rng(0).permutation(VIDEO_FRAMES)
        images = frames_at(order[: count + SPARE_FRAMES].tolist())
    labelled = []
    for image in images:
        with suppress(pdmcore.LabelError):
            labelled.append((image, {n: label(image) for n, label in FACE_LABELLERS.items()}))
    kept, labels = zip(*labelled[:count], strict=True)
    sets = {
        n: pdmcore.Dataset(kept, [one[n].points for one in labels], contours=labels[0][n].contours)
        for n in FACE_LABELLERS
    }
    return {n: draws(data, *FACE_SPLIT) for n, data in sets.items()}


def cell(error, failed, fits):
    """A mean error, and how many fits failed if any did."""
    mean = "none" if error is None else f"{error:.2f}"
    return f"{mean} ({failed}/{fits})" if failed else mean


def summary(errors):
    good = errors[errors <= FAILS_ABOVE]
    return cell(good.mean() if len(good) else None, errors.size - len(good), errors.size)


def paper_asm(sets, variance, length):
    return Search("asm", sets, descriptor="profile", variance=variance, profile_length=length)


def paper_aam(sets, variance, pixels, *, n_modes=None, **options):
    """`variance` is that of the texture and the appearance, and of the shape if no count is."""
    return Search(
        "aam",
        sets,
        search="appearance",
        texture_variance=variance,
        appearance_variance=variance,
        texture_pixels=pixels,
        **({"n_modes": n_modes} if n_modes else {"variance": variance}),
        **options,
    )


def column(search, sets, values, scale=1):
    """The cells of `search(sets, variance, value)`."""
    settings = product(VARIANCES, values)
    return [summary(scale * search(sets, *setting).from_boxes()) for setting in settings]


def comparison(caption, setting, values, columns):
    """One row for each variance and value."""
    rows = zip(product(VARIANCES, values), *columns.values(), strict=True)
    return Table(
        caption,
        ["variance", setting, *columns],
        [[f"{v:.0%}", f"{x:,}", *rest] for (v, x), *rest in rows],
    )


def shape():
    variances = pdmcore.ShapeModel.train(labelled_hands()[0][0], variance=1).variances
    shares = 100 * np.cumsum(variances) / variances.sum()
    needed = [int(np.searchsorted(shares, share)) + 1 for share in (95, 99)]
    rows = [["paper", *(f"{x:.1f}%" for x in PAPER_SHARES), *PAPER_MODES.values()]]
    rows.append(["pdmcore", *(f"{x:.1f}%" for x in shares[:5]), *needed])
    yield Table(
        "Table 1, the hands' cumulative variance:",
        ["modes", 1, 2, 3, 4, 5, "for 95%", "for 99%"],
        rows,
    )


def hands():
    sets = {"79 points": labelled_hands(), "127 points": labelled_hands(on_curve=5, between=8)}
    columns = {"paper": [cell(*one, HAND_SPLIT[1]) for one in PAPER_HAND_ASM]}
    columns |= {name: column(paper_asm, own, PROFILES) for name, own in sets.items()}
    yield comparison("Table 2, the ASM on hands:", "ASM, samples a side", PROFILES, columns)

    def with_the_papers_modes(sets, variance, pixels):
        return paper_aam(sets, variance, pixels, n_modes=PAPER_MODES[variance])

    columns = {"paper": [cell(*one, HAND_SPLIT[1]) for one in PAPER_HAND_AAM]}
    columns |= {name: column(paper_aam, own, TEXTURES) for name, own in sets.items()}
    columns["79, the paper's modes"] = column(with_the_papers_modes, labelled_hands(), TEXTURES)
    yield comparison("Table 3, the AAM on hands:", "AAM, texture pixels", TEXTURES, columns)


def hand_causes():
    sets = labelled_hands()
    aam = partial(paper_aam, sets, 0.99, 10000)
    with patch.object(appearance_steps, "_FREE_SHAPE", 0):
        searches = {"as printed": aam(), "with 11 modes": aam(n_modes=11)}
    searches |= {
        "and shape freed from texture": aam(n_modes=11),
        "and `refine=3`": aam(n_modes=11, refine=3),
        "default modes, `refine=3`": Search("aam", sets, search="appearance", refine=3),
        **{f"default {kind}": Search(kind, sets) for kind in ("aam", "asm", "cascade")},
    }
    rows = [
        [name, f"{one.floor():.2f}", summary(one.from_labels()), summary(one.from_boxes())]
        for name, one in searches.items()
    ]
    caption = "Hands, at 99% and 10,000 pixels. The floor is the shape model's nearest instance."
    yield Table(caption, ["search", "floor", "from the labels", "from boxes"], rows)


def faces():
    sets = labelled_faces()
    columns = {"paper": [cell(*one, FACE_SPLIT[1]) for one in PAPER_FACE_ASM]}
    columns["44 points"] = column(paper_asm, sets[44], PROFILES, FACE_SCALE)
    yield comparison("Table 4, the ASM on faces:", "ASM, samples a side", PROFILES, columns)
    columns = {}
    for count, own in sets.items():
        columns[f"paper, {count}"] = [cell(*one, FACE_SPLIT[1]) for one in PAPER_FACE_AAM[count]]
        columns[f"{count} points"] = column(paper_aam, own, TEXTURES, FACE_SCALE)
    yield comparison("Table 5, the AAM on faces:", "AAM, texture pixels", TEXTURES, columns)


def label_noise(triples, labeller):
    """A label's own error, from the second differences of three frames in a row."""
    distances = []
    for triple in triples:
        with suppress(pdmcore.LabelError):
            before, own, after = (labeller(image).points for image in triple)
            distances.append(mean_distance(before + after, 2 * own))
    return np.mean(distances) / np.sqrt(6)  # 1² + 2² + 1² times the variance of one


def face_causes():
    firsts = range(0, VIDEO_FRAMES, VIDEO_FRAMES // NOISE_TRIPLES)
    images = frames_at([first + step for first in firsts for step in range(3)])
    triples = [images[at : at + 3] for at in range(0, len(images), 3)]
    rows = []
    for count, sets in labelled_faces().items():
        aam = paper_aam(sets, 0.99, 10000)
        figures = [label_noise(triples, FACE_LABELLERS[count]), aam.floor()]
        varied = paper_aam(labelled_faces(varied=True)[count], 0.99, 10000)
        errors = [aam.from_labels(), aam.from_boxes(), varied.from_boxes()]
        cells = [f"{FACE_SCALE * figure:.2f}" for figure in figures]
        rows.append([count, *cells, *(summary(FACE_SCALE * each) for each in errors)])
    header = ["points", "label noise", "floor", "from the labels", "from boxes", "varied frames"]
    yield Table("The AAM on faces, at 99% and 10,000 pixels:", header, rows)


def run(options):
    parts = {part.__name__: part for part in (shape, hands, hand_causes, faces, face_causes)}
    for name in options.sets or parts:
        yield from parts[name]()
