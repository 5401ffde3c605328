"""The default `pdmcore.train`, then finding or tracking with no box, on sets that bend or are few.

python -m bench.whole_job [SET...] [--method NAME] [--seed N] [--keep FOLDER]
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import pdmcore
from bench.clips import errors_of, frames_of, is_right, reference_of
from bench.systems import print_table
from support.trials import DATA

SURE = 0.9
PEOPLE = ("hand_palm", "hand_count", "hand_desk", "hand_two")


def labelled(name, count):
    """Evenly spaced frames of a clip with each of their objects, and those frames' numbers."""
    references = reference_of(name)
    has_labels = np.isfinite(references[..., 0]).sum(axis=-1) > 2
    usable = np.flatnonzero(has_labels.all(axis=1))
    chosen = usable[np.linspace(0, len(usable) - 1, count).round().astype(int)].tolist()
    images = [frame.image for frame in frames_of(name) if frame.index in chosen]
    objects = references.shape[1]
    shapes = references[chosen].reshape(-1, *references.shape[2:])
    return [image for image in images for _ in range(objects)], shapes, chosen


def tracked(model, name, left_out=()):
    """For each object of each frame that is not left out, its reference and its track or None."""
    references = reference_of(name)
    tracker = pdmcore.Tracker(model, max_objects=references.shape[1])
    for frame, objects in zip(frames_of(name), references, strict=False):
        tracks = tracker.update(frame.image, frame.time)
        objects = [one for one in objects if np.isfinite(one).any()]
        if frame.index in left_out or not objects:
            continue
        gaps = [[np.nanmean(errors_of(one.points, own)) for one in tracks] for own in objects]
        pairs = dict(zip(*linear_sum_assignment(gaps), strict=True))
        for row, own in enumerate(objects):
            yield own, tracks[pairs[row]] if row in pairs else None


def hand_clip(name, train):
    images, shapes, chosen = labelled(name, 40)
    model = train(pdmcore.Dataset(images, shapes))
    pairs = list(tracked(model, name, chosen))
    right = np.array([one is not None and is_right(one.points, own) for own, one in pairs])
    sure = np.array([one is not None and one.confidence >= SURE for _, one in pairs])
    return (
        f"{right.mean():.1%} of frames right; {sure.mean():.0%} sure, "
        f"and {(sure & ~right).sum() / max(sure.sum(), 1):.1%} of those wrong"
    )


def flies(train):
    images, shapes, chosen = labelled("flies", 10)
    pairs = list(tracked(train(pdmcore.Dataset(images, shapes)), "flies", chosen))
    errors = [np.nanmean(np.linalg.norm(one.points - own, axis=1)) for own, one in pairs if one]
    return f"{len(errors) / len(pairs):.1%} held, {np.mean(errors):.2f} px"


def found_in(model, test):
    """The share found, and the error of each picture's best guess."""
    images = [test.image(index) for index in range(len(test))]
    found = np.mean([len(model.find(image)) > 0 for image in images])
    guesses = np.array([model.find(image, min_confidence=0)[0].points for image in images])
    errors = np.nanmean(np.linalg.norm(guesses - test.shapes, axis=2), axis=1)
    return f"{found:.0%} found, {errors.mean():.2f} px, the worst {errors.max():.1f}"


def pictures(name, is_test, train):
    data = pdmcore.Dataset.load(DATA / name)
    tested = is_test(np.arange(len(data)))
    return found_in(train(data.subset(~tested)), data.subset(tested))


def people(train):
    """Ten frames of each of four people's clips. The hands of `palms` are other people's."""
    parts = [labelled(name, 10 // reference_of(name).shape[1]) for name in PEOPLE]
    images = [image for own, _, _ in parts for image in own]
    shapes = np.concatenate([own for _, own, _ in parts])
    model = train(pdmcore.Dataset(images, shapes, groups=np.repeat(PEOPLE, 10)))
    others = [labelled(name, 30)[:2] for name in ("hand_back", "hand_sign_no")]
    sets = {
        "the same people": pdmcore.Dataset(*labelled("hand_count", 23)[:2]),
        "hand_back": pdmcore.Dataset(*others[0]),
        "palms": pdmcore.Dataset.load(DATA / "palms"),
    }
    return ", ".join(
        f"{pdmcore.evaluate(model, data, starts=1).finds.share_found:.0%} found in {name}"
        for name, data in sets.items()
    )


SETS = {
    "hand_palm": partial(hand_clip, "hand_palm"),
    "hand_back": partial(hand_clip, "hand_back"),
    "hand_count": partial(hand_clip, "hand_count"),
    "flies": flies,
    "reaching": partial(pictures, "reaching", lambda index: index % 3 == 0),
    "incisors": partial(pictures, "incisors", lambda index: index % 3 == 0),
    "open_field": partial(pictures, "open_field", lambda index: (index % 2 == 1) | (index > 78)),
    "wings": partial(pictures, "wings", lambda index: index % 2 == 1),
    "people": people,
}


def measured(name, options, keep):
    """A row of the table."""
    notes = []

    def train(data):
        begun = time.perf_counter()
        model = pdmcore.train(data, **options)
        notes.extend([model.kind, f"{time.perf_counter() - begun:.0f}"])
        if keep:
            model.save(keep / f"{name}.pdm")
        return model

    return [name, SETS[name](train), *notes]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS)
    parser.add_argument("--method")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a folder for the models")
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    chosen = {"method": given.method, "seed": given.seed}
    rows = [measured(name, chosen, given.keep) for name in given.sets]
    print_table(["set", "result", "fitter", "training s"], rows)
