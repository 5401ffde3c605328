"""One video's tracks, as they will be exported, and the user's corrections of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from pdmcore.annotate import steps
from pdmcore.annotate.own_files import write_own
from pdmcore.annotate.records import ConflictError, Shape, Work
from pdmcore.annotate.store import Steps, Store
from pdmcore.annotate.videos import Video
from pdmcore.errors import InputError
from pdmcore.model.model import Model
from pdmcore.tracks import correcting
from pdmcore.tracks.table import Tracks
from pdmcore.tracks.whole import checked_names

EXPORTS = ("csv", "slp", "h5")
"""The suffixes of a table, of SLEAP's project and of DeepLabCut's predictions."""


class Proofreading:
    """A change is on disk before it is shown. One thread at a time.

    Attributes:
        revision: rises with each change.
    """

    def __init__(self, video: Video, store: Store) -> None:
        self.video, self._store = video, store
        self.revision = 0

    @cached_property
    def _replayed(self) -> tuple[Tracks, list[int]]:
        stored = self._store.steps_of(self.video.digest)
        return steps.replayed(stored, self._store.scheme, self.video.times)

    @property
    def tracks(self) -> Tracks:
        """They have no frames until the video has been tracked."""
        return self._replayed[0]

    @property
    def swaps(self) -> list[int]:
        """The frames from which the user has exchanged two objects."""
        return self._replayed[1]

    @property
    def labels(self) -> dict[int, tuple[Shape, ...]]:
        """The accepted shapes of each frame that has been labelled."""
        works = ((self.video.frame_of(key), work) for key, work in self._store.works.items())
        return {at: work.labels for at, work in works if at is not None and work.labels is not None}

    def reload(self) -> None:
        """Reads the steps again on next use."""
        vars(self).pop("_replayed", None)
        self.revision += 1

    def take(self, tracks: Tracks, point_ids: Sequence[int], notes: Mapping[str, object]) -> None:
        """Begins again from new tracks. The labels, the names and the swaps carry over."""
        old, swapped, names = self.tracks, self.swaps, self.tracks.names or tracks.names
        first = steps.of_frames(tracks, slice(None), point_ids)
        tracks, _ = steps.replayed([first], self._store.scheme, self.video.times)
        labels = self.labels
        for frame, shapes in labels.items():
            _put_labels(tracks, frame, shapes)
        packed = [steps.of_frames(tracks, slice(None), self._store.scheme.point_ids)]
        count = tracks.ids.shape[1]
        if names and len(names) == count:
            packed.append(steps.of_names(names))
        if len(old) and old.ids.shape[1] == count:
            # In these frames, the user has seen which object is which.
            for frame in sorted({int(old.present.all(axis=1).argmax()), *swapped, *labels}):
                for pair in _swaps_to_agree(tracks, old, frame):
                    packed.append(steps.of_swap(*pair, frame))
                # A swap of a column with itself keeps the frame among those that were seen.
                packed += [steps.of_swap(0, 0, frame)] if frame in swapped else []
        self._store.save({}, notes=notes, steps=Steps(self.video.digest, packed, afresh=True))
        self.reload()

    def swap(self, first: int, second: int, frame: int, revision: int) -> None:
        """Exchanges two objects from a frame on. `revision` is what the page has seen."""
        count = self.tracks.ids.shape[1]
        if revision != self.revision:
            raise ConflictError("the tracks were changed in another tab")
        if len({first, second} & set(range(count))) < 2 or not 0 <= frame < len(self.tracks):
            raise InputError(f"a swap takes two of the {count} objects, and a frame of the video")
        with self._changing() as keep:
            self.tracks.swap(first, second, frame)
            self.swaps.append(frame)
            self._store.save({}, steps=keep(steps.of_swap(first, second, frame)))

    def rename(self, names: Sequence[str]) -> None:
        with self._changing() as keep:
            self.tracks.names = checked_names(names, self.tracks.ids.shape[1])
            self._store.save({}, steps=keep(steps.of_names(self.tracks.object_names)))

    def correct(
        self, frame: int, work: Work, model: Model | None, save: Callable[[Steps], None]
    ) -> None:
        """Puts a frame's labels into the tracks, and lets its neighbours follow.

        `save` records the labels together with the steps that it is given.
        """
        tracks, labelled = self.tracks, self.labels.keys()
        reach = correcting.reach_of(tracks, frame)
        with self._changing() as keep:
            before = tracks.points[reach].copy()
            _put_labels(tracks, frame, work.labels or ())
            correcting.spread(tracks, frame, before[frame - reach.start], labelled)
            if model is not None:
                correcting.follow_label(model, self.video.recording, tracks, frame, labelled)
            moved = (np.nan_to_num(before) != np.nan_to_num(tracks.points[reach])).any(
                axis=(1, 2, 3)
            )
            changed = [frame, *(reach.start + np.flatnonzero(moved)).tolist()]
            frames = slice(min(changed), max(changed) + 1)
            save(keep(steps.of_frames(tracks, frames, self._store.scheme.point_ids)))

    def export(self, suffix: str) -> str:
        """Writes the tracks into the output folder, and gives the file's name there."""
        if suffix not in EXPORTS:
            raise InputError(f"tracks are exported as {', '.join(EXPORTS)}, not as {suffix}")
        tracks = self.tracks
        tracks.scheme, tracks.video = self._store.scheme.as_stated(), self.video.path
        name = f"tracks/{self.video.path.stem}_{self.video.digest[:6]}.{suffix}"
        return write_own(self._store, name, lambda path: tracks.save(path, force=True))

    @contextmanager
    def _changing(self) -> Iterator[Callable[[bytes], Steps]]:
        """If the block fails, the tracks go back to what is on disk."""
        try:
            yield lambda step: Steps(self.video.digest, [step])
        except BaseException:
            self.reload()
            raise
        self.revision += 1


def _put_labels(tracks: Tracks, frame: int, shapes: Sequence[Shape]) -> None:
    placed, visible = [one.placed for one in shapes], [one.visible for one in shapes]
    correcting.put_labels(tracks, frame, placed, visible)


def _swaps_to_agree(tracks: Tracks, old: Tracks, frame: int) -> Iterator[tuple[int, int]]:
    """Swaps objects from this frame on, until each is in the column that it had in `old`."""
    present = np.flatnonzero(old.present[frame]).tolist()
    for index, column in enumerate(present):
        columns = correcting.columns_for(tracks, frame, list(old.points[frame, present]))
        holder = next(own for own, at in columns.items() if at == index)
        if holder != column:
            tracks.swap(column, holder, frame)
            yield column, holder
