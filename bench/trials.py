"""Writing trials.

    python -m bench.trials LABELS -o trials.json --folds 5

writes trials for any labelled set, so that the method can be repeated without our files.
"""

import argparse
import json
from pathlib import Path

import numpy as np

import pdmcore
from pdmcore.evaluation import start_boxes


def generate(data, folder, folds, fails_above, seed):
    """Trials for a Dataset whose images lie under `folder`. Groups stay within a fold."""
    rng = np.random.default_rng(seed)
    names = [path.relative_to(folder.absolute()).as_posix() for path in data.image_paths]
    groups = np.unique(data.groups or names, return_inverse=True)[1]
    fold_of = rng.permutation(groups.max() + 1)[groups] % folds
    boxes = [start_boxes(shape, starts=3, seed=int(rng.integers(2**31))) for shape in data.shapes]
    return {
        "fails_above": fails_above,
        "contours": [{"points": c.points, "closed": c.closed} for c in data.contours],
        "mirror": data.mirror,
        "folds": [
            {
                "train": [names[i] for i in np.flatnonzero(fold_of != fold)],
                "test": {
                    names[i]: np.round(boxes[i], 1).tolist()
                    for i in np.flatnonzero(fold_of == fold)
                },
            }
            for fold in range(folds)
        ],
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write folds and start boxes for a labelled set.")
    parser.add_argument("labels", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--groups", help="a regular expression for the subject in a sample's name")
    parser.add_argument("--fails-above", type=float, default=10, help="pixels")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    labelled = pdmcore.Dataset.load(given.labels, groups=given.groups)
    home = given.labels if given.labels.is_dir() else given.labels.parent
    given.output.write_text(
        json.dumps(generate(labelled, home, given.folds, given.fails_above, given.seed))
    )
