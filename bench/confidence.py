"""Poor starts, confidence, uncertainty and visibility on real pictures.

    python -m bench.confidence [SET ...] [--fitters cascade asm aam] [--chart]

The sets are the trials', and "hand_palm": a clip, on the frames between its 40 labelled ones.
"""

import argparse
import math
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

import pdmcore
from bench import clips
from bench.finding import ALL_SETS, pictures
from bench.systems import Pdmcore, print_table, ready
from support.calibration import Outcomes, auc, displaced, provoked_fits, reliability
from support.scenes import box_of, covered, moved, noisy
from support.trials import Trials

CHART = Path(__file__).parent.parent / "docs" / "images" / "calibration.png"
FITTERS = {"cascade": pdmcore.Cascade, "asm": pdmcore.ASM, "aam": pdmcore.AAM}
CLIP = "hand_palm"
LEAST_PICTURES = 250  # a smaller set is gone through several times, with other starts and covers
LEAST_FITS = 30  # in a level of confidence, for its share of right fits to mean anything


def objects(trials, system):
    """Each test image and its labels, with `system` loaded for its fold."""
    for number, fold in enumerate(trials.folds):
        ready(system, trials, number)
        for index, labels in enumerate(fold.test.shapes):
            yield fold.test.image(index), labels, fold.boxes[index]


def poor_starts(trials):
    system, rng, errors = Pdmcore(pdmcore.Cascade), np.random.default_rng(0), []
    for image, labels, boxes in objects(trials, system):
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
            errors.append([trials.error(system.call(i, b).points, truth) for i, b, truth in cases])
    usual, *others = np.mean(errors, axis=0)
    return [
        trials.name,
        f"{usual:.2f}",
        *(f"{error:.2f} ({error / usual - 1:+.0%})" for error in others),
    ]


def trial_folds(trials, system):
    """Each fold's model, with its test images and their labels."""
    for number, fold in enumerate(trials.folds):
        yield ready(system, trials, number).model, pictures(fold.test)


def clip_fold():
    labelled, reference = clips.labelled_frames(CLIP), clips.reference_of(CLIP)[:, 0, :, :2]
    others = [frame for frame in clips.frames_of(CLIP) if frame.index not in labelled]
    return clips.hand_model(CLIP), [(frame.image, reference[frame.index]) for frame in others]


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
        ", ".join(f"{stated:.2f}: {true:.2f} ({count:.0f})" for stated, true, count in levels),
        f"{auc(outcomes.confidence, outcomes.right):.3f}",
        f"{outcomes.astray_auc():.3f}",
        f"{outcomes.hidden_auc():.3f}",
        " / ".join(f"{value:.3f}" for value in empty.max(axis=0)),
        f"{np.mean(empty[:, 2] >= 0.1):.1%}",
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


def chart(curves):
    figure = Figure(figsize=(5.2, 4.4), layout="constrained")
    ax = figure.add_subplot(xlabel="confidence", ylabel="share of fits that were right")
    ax.plot([0, 1], [0, 1], color="#bbbbbb", linestyle="--")
    for name, pairs in curves.items():
        confidences, right = np.hstack(pairs)
        stated, true, counts = reliability(confidences, right.astype(bool)).T
        ax.plot(stated, true, "o-", label=name)
        print(f"{name}: the worst level is out by {abs(stated - true).max():.2f}; fits {counts}")
    ax.legend(frameon=False)
    figure.savefig(CHART, dpi=90)


def strangers_to(name, sets):
    """Pictures of other kinds of object. Faces are of one kind, and so are hands."""
    kinds = ({"lfpw", "imm_faces"}, {"hands", CLIP})
    unlike = [own for other, own in sets.items() if other != name and {other, name} not in kinds]
    return [picture for trials in unlike for picture in pictures(trials.folds[0].train, 8)]


def main():
    parser = argparse.ArgumentParser(description="Measure how well models know their errors.")
    parser.add_argument("sets", nargs="*", default=[*ALL_SETS, CLIP])
    parser.add_argument("--fitters", nargs="+", choices=FITTERS, default=["cascade"])
    parser.add_argument("--chart", action="store_true", help="draw the manual's chart again")
    given = parser.parse_args()
    sets = {name: Trials(name) for name in ALL_SETS}
    print_table(
        ["set", "the trials' boxes", "15% off each way, 0.8 to 1.25 times", "turned by 25°"],
        [poor_starts(sets[name]) for name in given.sets if name != CLIP],
    )
    rows, curves = [], {}
    for name in given.sets:
        for fitter in ["cascade"] if name == CLIP else given.fitters:
            system = Pdmcore(FITTERS[fitter])
            folds = [clip_fold()] if name == CLIP else list(trial_folds(sets[name], system))
            cells, pair = provoked(folds, strangers_to(name, sets))
            rows.append([name, system.name, *cells])
            curves.setdefault(system.name, []).append(pair)
    print_table(
        [
            "set",
            "fitter",
            "worst level, stated less true",
            "stated: true (fits)",
            "AUC: right fits",
            "AUC: points over 15% off",
            "AUC: covered points",
            "highest on blank / noise / wrong object",
            "wrong objects at 0.1 or more",
            "five most uncertain are covered",
        ],
        rows,
    )
    if given.chart:
        chart(curves)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
