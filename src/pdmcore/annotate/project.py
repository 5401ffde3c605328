"""One run of `pdmcore annotate`: the pictures, the work on them, and what learns from it."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import Self

from pdmcore.annotate.catalogue import Catalogue, VideoFrame
from pdmcore.annotate.edits import Edit
from pdmcore.annotate.export import LABELS
from pdmcore.annotate.final import FinalTraining
from pdmcore.annotate.importing import bring_in
from pdmcore.annotate.inputs import Inputs
from pdmcore.annotate.learner import DraftRequest, Label
from pdmcore.annotate.learning import Learning
from pdmcore.annotate.ordering import spread_order
from pdmcore.annotate.pixels import Pixels
from pdmcore.annotate.playback import Playback
from pdmcore.annotate.records import Json, Work
from pdmcore.annotate.store import Store
from pdmcore.errors import Error, InputError, MissingFileError
from pdmcore.fitters import load
from pdmcore.images import image_size
from pdmcore.model.model import Model

_CANDIDATES = 150  # pictures among which the next is chosen, evenly spread over those that are left
_MOST_TRACKS = 64


class Project:
    """For a `with` block. Any thread may call any method.

    Args:
        start: a model file to begin from.
    """

    def __init__(self, inputs: Inputs, folder: Path, start: Path | None = None) -> None:
        self._start_path = start
        self._start = None if start is None else load(start)
        self._has_given_points = bool(start or inputs.labels)
        self._writing = threading.Lock()
        self._playing = threading.Lock()
        self._playback: Playback | None = None
        self._unreadable: set[int] = set()
        with ExitStack() as opened:
            self.store = Store(folder)
            opened.callback(self.store.close)
            bring_in(self.store, inputs.labels, self._start)
            self.catalogue = Catalogue(inputs.photos, inputs.videos, folder)
            self._trained = self._saved_model()
            self.pixels = Pixels()
            self.learning = Learning(self._start, self._note_held_out)
            self.final = FinalTraining(self._save_model)
            for close in (self.pixels.close, self.learning.close, self.final.cancel, self._stop):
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
        return sum(len(work.labels or ()) for work in self.store.works.values())

    @property
    def count_is_fixed(self) -> bool:
        """Whether it is too late to add or remove points."""
        return self._has_given_points or self.n_labels > 0

    @property
    def playing_model(self) -> Model | None:
        """The model that videos are played with."""
        model = self._trained or self._start
        fits = model and model.has_detector and model.n_points == len(self.store.scheme)
        return model if fits else None

    def state(self, number: int) -> str:
        """That of the picture's `Work`, or else "new" or "unreadable"."""
        if number in self._unreadable:
            return "unreadable"
        work = self.store.works.get(self.catalogue[number].key)
        return "new" if work is None else work.state

    def work(self, number: int) -> Work:
        """What has been done on a picture. Raises if the picture cannot be read."""
        picture = self.catalogue[number]
        try:
            height, width = self.pixels.whole(picture.path).shape[:2]
        except Error:
            self._unreadable.add(number)
            raise
        work = self.store.works.get(picture.key, Work(size=(width, height)))
        if work.size != (width, height):
            self._unreadable.add(number)
            raise InputError(f"{picture.name} has another size than when it was labelled")
        return work

    def offer(self, *, after: int | None = None, in_turn: bool = False) -> int | None:
        """The picture to label next, or None if none is left."""
        if in_turn:
            numbers = self.catalogue.in_turn()
            at = numbers.index(after) if after in numbers else 0
            order = numbers[at:] + numbers[:at]
        else:
            begun = [number for number in self._spread if self.state(number) == "begun"]
            # A new run goes back to the work that the last one left unfinished.
            order = [*(begun if after is None else ()), *self.learning.order, *self._spread]
        return next((one for one in order if one != after and self._is_left(one)), None)

    def save(self, number: int, edit: Edit, *, in_turn: bool = False) -> Json:
        """Puts an edit on disk. Gives the new revisions, and the picture to go on to."""
        picture = self.catalogue[number]
        with self._writing:
            before = self.store.works.get(picture.key) or Work(size=image_size(picture.path))
            scheme = edit.new_scheme(self.store.scheme, count_is_fixed=self.count_is_fixed)
            work = edit.new_work(before, len(self.store.scheme if scheme is None else scheme))
            if work.labels and isinstance(picture, VideoFrame):
                picture.video.keep(picture.frame)
            self.store.save({picture.key: work}, scheme)
            following = None if edit.action == "edit" else self.offer(after=number, in_turn=in_turn)
            if edit.action == "accept" or (scheme is not None and self.n_labels > 0):
                self._request_draft(taken=following)
            return {
                "revision": work.revision,
                "schemeRevision": self.store.scheme.revision,
                "next": following,
            }

    def train(self) -> None:
        """Begins to train the final model."""
        if self.n_labels == 0:
            raise InputError("there are no labels to train on yet")
        self.final.start(self.store.folder / LABELS)

    def play(self, video_number: int, frame: int) -> Json | None:
        """What `Playback.show` gives."""
        video, model = self.catalogue.video(video_number), self.playing_model
        if model is None:
            raise InputError("train the model first: a video is played with its tracks")
        with self._playing:
            old = self._playback
            if old and old.video is video and old.model is model and old.can_reach(frame):
                return old.show(frame)
            if old:
                old.close()
            most = max((len(work.labels or ()) for work in self.store.works.values()), default=0)
            self._playback = Playback(video, model, min(max(most, 1), _MOST_TRACKS))
            return self._playback.show(frame)

    def take_frame(self, video_number: int, frame: int) -> int:
        """Makes a frame that was just played one of the pictures, and gives its number."""
        video = self.catalogue.video(video_number)
        with self._playing, self._writing:
            if not video.file(frame).exists():
                if self._playback is None or self._playback.video is not video:
                    raise MissingFileError(f"frame {frame} has not just been played")
                video.add(frame, self._playback.jpeg(frame))
            number = self.catalogue.add(VideoFrame(video=video, frame=frame))
            if number not in self._spread:
                self._spread.append(number)
            return number

    def _stop(self) -> None:
        with self._playing:
            if self._playback is not None:
                self._playback.close()

    def _is_left(self, number: int) -> bool:
        return self.state(number) in ("new", "begun")

    def _request_draft(self, taken: int | None) -> None:
        home = self.store.folder.resolve()
        labels = [
            Label(path=home / key, shape=shape, longer_side=max(work.size))
            for key, work in self.store.works.items()
            for shape in work.labels or ()
            if shape.has_size
        ]
        first: Sequence[int] = () if taken is None else (taken,)
        left = islice(chain(first, filter(self._is_left, self._spread)), _CANDIDATES)
        candidates = {number: self.catalogue[number].path for number in left}
        self.learning.submit(
            DraftRequest(
                scheme=self.store.scheme, labels=labels, candidates=candidates, taken=taken
            )
        )

    def _note_held_out(self, n_labels: int, error: float) -> None:
        # The chart can do without a point. The next edit will tell of a full disk.
        with self._writing, suppress(Error):
            earlier = [row for row in self.store.notes.get("held_out", ()) if row[0] < n_labels]
            self.store.note("held_out", [*earlier, (n_labels, error)])

    def _saved_model(self) -> Model | None:
        if "model" in self.store.notes:
            with suppress(Error):  # The user may have moved it.
                return load(self.store.folder / self.store.notes["model"])
        return None

    def _save_model(self, model: Model) -> Path:
        """Replaces the model that was last saved here, unless that is an input, and no other."""
        folder = self.store.folder
        with self._writing:
            name = self.store.notes.get("model")
            start = self._start_path and self._start_path.resolve()
            if name is None or (folder / name).resolve() == start:
                names = chain(["model.pdm"], (f"model-{number}.pdm" for number in count(2)))
                name = next(one for one in names if not (folder / one).exists())
            model.save(folder / name)
            self.store.note("model", name)
        self._trained = model
        return Path(folder, name)
