"""The tracker's score

Each of the tracker's rules and constants must earn its place by this score. Every figure is a
share, and more is better.
"""

from collections import Counter
from functools import cache
from itertools import islice, pairwise

import numpy as np

import pdmcore
from experiments import staged_faces, suite
from experiments.tables import Table
from pdmcore import synthetic
from support.clips import frames_of, labelled, reference_of
from support.systems import model_of
from support.trials import DATA, Trials

MOUSE_BELOW = 70  # a grey level; the floor is white
MASKED_FRAMES = 25
FRAMES_AFTER_MASK = 85


@cache
def fly_model():
    return model_of(labelled("flies", 10)[0], method=None)


def ready(kind):
    mean = suite.suite_figures(kind, suite.with_pdmcore(pdmcore.load(f"ready:{kind}")))["mean"]
    return {"held": mean["held"], "right": mean["right"], "no ghost": 1 - mean["false"]}


def own():
    """A Cascade of 40 labels, on the clip that they came from. Its fine steps can lose a finger."""
    figures = {}
    for name in ("hand_palm", "hand_back", "hand_count"):
        follow = suite.with_pdmcore(model_of(labelled(name, 40)[0]))
        figures[name] = suite.clip_figures([(f"{name}.mp4", f"{name}.npz")], follow)["right"]
    return figures


def flies(**options):
    """The share of the flies that are held, and how often one changes its id."""
    references = reference_of("flies")
    follow = suite.with_pdmcore(fly_model(), options)
    frames = follow(suite.CLIPS / "flies.mp4", 2, len(references))
    ids = [[], []]
    for (seen, _), objects in zip(frames, references, strict=True):
        for own, one in zip(ids, suite.paired(objects, seen), strict=True):
            own += [one.id] if one else []
    changes = sum(before != after for own in ids for before, after in pairwise(own))
    return sum(map(len, ids)) / (2 * len(references)), changes


def mouse():
    """The share of frames with a track whose middle is on something dark, and the ids."""
    data = pdmcore.Dataset.load(DATA / "open_field").subset(slice(0, 80, 2))
    tracker, held, ids, count = pdmcore.Tracker(model_of(data, method=None)), 0, set(), 0
    for frame in frames_of("open_field"):
        for track in tracker.update(frame.image, frame.time):
            x, y = track.points.mean(axis=0).round().astype(int).clip(3)
            held += frame.image[y - 3 : y + 4, x - 3 : x + 4].min(initial=255) < MOUSE_BELOW
            ids.add(track.id)
        count += 1
    return held / count, len(ids)


def animals():
    (held, changes), (known, known_changes) = flies(max_objects=2), flies(objects=2)
    mouse_held, mouse_ids = mouse()
    return {
        "flies held": held,
        "1 / their ids": 1 / (1 + changes),
        "held, as objects=2": known,
        "1 / those ids": 1 / (1 + known_changes),
        "mouse held": mouse_held,
        "1 / its ids": 1 / mouse_ids,
    }


def portraits(model):
    """The most of 40 people, shown in turn, who share an id."""
    tracker = pdmcore.Tracker(model)
    paths = sorted((DATA / "imm_faces").glob("*-1?.jpg"))
    given = Counter(one.id for path in paths for one in tracker.update(path, whole_search=True))
    return max(given.values())


def ids():
    """Staged crossings, cuts and returns of real faces: the share that end as they should."""
    model = pdmcore.load("ready:face")
    test, empty = Trials("lfpw").folds[0].test, synthetic.background(0, size=staged_faces.HD)
    faces = [staged_faces.Face(test, index) for index in range(0, len(test), 28)]
    pairs = list(pairwise(faces))
    crossing = [*pairs, *zip(faces, faces, strict=True)]
    crossed = [one for pair in crossing for one in staged_faces.cross(model, *pair, empty, 12)]
    returned = [staged_faces.leave_and_return(model, face, empty) for face in faces]
    cuts = [staged_faces.cut(model, *pair, empty) for pair in pairs]
    return {
        "kept through a crossing": crossed.count("kept") / len(crossed),
        "kept on a return": returned.count("kept") / len(returned),
        "ended by a cut": cuts.count("ended") / len(cuts),
        "portraits apart": 1 - (portraits(model) - 1) / 40,
    }


def masked():
    """The classroom's first second shows chair legs, and no face. A face should then take over."""
    tracker, on_face = pdmcore.Tracker(pdmcore.load("ready:face")), 0
    for frame in islice(frames_of("face_classroom"), MASKED_FRAMES + FRAMES_AFTER_MASK):
        image = frame.image.copy()
        if frame.index < MASKED_FRAMES:
            image[:400] = image[:, 330:] = 128
        tracks = tracker.update(image, frame.time)
        on_face += frame.index >= MASKED_FRAMES and any(t.points[:, 1].max() < 400 for t in tracks)
    return {"on a face": on_face / FRAMES_AFTER_MASK}


PARTS = {
    "hands": lambda: ready("hand"),
    "faces": lambda: ready("face"),
    "own": own,
    "animals": animals,
    "ids": ids,
    "masked": masked,
}


def run(options):
    results = {name: PARTS[name]() for name in options.sets or PARTS}
    rows = [[part, *one] for part, figures in results.items() for one in figures.items()]
    rows.append(["score", "", np.mean([np.mean([*own.values()]) for own in results.values()])])
    cells = [[*row[:2], f"{row[2]:.1%}"] for row in rows]
    yield Table("Real clips, and staged crossings and cuts:", ["part", "figure", "share"], cells)
