"""One run of `pdmcore annotate`: the pictures, the work on them, and what learns from it."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Self

from pdmcore.annotate import rearranging
from pdmcore.annotate.catalogue import Catalogue, Photo, VideoFrame
from pdmcore.annotate.edits import Edit
from pdmcore.annotate.export import LABELS, SET_ASIDE
from pdmcore.annotate.final import FinalTraining
from pdmcore.annotate.given_points import scheme_for, usable
from pdmcore.annotate.identity import follow_photos, mark_if_same, mark_of
from pdmcore.annotate.importing import import_labels
from pdmcore.annotate.inputs import Inputs
from pdmcore.annotate.learner import DraftRequest, Label, chosen
from pdmcore.annotate.learning import Learning
from pdmcore.annotate.models import Models
from pdmcore.annotate.ordering import spread_order
from pdmcore.annotate.pixels import Pixels
from pdmcore.annotate.players import Players
from pdmcore.annotate.records import ConflictError, Json, Scale, Work
from pdmcore.annotate.store import Store
from pdmcore.errors import Error, InputError, MissingFileError
from pdmcore.fitters import load
from pdmcore.model.model import Model

_CANDIDATES = 150  # pictures among which the next is chosen, evenly spread over those that are left
_PAUSE = 1.0  # seconds with no edit, after which label files that lag are written
_COUNTED_PICTURES = 20  # the latest, which say how many objects to propose


class Project:
    """For a `with` block. Any thread may call any method.

    Args:
        start: a model file to begin from.
        objects: how many every picture has, if the labels are not to say.
    """

    def __init__(
        self, inputs: Inputs, folder: Path, start: Path | None = None, objects: int | None = None
    ) -> None:
        given = None if start is None else load(start)
        self._objects = objects
        self._has_given_points = bool(start or inputs.labels or inputs.tracks)
        self.writing = threading.RLock()
        self._pause = threading.Timer(_PAUSE, self._catch_up)
        self._unreadable: set[int] = set()
        with ExitStack() as opened:
            self.store = Store(folder)
            opened.callback(self.store.close)
            opened.callback(self._catch_up)
            self.pixels = Pixels(inputs.levels)
            opened.callback(self.pixels.close)
            scheme = scheme_for(self.store, inputs, given)
            given = usable(given, scheme)
            self.catalogue = Catalogue(inputs.photos, inputs.videos, self.store, inputs.levels)
            photos = {
                one.key: one.path for one in self.catalogue.pictures if isinstance(one, Photo)
            }
            follow_photos(self.store, photos, inputs.levels)
            import_labels(self.store, scheme, inputs.labels, self.catalogue)
            self.players = Players(self.catalogue, self.store, self.writing)
            self.players.import_tracks(inputs.tracks)
            self.models = Models(self.store, given, start)
            self.learning = Learning(self.models.best, self._note_held_out)
            self.final = FinalTraining(self._save_model)
            for close in (self.learning.close, self.final.cancel, self.players.cancel):
                opened.callback(close)
            self._spread = spread_order(len(self.catalogue.pictures))
            self._request_draft(taken=self.offer())
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def n_labels(self) -> int:
        """The number of accepted objects."""
        return sum(len(work.labels or ()) for _, work in self._labelled())

    @property
    def counts(self) -> list[int]:
        """The numbers of objects in the pictures that were labelled last."""
        latest = self._labelled()[-_COUNTED_PICTURES:]
        return [self._objects] if self._objects else [len(work.labels or ()) for _, work in latest]

    @property
    def count_is_fixed(self) -> bool:
        """Whether a point is added or removed by `rearrange`, and no longer by an edit."""
        is_settled = self.store.scheme.ids or self.store.notes.get("tracked")
        has_labels = any(work.labels for work in self.store.works.values())
        return self._has_given_points or bool(is_settled) or has_labels

    def state(self, number: int) -> str:
        """That of the picture's `Work`, or else "new" or "unreadable"."""
        if number in self._unreadable:
            return "unreadable"
        work = self.store.works.get(self.catalogue[number].key)
        return "new" if work is None else work.state

    def work(self, number: int) -> Work:
        """What has been done on a picture. Raises if it cannot be read, or has been replaced."""
        picture = self.catalogue[number]
        try:
            image = self.pixels.whole(picture.path)
            size = image.shape[1], image.shape[0]
            work = self.store.works.get(picture.key, Work(size=size))
            is_photo = isinstance(picture, Photo)
            mark = mark_if_same(picture.path, work.mark, self.pixels.levels) if is_photo else None
            if work.size != size or (is_photo and mark is None):
                raise InputError(f"{picture.name} is not the picture that was labelled")
        except Error:
            self._unreadable.add(number)
            raise
        return replace(work, mark=mark and mark_of(picture.path, image, mark))

    def offer(self, *, after: int | None = None, in_turn: bool = False) -> int | None:
        """The picture to label next, or None if none is left."""
        if in_turn:
            numbers = self.catalogue.in_turn()
            at = numbers.index(after) if after in numbers else 0
            order = numbers[at:] + numbers[:at]
        else:
            # A new run goes back to the work that the last one left unfinished.
            begun = (one for one in self._spread if after is None and self.state(one) == "begun")
            order = [*begun, *self.learning.order, *self._spread]
        return next((one for one in order if one != after and self._is_left(one)), None)

    def save(self, number: int, edit: Edit, *, in_turn: bool = False) -> Json:
        """Puts an edit on disk. Gives the new revisions, and the picture to go on to."""
        picture = self.catalogue[number]
        with self.writing:
            scheme = edit.new_scheme(self.store.scheme, count_is_fixed=self.count_is_fixed)
            n_points = len(self.store.scheme if scheme is None else scheme)
            work = edit.new_work(self.work(number), n_points)

            record = partial(self.store.save, {picture.key: work}, scheme, may_lag=True)
            if isinstance(picture, VideoFrame) and edit.action == "accept":
                self._accept_frame(picture, work, record)
            else:
                record()
            self._catch_up_soon()
            following = None if edit.action == "edit" else self.offer(after=number, in_turn=in_turn)
            if edit.action == "accept" or (scheme is not None and self.n_labels > 0):
                self._request_draft(taken=following)
            return {
                "revision": work.revision,
                "schemeRevision": self.store.scheme.revision,
                "next": following,
            }

    def set_scale(self, number: int, scale: Scale | None, *, is_usual: bool) -> None:
        """Gives a picture its scale. A usual one is also that of all that have none."""
        with self.writing:
            work = replace(self.work(number), scale=scale)
            notes = {"scale": scale} if is_usual else {}
            self.store.save({self.catalogue[number].key: work}, notes=notes)

    def rearrange(self, order: rearranging.Order, revision: int) -> None:
        """Changes the points of every label. If one is removed, the label file is copied first."""
        self.final.cancel()
        with self.writing:
            store, n_points = self.store, len(self.store.scheme)
            if revision != store.scheme.revision:
                raise ConflictError("the points were changed in another tab")
            if not set(order) >= set(range(n_points)) and self.n_labels > 0:
                self._catch_up()
                store.keep_copy(store.folder / LABELS)
            works = {
                key: rearranging.rearranged_work(work, order, n_points)
                for key, work in store.works.items()
            }
            store.save(works, rearranging.rearranged_scheme(store.scheme, order))
            self.models.given = self.models.final = None
            for proofreading in self.players.of.values():
                proofreading.reload()
            self.learning.forget(None)
            self._request_draft(taken=None)

    def train(self) -> None:
        """Begins to train the final model."""
        if self.n_labels == 0:
            raise InputError("there are no labels to train on yet")
        self._catch_up()
        self.final.start(self.store.folder / LABELS, self.pixels.levels)

    def track(self, video_number: int, *, again: bool = False) -> None:
        """Returns when a video has tracks: if `again`, those of the latest model."""
        video, model = self.catalogue.video(video_number), self.models.best
        if self.players.source_of(video) and not again:
            return
        if model is None or not model.has_detector:
            raise InputError("train the model first: a video is played with its tracks")
        self.players.track(video, model, self.models.name, self._objects)

    def take_frame(self, video_number: int, frame: int) -> int:
        """Makes any frame one of the pictures, and gives its number."""
        video = self.catalogue.video(video_number)
        if frame >= video.length:
            raise MissingFileError(f"there is no frame {frame}")
        with self.writing:
            video.add(frame)
            number = self.catalogue.add(VideoFrame(video=video, frame=frame))
            if number not in self._spread:
                self._spread.append(number)
            return number

    def _accept_frame(self, picture: VideoFrame, work: Work, record: Callable[..., None]) -> None:
        """If its video has tracks, they take the labels in the same transaction."""
        if work.labels:
            picture.video.keep(picture.frame)
        if not self.players.source_of(picture.video):
            record()
            return
        proposer = self.learning.proposer
        model = self.models.best or (proposer.model if proposer else None)
        proofreading = self.players.of[picture.video]
        proofreading.correct(picture.frame, work, model, lambda steps: record(steps=steps))

    def _catch_up_soon(self) -> None:
        """Has the label files written at the next pause, if they lag."""

        def attempt() -> None:
            with suppress(Error):  # It is tried again on closing, which names the cause.
                self._catch_up()

        if self.store.is_behind:
            self._pause.cancel()
            self._pause = threading.Timer(_PAUSE, attempt)
            self._pause.start()

    def _catch_up(self) -> None:
        with self.writing:
            self._pause.cancel()
            self.store.catch_up()

    def _labelled(self) -> list[tuple[str, Work]]:
        works = self.store.works.items()
        return [(key, work) for key, work in works if work.labels and not key.startswith(SET_ASIDE)]

    def _is_left(self, number: int) -> bool:
        return self.state(number) in ("new", "begun")

    def _request_draft(self, taken: int | None) -> None:
        home = self.store.folder.resolve()
        shapes = [(key, work, one) for key, work in self._labelled() for one in work.labels or ()]
        labels = [
            Label(path=home / key, shape=shape, longer_side=max(work.size))
            for key, work, shape in chosen(shapes)
            if shape.has_size
        ]
        first: Sequence[int] = () if taken is None else (taken,)
        left = islice(chain(first, filter(self._is_left, self._spread)), _CANDIDATES)
        self.learning.submit(
            DraftRequest(
                scheme=self.store.scheme,
                labels=labels,
                n_labels=len(shapes),
                start=self.models.given,
                final=self.models.final,
                levels=self.pixels.levels,
                candidates={number: self.catalogue[number].path for number in left},
                taken=taken,
            )
        )

    def _note_held_out(self, n_labels: int, error: float) -> None:
        # The chart can do without a point. The next edit will tell of a full disk.
        with self.writing, suppress(Error):
            earlier = [row for row in self.store.notes.get("held_out", ()) if row[0] < n_labels]
            self.store.note("held_out", [*earlier, (n_labels, error)])

    def _save_model(self, model: Model) -> Path:
        with self.writing:
            path = self.models.save(model)
            self._request_draft(taken=None)
        return path
