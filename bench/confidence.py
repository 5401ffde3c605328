"""Poor starts, confidence and uncertainty on the trials: python -m bench.confidence"""

from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from scipy.stats import mannwhitneyu

import pdmcore
from bench.systems import Pdmcore, print_table, ready
from bench.trials import SETS, Trials
from tests.scenes import box_of, covered, moved, noisy

CHART = Path(__file__).parent.parent / "docs" / "images" / "calibration.png"


def objects(trials, system):
    """Each test image and its labels, with `system` loaded for its fold."""
    for number, fold in enumerate(trials.folds):
        ready(system, trials, number)
        for index, labels in enumerate(fold.test.shapes):
            yield fold.test.image(index), labels, fold.boxes[index]


def displaced(labels, shift, zoom):
    centre, size = (labels.min(axis=0) + labels.max(axis=0)) / 2, np.ptp(labels, axis=0)
    return (*(centre + (shift - zoom / 2) * size), *(centre + (shift + zoom / 2) * size))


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


def provoked(trials, system, strangers):
    """A table row, and the confidence of each fit beside whether it was right."""
    rng = np.random.default_rng(0)
    confidences, failed, right, empty, ranked = [], [], [], [], []
    for image, labels, boxes in objects(trials, system):
        model, size = system.model, np.ptp(labels, axis=0).max()
        cases = [(image, boxes[0])]
        for _ in range(2):
            cases.append(
                (image, displaced(labels, rng.normal(0, 0.35, 2), np.exp(rng.normal(0, 0.35))))
            )
            cases.append(
                (
                    covered(
                        image,
                        rng.choice(labels, 1),
                        size * rng.uniform(0.1, 0.5),
                        int(rng.integers(256)),
                    ),
                    boxes[1],
                )
            )
        for picture, box in cases:
            fit = model.fit(picture, box)
            confidences.append(fit.confidence)
            failed.append(trials.error(fit.points, labels) > trials.fails_above)
            right.append(
                np.linalg.norm(fit.points - labels, axis=1).mean()
                < model.training["tolerance"] * size
            )
        blank = np.full_like(image, rng.integers(256))
        other, other_labels = strangers[rng.integers(len(strangers))]
        nothing = [
            (blank, boxes[0]),
            (noisy(blank, 40, rng), boxes[0]),
            (other, box_of(other_labels)),
        ]
        empty.append([model.fit(*case).confidence for case in nothing])

        five = rng.choice(len(labels), 5, replace=False)
        under = np.linalg.norm(labels - labels[five, None], axis=-1).min(axis=0) < 0.05 * size
        fit = model.fit(covered(image, labels[five], 0.05 * size, int(rng.integers(256))), boxes[0])
        ranked.append(under[np.argsort(-fit.uncertainty)[:5]].mean())
    confidences, failed, empty = np.array(confidences), np.array(failed), np.array(empty)
    area = mannwhitneyu(confidences[~failed], confidences[failed]).statistic / (
        failed.sum() * (~failed).sum()
    )
    highest = " / ".join(f"{value:.3f}" for value in empty.max(axis=0))
    return (
        [
            trials.name,
            system.name,
            f"{area:.3f}",
            highest,
            f"{np.mean(empty[:, 2] >= 0.1):.1%}",
            f"{np.mean(ranked):.0%}",
        ],
        confidences,
        right,
    )


def chart(curves):
    figure = Figure(figsize=(5.2, 4.4), layout="constrained")
    ax = figure.add_subplot(xlabel="confidence", ylabel="share of fits that were right")
    ax.plot([0, 1], [0, 1], color="#bbbbbb", linestyle="--")
    for name, pairs in curves.items():
        confidences, right = np.hstack(pairs)
        bins = np.digitize(confidences, [0.05, 0.25, 0.5, 0.75, 0.95])
        ax.plot(
            *np.transpose(
                [(confidences[bins == b].mean(), right[bins == b].mean()) for b in np.unique(bins)]
            ),
            "o-",
            label=name,
        )
    ax.legend(frameon=False)
    figure.savefig(CHART, dpi=90)


def main():
    sets = [Trials(name) for name in SETS]
    print_table(
        ["set", "the trials' boxes", "15% off each way, 0.8 to 1.25 times", "turned by 25°"],
        map(poor_starts, sets),
    )
    rows, curves = [], {}
    for trials in sets:
        unlike = [
            other.folds[0].test
            for other in sets
            if other is not trials and {other.name, trials.name} != {"lfpw", "imm_faces"}
        ]
        strangers = [(test.image(i), test.shapes[i]) for test in unlike for i in range(8)]
        for fitter in (pdmcore.Cascade, pdmcore.ASM, pdmcore.AAM):
            row, *pair = provoked(trials, Pdmcore(fitter), strangers)
            rows.append(row)
            curves.setdefault(fitter.__name__, []).append(pair)
    print_table(
        [
            "set",
            "fitter",
            "AUC",
            "highest on blank / noise / wrong object",
            "wrong objects at 0.1 or more",
            "five most uncertain are covered",
        ],
        rows,
    )
    chart(curves)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
