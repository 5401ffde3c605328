"""Labelling with a scripted user: python -m bench.annotate [drags] [order] [latency]

The user drags the worst point onto its label until all are within 8 px, and accepts. A placement is
a drag, or a click on the first picture. `latency` drives the real page, and needs the `web` extra.
"""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import pdmcore
from bench import annotate_latency
from bench.clips import is_right, reference_of
from bench.systems import print_table
from pdmcore.annotate.learner import DraftRequest, Label, Learner
from pdmcore.annotate.ordering import spread_order
from pdmcore.annotate.records import Scheme, Shape
from pdmcore.annotate.videos import Video
from pdmcore.images import image_size, read_image
from support.trials import DATA, Trials

TOLERANCE = 8  # pixels
SETTLED_FROM = 5  # labels
CLIP_LABELS = (5, 10, 20)
CANDIDATES = 150  # as in the server
SCORED_EVERY = 8  # frames


def correct(proposer, image, points, truth):
    """The shape that the user makes of a proposal, and how many drags it took."""
    pins = {}
    while (errors := np.linalg.norm(points - truth, axis=1)).max() > TOLERANCE:
        worst = int(errors.argmax())
        pins[worst] = truth[worst]
        start = points.copy()
        start[worst] = truth[worst]
        points = proposer.refit(image, start, pins).points
    return points, len(pins)


class Labelling:
    """The server's loop alone. As there, a picture is offered before the last one is learned."""

    def __init__(self, paths, n_points, contours=()):
        self.paths = paths
        self.scheme = Scheme(names=("",) * n_points, contours=tuple(contours))
        self.learner = Learner()
        self.labels = {}
        self.order = []
        self.proposer = None
        self.seconds = []  # of processor time, from each label to its draft

    def left(self):
        return [one for one in spread_order(len(self.paths)) if one not in self.labels]

    def add(self, number, points):
        shape = Shape.of_label(points, np.ones(len(points), bool))
        path = self.paths[number]
        self.labels[number] = Label(path=path, shape=shape, longer_side=max(image_size(path)))

    def accept(self, number, points):
        """Learns from one more label, and gives the picture that was offered next."""
        self.add(number, points)
        left = self.left()
        offered = next((one for one in [*self.order, *left] if one in left), None)
        self.learn([offered, *left][:CANDIDATES] if left else [], taken=offered)
        return offered

    def learn(self, candidates=(), taken=None):
        request = DraftRequest(
            scheme=self.scheme,
            labels=list(self.labels.values()),
            candidates={one: self.paths[one] for one in candidates},
            taken=taken,
        )
        start = time.process_time()
        for update in self.learner.learn(request):
            if update.proposer is not None:
                self.proposer = update.proposer
                self.seconds.append(time.process_time() - start)
            if update.order is not None:
                self.order = update.order


def all_hands():
    with warnings.catch_warnings(action="ignore"):
        data = pdmcore.Dataset.load(DATA / "hands")
    return data.replace(contours=Trials("hands").folds[0].train.contours)


def drags():
    data = all_hands()
    n_points = data.shapes.shape[1]
    labelling = Labelling(data.image_paths, n_points, data.contours)
    counts, errors = [n_points], [0]
    number = labelling.accept(0, data.shapes[0])
    while number is not None:
        image, proposer = data.image(number), labelling.proposer
        proposed = proposer.propose(image).points
        points, count = correct(proposer, image, proposed, data.shapes[number])
        counts.append(count)
        errors.append(np.linalg.norm(points - data.shapes[number], axis=1).mean())
        number = labelling.accept(number, points)
    print("Placements on each picture of hands, in the order offered:", *counts, "\n")
    rows = [
        ["drags a picture, pictures 6 to 10", f"{np.mean(counts[SETTLED_FROM:10]):.1f}"],
        ["drags a picture, pictures 6 to 40", f"{np.mean(counts[SETTLED_FROM:]):.1f}"],
        ["placements in all", f"{sum(counts)}, {sum(counts) / (len(data) * n_points):.1%}"],
        ["mean error of the accepted shapes", f"{np.mean(errors):.1f} px"],
        ["processor time of the slowest draft", f"{max(labelling.seconds):.2f} s"],
    ]
    print_table(["hands", "measured"], rows)


def score_clip(proposer, paths, references):
    """The share of proposals that are right, and the drags a frame, over the whole clip."""
    right, counts = [], []
    for path, truth in list(zip(paths, references, strict=True))[1::SCORED_EVERY]:
        image = read_image(path)
        proposed = proposer.propose(image).points
        right.append(is_right(proposed, truth))
        counts.append(correct(proposer, image, proposed, truth)[1])
    return f"{np.mean(right):.0%} / {np.mean(counts):.1f}"


def order(name="hand_palm"):
    references = reference_of(name)[:, 0]
    with tempfile.TemporaryDirectory() as folder:
        video = Video(DATA / "clips" / f"{name}.mp4", Path(folder))
        frames = [frame for frame in video.frames() if np.isfinite(references[frame]).all()]
        paths, references = [video.file(frame) for frame in frames], references[frames]
        n_points = references.shape[1]

        def scored(numbers):
            labelling = Labelling(paths, n_points)
            for number in numbers:
                labelling.add(number, references[number])
            labelling.learn()
            return score_clip(labelling.proposer, paths, references)

        labelling = Labelling(paths, n_points)
        offered = [0]
        while len(offered) < max(CLIP_LABELS):
            offered.append(labelling.accept(offered[-1], references[offered[-1]]))
        orders = {
            "offered": offered,
            "in turn": range(len(paths)),
            "evenly spread": spread_order(len(paths)),
        }
        rows = [[how, *(scored(own[:n]) for n in CLIP_LABELS)] for how, own in orders.items()]
    print(f"Proposals right / drags a frame, on every {SCORED_EVERY}th frame of {name}:\n")
    print_table(["order", *(f"{n} labels" for n in CLIP_LABELS)], rows)


def latency():
    annotate_latency.main(all_hands())


if __name__ == "__main__":
    parts = {"drags": drags, "order": order, "latency": latency}
    for part in sys.argv[1:] or parts:
        parts[part]()
