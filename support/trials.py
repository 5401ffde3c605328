"""The trials: folds and start boxes on public data, the same for every system."""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import pdmcore

DATA = Path(os.environ.get("PDMCORE_DATA", Path(__file__).parents[2] / "shared" / "data"))
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "pdmcore-bench"
SETS = ("hands", "imm_faces", "lfpw", "wings")


@dataclass
class Fold:
    train: pdmcore.Dataset
    test: pdmcore.Dataset
    boxes: np.ndarray  # (test images, starts, 4)


class Trials:
    def __init__(self, name, root=DATA):
        self.name, folder = name, root / name
        plan = json.loads((folder / "trials.json").read_text())
        self.fails_above, self.percent_of = plan["fails_above"], plan.get("percent_of")
        self._scheme = {
            "contours": [pdmcore.Contour(c["points"], c["closed"]) for c in plan["contours"]],
            "mirror": plan.get("mirror"),
        }
        names = [*plan["folds"][0]["train"], *plan["folds"][0]["test"]]
        self._shapes = {}
        for part in {(folder / name).parent for name in names}:
            with warnings.catch_warnings(action="ignore"):
                data = pdmcore.Dataset.load(part)
            self._shapes |= dict(
                zip((p.resolve() for p in data.image_paths), data.shapes, strict=True)
            )
        self.folds = [
            Fold(
                self._dataset(folder, fold["train"]),
                self._dataset(folder, fold["test"]),
                np.array(list(fold["test"].values())),
            )
            for fold in plan["folds"]
        ]

    def _dataset(self, folder, names):
        paths = [(folder / name).resolve() for name in names]
        return pdmcore.Dataset(paths, [self._shapes[path] for path in paths], **self._scheme)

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
