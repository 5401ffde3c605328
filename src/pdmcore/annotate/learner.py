"""What is worked out after each accepted picture: a draft, its error, and what to label next.

A draft is the quickly trained model that proposes shapes until there is a final one.
"""

import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.annotate.cutouts import Cutout, dataset_of
from pdmcore.annotate.ordering import descriptor_of, most_instructive
from pdmcore.annotate.pixels import read_reduced
from pdmcore.annotate.proposals import Proposer
from pdmcore.annotate.records import Scheme, Shape
from pdmcore.errors import Error
from pdmcore.images import read_image
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.training.methods.draft import Accuracy, DraftModel

Item = TypeVar("Item")

_MOST_OBJECTS = 64  # that a draft learns from: half the latest, and half spread over the rest
_CHANCE_MARGIN = 0.5  # the share by which a draft may beat another model on one label by chance
_SURVEY_SIDE = 640  # pixels; candidates are looked at in this size
_SURVEY_REPORTS = 2.0  # seconds between the orders of a survey that is still reading pictures


@dataclass(frozen=True, kw_only=True)
class Label:
    """One accepted object."""

    path: Path
    shape: Shape
    longer_side: int  # of its picture

    @property
    def identity(self) -> tuple[Path, bytes, tuple[str, ...]]:
        return self.path, self.shape.points.tobytes(), self.shape.sight


@dataclass(frozen=True, kw_only=True)
class DraftRequest:
    """All that is known when a picture has been accepted."""

    scheme: Scheme
    labels: Sequence[Label]  # those that `chosen` picks, the latest last
    n_labels: int  # how many there are in all
    start: Model | None = None  # the user's own, which has not seen these labels
    final: Model | None = None  # the final model, which states its own held-out error
    levels: Sequence[float] | None = None
    candidates: Mapping[int, Path] = field(default_factory=dict)  # pictures that could be next
    taken: int | None = None  # the candidate that is being labelled meanwhile


@dataclass(frozen=True, kw_only=True)
class DraftUpdate:
    """A part of the answer to a request. A field that is None has not changed."""

    proposer: Proposer | None = None
    uncertainty_gain: float | None = None  # for the latest proposer
    held_out: tuple[int, float] | None = None  # the number of labels, and its error in pixels
    order: list[int] | None = None  # of the candidates, the most instructive first
    trouble: str | None = None
    finished: bool = False


_NO_UPDATE = DraftUpdate()  # marks a place at which the work may be abandoned


class Learner:
    """Keeps what it has read of the pictures from one request to the next."""

    def __init__(self) -> None:
        self._cutouts: dict[object, Cutout] = {}
        self._descriptors: dict[Path, Array] = {}  # of the labelled pictures
        self._small: dict[Path, Array] = {}
        self._guesses: dict[Path, Array] = {}
        self._uncertainty_gain = 1.0  # of the last draft
        self._searched_with = 0  # labels, when the guesses were last made afresh

    def learn(self, request: DraftRequest) -> Iterator[DraftUpdate]:
        """Yields the most urgent update first. The work may be abandoned after any of them."""
        labels = yield from self._read(request)
        if not labels:
            return
        cutouts = [self._cutouts[label.identity] for label in labels]
        known = [label.shape.placed / label.longer_side for label in labels]
        draft = DraftModel(
            dataset_of(cutouts, request.scheme), least_share=min(one.share for one in cutouts)
        )
        proposer = Proposer(
            draft.model, known, name="draft", uncertainty_gain=self._uncertainty_gain
        )
        rivals = _rivals(request, draft)
        if not rivals:
            yield DraftUpdate(proposer=proposer)
        accuracy = draft.held_out_accuracy()
        if accuracy is not None:
            self._uncertainty_gain = proposer.uncertainty_gain = accuracy.uncertainty_gain
        if rivals:
            name, model, rival = min(rivals, key=lambda one: one[2].error)
            margin = _CHANCE_MARGIN / len(labels) ** 0.5
            if accuracy is None or rival.error <= accuracy.error * (1 + margin):
                proposer = Proposer(
                    model, known, name=name, uncertainty_gain=rival.uncertainty_gain
                )
                accuracy = rival
            yield DraftUpdate(proposer=proposer)
        if accuracy is not None:
            yield DraftUpdate(
                held_out=(request.n_labels, accuracy.error),
                uncertainty_gain=accuracy.uncertainty_gain,
            )
        yield from self._survey(request, proposer)

    def _read(self, request: DraftRequest) -> Generator[DraftUpdate, None, list[Label]]:
        """Makes sure of the labels' cutouts, and gives the labels whose pictures can be read."""
        wanted = {label.identity: label for label in request.labels}
        self._cutouts = {key: one for key, one in self._cutouts.items() if key in wanted}
        for key, label in wanted.items():
            if key in self._cutouts:
                continue
            try:
                image = read_image(label.path, levels=request.levels)
            except Error as error:
                yield DraftUpdate(trouble=f"{error}; its labels are kept, but not learned from")
                continue
            self._cutouts[key] = Cutout.of(image, label.shape)
            self._descriptors[label.path] = descriptor_of(image)
            yield _NO_UPDATE
        return [label for key, label in wanted.items() if key in self._cutouts]

    def _survey(self, request: DraftRequest, proposer: Proposer) -> Iterator[DraftUpdate]:
        paths = set(request.candidates.values())
        self._small = {path: image for path, image in self._small.items() if path in paths}
        # A search costs fifty fits, so it is repeated only when the labels have doubled.
        if not self._searched_with <= request.n_labels < 2 * self._searched_with:
            self._searched_with = request.n_labels
            self._guesses = {}
        known = [
            self._descriptors[one.path] for one in request.labels if one.path in self._descriptors
        ]
        numbers: list[int] = []
        descriptors: list[Array] = []
        uncertainties: list[float] = []

        def order() -> DraftUpdate:
            return DraftUpdate(
                order=[numbers[at] for at in most_instructive(descriptors, uncertainties, known)]
            )

        reported = time.monotonic()
        for number, path in request.candidates.items():
            with suppress(Error):  # A picture that cannot be read is named if it is opened.
                if path not in self._small:
                    self._small[path] = read_reduced(path, _SURVEY_SIDE, request.levels)
                fit = self._guess(path, proposer)
                descriptor = descriptor_of(self._small[path])
                if number == request.taken:
                    known.append(descriptor)
                    continue
                numbers.append(number)
                descriptors.append(descriptor)
                uncertainties.append(fit.uncertainty.mean() / np.ptp(fit.points, axis=0).max())
            if time.monotonic() > reported + _SURVEY_REPORTS:
                reported = time.monotonic()
                yield order()
            yield _NO_UPDATE
        yield order()

    def _guess(self, path: Path, proposer: Proposer) -> Fit:
        image, last = self._small[path], self._guesses.get(path)
        if last is None or len(last) != proposer.model.n_points:
            fit = proposer.guess(image)
        else:
            fit = proposer.model.fit(image, start=last)
        self._guesses[path] = fit.points
        return fit


def serve(connection: Connection) -> None:
    """The worker's loop. An update has its request's number, and a new request ends the last."""
    learner = Learner()
    while True:
        number, request = connection.recv()
        if connection.poll():
            continue
        try:
            for update in learner.learn(request):
                if update is not _NO_UPDATE:
                    connection.send((number, update))
                if connection.poll():
                    break
        except Error as error:
            connection.send((number, DraftUpdate(trouble=f"the draft cannot be learned: {error}")))
        connection.send((number, DraftUpdate(finished=True)))


def chosen(labels: Sequence[Item]) -> list[Item]:
    """Those that a draft learns from. The latest come last."""
    half = _MOST_OBJECTS // 2
    earlier = labels[:-half]
    # A stride that is a power of two seldom changes, so few pictures have to be read again.
    stride = 1 << (max(len(earlier) - 1, 0) // half).bit_length()
    return [*earlier[::stride], *labels[-half:]]


def _rivals(request: DraftRequest, draft: DraftModel) -> list[tuple[str, Model, Accuracy]]:
    """The models that propose until the draft does plainly better."""
    rivals = []
    if request.start is not None:
        rivals.append(("given model", request.start, draft.accuracy_of(request.start)))
    if request.final is not None and (error := request.final.training.get("held_out_error")):
        rivals.append(("final model", request.final, Accuracy(error)))
    return rivals
