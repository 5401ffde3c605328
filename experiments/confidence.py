"""Confidence, uncertainty and visibility

The default Cascade is fitted to unseen pictures: from a fair box, from one far off, and twice with
a part covered. Confidences are put into five levels. AUC is how well a figure tells two kinds
apart.
"""

import math

import numpy as np
from matplotlib.figure import Figure

from experiments.finding import ALL_SETS, pictures
from experiments.tables import Table
from support import clips
from support.calibration import Outcomes, auc, displaced, provoked_fits, reliability
from support.scenes import box_of, covered, moved, noisy
from support.systems import model_of
from support.trials import Trials

CLIP = "hand_palm"
LEAST_PICTURES = 250  # a smaller set is gone through several times, with other starts and covers
LEAST_FITS = 30  # in a level of confidence, for its share of right fits to mean anything


def objects(trials):
    """Each test image with its labels, its start boxes and the model of its fold."""
    for fold in trials.folds:
        model = model_of(fold.train)
        for index, labels in enumerate(fold.test.shapes):
            yield fold.test.image(index), labels, fold.boxes[index], model


def poor_starts(trials):
    rng, errors = np.random.default_rng(0), []
    for image, labels, boxes, model in objects(trials):
        for box in boxes:
            off = displaced(labels, rng.choice([-0.15, 0.15], 2), 1.25 ** rng.uniform(-1, 1))
            turned, turned_labels = moved(image, labels, degrees=rng.choice([-25, 25]))
            cases = [
                (image, box, labels),
                (image, off, labels),
                (
                    turned,
                    displaced(turned_labels, rng.uniform(-0.08, 0.08, 2), rng.uniform(0.9, 1.1)),
                    turned_labels,
                ),
            ]
            errors.append([trials.error(model.fit(i, b).points, truth) for i, b, truth in cases])
    usual, *others = np.mean(errors, axis=0)
    return [
        trials.name,
        f"{usual:.2f}",
        *(f"{error:.2f} ({error / usual - 1:+.0%})" for error in others),
    ]


def trial_folds(trials):
    """Each fold's model, with its test images and their labels."""
    return [(model_of(fold.train), pictures(fold.test)) for fold in trials.folds]


def clip_fold():
    (data, chosen), reference = clips.labelled(CLIP, 40), clips.reference_of(CLIP)[:, 0]
    others = [frame for frame in clips.frames_of(CLIP) if frame.index not in chosen]
    return model_of(data), [(frame.image, reference[frame.index]) for frame in others]


def provoked(folds, strangers):
    """A table's cells, and the confidence of each fit beside whether it was right."""
    rng = np.random.default_rng(0)
    rounds = math.ceil(LEAST_PICTURES / sum(len(labelled) for _, labelled in folds))
    by_fold, empty, ranked = [], [], []
    for model, labelled in folds:
        results = []
        for image, labels in labelled * rounds:
            results += provoked_fits(model, image, labels, rng)
        for image, labels in labelled:
            box = box_of(labels)
            empty.append(confidences_in_nothing(model, image, box, strangers, rng))
            ranked.append(share_of_uncertain_under_spots(model, image, labels, box, rng))
        by_fold.append(vars(Outcomes.of(model, results)))
    outcomes = Outcomes(
        **{key: np.concatenate([own[key] for own in by_fold]) for key in by_fold[0]}
    )
    empty = np.array(empty)
    levels = reliability(outcomes.confidence, outcomes.right)
    gaps = [stated - true for stated, true, count in levels if count >= LEAST_FITS]
    cells = [
        f"{max(gaps, key=abs):+.2f}",
        f"{auc(outcomes.confidence, outcomes.right):.3f}",
        f"{outcomes.astray_auc():.3f}",
        f"{outcomes.hidden_auc():.3f}",
        f"{empty.max():.2f}",
        f"{np.mean(ranked):.0%}",
    ]
    return cells, (outcomes.confidence, outcomes.right)


def confidences_in_nothing(model, image, box, strangers, rng):
    """On a blank picture, on noise, and on an object of another kind."""
    blank = np.full_like(image, rng.integers(256))
    other, other_labels = strangers[rng.integers(len(strangers))]
    cases = [(blank, box), (noisy(blank, 40, rng), box), (other, box_of(other_labels))]
    return [model.fit(*case).confidence for case in cases]


def share_of_uncertain_under_spots(model, image, labels, box, rng):
    """Five points get small discs: how many of the five most uncertain points lie under one."""
    centres = rng.choice(labels, 5, replace=False)
    radius = 0.05 * np.ptp(labels, axis=0).max()
    under = np.linalg.norm(labels - centres[:, None], axis=-1).min(axis=0) < radius
    fit = model.fit(covered(image, centres, radius, int(rng.integers(256))), box)
    return under[np.argsort(-fit.uncertainty)[:5]].mean()


def chart(pairs, path):
    """The share of right fits at each level of confidence, over all the sets."""
    figure = Figure(figsize=(5.2, 4.4), layout="constrained")
    ax = figure.add_subplot(xlabel="confidence", ylabel="share of fits that were right")
    ax.plot([0, 1], [0, 1], color="#bbbbbb", linestyle="--")
    confidences, right = np.hstack(pairs)
    stated, true, _ = reliability(confidences, right.astype(bool)).T
    ax.plot(stated, true, "o-")
    figure.savefig(path, dpi=90)


def strangers_to(name, sets):
    """Pictures of other kinds of object. Faces are of one kind, and so are hands."""
    kinds = ({"lfpw", "imm_faces"}, {"hands", CLIP})
    unlike = [own for other, own in sets.items() if other != name and {other, name} not in kinds]
    return [picture for trials in unlike for picture in pictures(trials.folds[0].train, 8)]


def run(options):
    sets, chosen = {name: Trials(name) for name in ALL_SETS}, options.sets or [*ALL_SETS, CLIP]
    yield Table(
        "The error from poor starts:",
        ["set", "the trials' boxes", "15% off each way, 0.8 to 1.25 times", "turned by 25°"],
        [poor_starts(sets[name]) for name in chosen if name != CLIP],
    )
    rows, pairs = [], []
    for name in chosen:
        folds = [clip_fold()] if name == CLIP else trial_folds(sets[name])
        cells, pair = provoked(folds, strangers_to(name, sets))
        rows.append([name, *cells])
        pairs.append(pair)
    header = [
        "set",
        "worst level: confidence less the share right",
        "AUC: right fits",
        "AUC: points over 15% off",
        "AUC: covered points",
        "highest confidence on a blank, noise or a wrong object",
        "of the five most uncertain points, under one of five small covers",
    ]
    yield Table(f"Provoked fits. `{CLIP}` is a clip, of which 40 frames are learned.", header, rows)
    if options.charts:
        chart(pairs, options.charts / "calibration.png")
