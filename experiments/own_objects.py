"""Your own object, from few labels

The default `pdmcore.train` is followed by finding or tracking with no box, on objects that bend or
of which there are few pictures. Each figure is from one training, and another seed moves a share by
about two points.
"""

from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

import pdmcore
from experiments.tables import Table
from support.clips import errors_of, frames_of, is_right, labelled, reference_of
from support.trials import DATA

SURE = 0.9
PEOPLE = ("hand_palm", "hand_count", "hand_desk", "hand_two")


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
    data, chosen = labelled(name, 40)
    pairs = list(tracked(train(data), name, chosen))
    right = np.array([one is not None and is_right(one.points, own) for own, one in pairs])
    sure = np.array([one is not None and one.confidence >= SURE for _, one in pairs])
    return (
        f"{right.mean():.1%} of frames right; {sure.mean():.0%} sure, "
        f"and {(sure & ~right).sum() / max(sure.sum(), 1):.1%} of those wrong"
    )


def flies(train):
    data, chosen = labelled("flies", 10)
    pairs = list(tracked(train(data), "flies", chosen))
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
    parts = [labelled(name, 10 // reference_of(name).shape[1])[0] for name in PEOPLE]
    images = [part.image(index) for part in parts for index in range(len(part))]
    shapes = np.concatenate([part.shapes for part in parts])
    model = train(pdmcore.Dataset(images, shapes, groups=np.repeat(PEOPLE, 10)))
    sets = {
        "the same people": labelled("hand_count", 23)[0],
        "hand_back": labelled("hand_back", 30)[0],
        "palms": pdmcore.Dataset.load(DATA / "palms"),
    }
    return ", ".join(
        f"{pdmcore.evaluate(model, data, starts=1).finds.share_found:.0%} found in {name}"
        for name, data in sets.items()
    )


# What each learns from, and how it is tested.
SETS = {
    "hand_palm": ("40 frames", partial(hand_clip, "hand_palm")),
    "hand_back": ("40 frames", partial(hand_clip, "hand_back")),
    "hand_count": ("40 frames", partial(hand_clip, "hand_count")),
    "flies": ("10 frames", flies),
    "reaching": ("two thirds", partial(pictures, "reaching", lambda at: at % 3 == 0)),
    "incisors": ("two thirds", partial(pictures, "incisors", lambda at: at % 3 == 0)),
    "open_field": (
        "a third",
        partial(pictures, "open_field", lambda at: (at % 2 == 1) | (at > 78)),
    ),
    "wings": ("half", partial(pictures, "wings", lambda at: at % 2 == 1)),
    "people": ("10 frames of each of four people's hands", people),
}


def row(name, seed):
    kinds = []

    def train(data):
        model = pdmcore.train(data, seed=seed)
        kinds.append(model.kind)
        return model

    learned, test = SETS[name]
    return [name, learned, test(train), *kinds]


def run(options):
    header = ["set", "learned from", "result", "fitter"]
    rows = [row(name, options.seed) for name in options.sets or SETS]
    yield Table("On the pictures that were not learned from:", header, rows)
