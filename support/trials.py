"""The trials: folds and start boxes, the same for every system.

A set is a folder of labelled pictures. Its `trials.json` states the folds and boxes, or else they
are drawn from a seed. The set called "rendered" needs no folder.
"""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pdmcore
from pdmcore.evaluation import start_boxes

DATA = Path(os.environ.get("PDMCORE_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pdmcore-bench"
SETS = ("hands", "imm_faces", "lfpw", "wings")
# For a set that states no trials.
FOLDS = 5
FAILS_ABOVE = 10  # pixels


@dataclass
class Fold:
    train: pdmcore.Dataset
    test: pdmcore.Dataset
    boxes: np.ndarray  # (test images, starts, 4)


class Trials:
    def __init__(self, name, root=DATA):
        self.name, self.fails_above, self.percent_of = name, FAILS_ABOVE, None
        folder = root / name
        if name == "rendered":
            self.folds = [
                _fold(pdmcore.synthetic.hands(40), pdmcore.synthetic.hands(40, seed=1000))
            ]
        elif (folder / "trials.json").exists():
            plan = json.loads((folder / "trials.json").read_text())
            self.fails_above, self.percent_of = plan["fails_above"], plan.get("percent_of")
            self.folds = _stated_folds(folder, plan)
        else:
            data = pdmcore.Dataset.load(folder)
            numbers = np.random.default_rng(0).permutation(len(data)) % FOLDS
            self.folds = [
                _fold(data.subset(numbers != fold), data.subset(numbers == fold))
                for fold in range(FOLDS)
            ]
        self.unit = "pixels" if self.percent_of is None else "% of the eye distance"

    def error(self, points, labels):
        """A fit's mean point distance, in pixels or in percent of the set's reference distance."""
        distance = np.linalg.norm(points - labels, axis=-1).mean(axis=-1)
        if self.percent_of is None:
            return distance
        first, second = self.percent_of
        return 100 * distance / np.linalg.norm(labels[first] - labels[second])

    def errors(self, fit, fold):
        """The errors (test images, starts) of `fit(image, box) -> points` on one fold."""
        rows = []
        for index, (labels, boxes) in enumerate(zip(fold.test.shapes, fold.boxes, strict=True)):
            image = fold.test.image(index)
            rows.append([self.error(fit(image, box), labels) for box in boxes])
        return np.array(rows)

    def summary(self, errors):
        failed = np.mean(errors > self.fails_above)
        return f"{np.mean(errors):.2f} / {np.median(errors):.2f} / {failed:.1%}"


def load_muct():
    """MUCT's faces, grouped by subject."""
    path = DATA / "shapes" / "muct.csv"
    return pdmcore.Dataset.load(path, missing=0, groups=lambda name: name[1:4])


def _fold(train, test):
    return Fold(train, test, start_boxes(test.shapes))


def _stated_folds(folder, plan):
    contours = [pdmcore.Contour(one["points"], one["closed"]) for one in plan["contours"]]
    names = [*plan["folds"][0]["train"], *plan["folds"][0]["test"]]
    shapes = {}
    for part in {(folder / name).parent for name in names}:
        with warnings.catch_warnings(action="ignore"):
            data = pdmcore.Dataset.load(part)
        shapes |= dict(zip(map(Path.resolve, data.image_paths), data.shapes, strict=True))

    def dataset(names):
        paths = [(folder / name).resolve() for name in names]
        labels = [shapes[path] for path in paths]
        return pdmcore.Dataset(paths, labels, contours=contours, mirror=plan.get("mirror"))

    return [
        Fold(dataset(fold["train"]), dataset(fold["test"]), np.array([*fold["test"].values()]))
        for fold in plan["folds"]
    ]
