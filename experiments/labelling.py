"""Labelling, with a scripted user

The user drags the worst point onto its label until all are within 8 px (on the flies, 4), and
accepts. No box is given, and each draft learns from what that user accepted. A placement is a drag,
or a click on the first picture.
"""

import tempfile
import time
import warnings
from itertools import chain
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import pdmcore
from experiments.tables import Table
from pdmcore.annotate.learner import DraftRequest, Label, Learner
from pdmcore.annotate.ordering import spread_order
from pdmcore.annotate.records import Scheme, Shape
from pdmcore.annotate.videos import Video
from pdmcore.images import image_size, read_image
from support.clips import is_right, reference_of
from support.trials import DATA, Trials

TOLERANCE = 8  # pixels
SETTLED_FROM = 5  # labels
CLIP_LABELS = (5, 10, 20)
CANDIDATES = 150  # as in the server
FLY_FRAMES = 16
SCORED_EVERY = 8  # frames


def correct(proposer, image, fit, truth, tolerance=TOLERANCE):
    """The shape that the user makes of a proposal, and how many drags it took."""
    points, doubt, pins = fit.points.astype(float), proposer.doubt(fit), {}
    points[np.isnan(truth)] = np.nan  # The user marks these absent.
    while np.nanmax(errors := np.linalg.norm(points - truth, axis=1)) > tolerance:
        worst = int(np.nanargmax(errors))
        points[worst] = pins[worst] = truth[worst]
        points, doubt = proposer.refit(image, points, pins, doubt)
        points = np.where(np.isnan(truth), np.nan, points)
    return points, len(pins)


class Labelling:
    """The server's loop alone. As there, a picture is offered before the last one is learned."""

    def __init__(self, paths, n_points, contours=()):
        self.paths = paths
        self.scheme = Scheme(names=("",) * n_points, contours=tuple(contours))
        self.learner = Learner()
        self.labels = {}
        self.order = []
        self.final = None
        self.proposer = None
        self.seconds = []  # of processor time, from each label to its draft

    def left(self):
        return [one for one in spread_order(len(self.paths)) if one not in self.labels]

    def add(self, number, *objects):
        path = self.paths[number]
        shapes = [Shape.of_label(points, np.ones(len(points), bool)) for points in objects]
        side = max(image_size(path))
        self.labels[number] = [Label(path=path, shape=shape, longer_side=side) for shape in shapes]

    def train(self):
        """As the key T does."""
        labels = list(chain(*self.labels.values()))
        data = pdmcore.Dataset([one.path for one in labels], [one.shape.placed for one in labels])
        self.final = pdmcore.train(data, method="cascade")

    def accept(self, number, *objects):
        """Learns from one more picture, and gives the one that was offered next."""
        self.add(number, *objects)
        left = self.left()
        offered = next((one for one in [*self.order, *left] if one in left), None)
        self.learn([offered, *left][:CANDIDATES] if left else [], taken=offered)
        return offered

    def learn(self, candidates=(), taken=None):
        labels = list(chain(*self.labels.values()))
        request = DraftRequest(
            scheme=self.scheme,
            labels=labels,
            n_labels=len(labels),
            final=self.final,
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
        points, count = correct(proposer, image, proposer.propose(image), data.shapes[number])
        counts.append(count)
        errors.append(np.linalg.norm(points - data.shapes[number], axis=1).mean())
        number = labelling.accept(number, points)
    rows = [
        ["drags a picture, pictures 6 to 10", f"{np.mean(counts[SETTLED_FROM:10]):.1f}"],
        ["drags a picture, pictures 6 to 40", f"{np.mean(counts[SETTLED_FROM:]):.1f}"],
        ["placements in all", f"{sum(counts)}, {sum(counts) / (len(data) * n_points):.1%}"],
        ["mean error of the accepted shapes", f"{np.mean(errors):.1f} px"],
        ["processor time of the slowest draft", f"{max(labelling.seconds):.1f} s"],
    ]
    return Table("The 40 `hands`, of 56 points:", ["figure", "measured"], rows)


def label_flies(paths, references, trains_at):
    """For each frame after the first: the drags, the points, and the proposals' error and doubt."""
    labelling, rows = Labelling(paths, references.shape[2]), []
    number = labelling.accept(0, *references[0])
    while len(labelling.labels) < FLY_FRAMES:
        image, proposer, truths = read_image(paths[number]), labelling.proposer, references[number]
        fits = proposer.propose_all(image, [len(own) for own in labelling.labels.values()])
        errors = np.array(
            [[np.nanmean(np.hypot(*(one.points - own).T)) for one in fits] for own in truths]
        )
        pairs = linear_sum_assignment(errors)
        shapes, counts = zip(
            *(
                correct(proposer, image, fits[at], own, 4)
                for own, at in zip(truths, pairs[1], strict=True)
            ),
            strict=True,
        )
        doubt = np.mean([proposer.doubt(fit) for fit in fits])
        rows.append((sum(counts), np.isfinite(truths[..., 0]).sum(), errors[pairs].mean(), doubt))
        if len(labelling.labels) + 1 in trains_at:
            labelling.add(number, *shapes)
            labelling.train()
        number = labelling.accept(number, *shapes)
    return np.array(rows)


def flies():
    with tempfile.TemporaryDirectory() as folder:
        video = Video(DATA / "clips" / "flies.mp4", Path(folder), "flies", "flies")
        paths, references = (
            list(map(video.file, video.offered)),
            reference_of("flies")[video.offered],
        )
        rows = []
        for how, trains_at in {
            "the draft alone": (),
            "a Cascade, after 5 and 10 frames": (5, 10),
        }.items():
            drags, points, error, doubt = label_flies(paths, references, trains_at)[
                SETTLED_FROM - 1 :
            ].mean(axis=0)
            rows.append([how, f"{drags / points:.0%}", f"{error:.1f} px", f"{doubt:.1f} px"])
    caption = f"Two flies of 11 points, from the 6th frame to the {FLY_FRAMES}th:"
    return Table(caption, ["proposals of", "points dragged", "error", "expected error"], rows)


def score_clip(proposer, paths, references):
    """The share of proposals that are right, and the drags a frame, over the whole clip."""
    right, counts = [], []
    for path, truth in list(zip(paths, references, strict=True))[1::SCORED_EVERY]:
        image = read_image(path)
        proposed = proposer.propose(image)
        right.append(is_right(proposed.points, truth))
        counts.append(correct(proposer, image, proposed, truth)[1])
    return f"{np.mean(right):.0%} / {np.mean(counts):.1f}"


def order(name="hand_palm"):
    references = reference_of(name)[:, 0]
    with tempfile.TemporaryDirectory() as folder:
        video = Video(DATA / "clips" / f"{name}.mp4", Path(folder), name, name)
        frames = [frame for frame in video.offered if np.isfinite(references[frame]).all()]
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
    caption = f"Proposals right / drags a frame, on every {SCORED_EVERY}th frame of `{name}`:"
    return Table(caption, ["order", *(f"{n} labels" for n in CLIP_LABELS)], rows)


def run(options):
    parts = {part.__name__: part for part in (drags, flies, order)}
    yield from (parts[name]() for name in options.sets or parts)
