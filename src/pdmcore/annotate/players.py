"""The videos that can be played: tracking them in the background, and what the player shows."""

import base64
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore.annotate.catalogue import Catalogue
from pdmcore.annotate.given_points import places_for
from pdmcore.annotate.identity import digest_of
from pdmcore.annotate.proofreading import Proofreading
from pdmcore.annotate.records import Json
from pdmcore.annotate.store import Store
from pdmcore.annotate.videos import Video, as_jpeg
from pdmcore.errors import FormatError, InputError
from pdmcore.model.model import Model
from pdmcore.tracks.correcting import doubtful_stretches
from pdmcore.tracks.table import Tracks
from pdmcore.tracks.whole import track_recording
from pdmcore.video.summary import Summary

_MOST_OBJECTS = 64
_TRAIL_FRAMES = 45
_TIMELINE_BINS = 1500


class Players:
    """Any thread may call any method.

    Args:
        lock: is held for every use of the store's database, and of a `Proofreading`.
    """

    def __init__(
        self, catalogue: Catalogue, store: Store, lock: AbstractContextManager[Any]
    ) -> None:
        self._catalogue, self._store, self._lock = catalogue, store, lock
        self.of = {video: Proofreading(video, store) for video in catalogue.videos}
        self._tracking = threading.Lock()
        self._cancel = threading.Event()
        self._progress: tuple[Summary, int] | None = None

    @property
    def share_tracked(self) -> float | None:
        """How far the video that is being tracked has come."""
        progress = self._progress
        return progress and progress[0].frames / progress[1]

    def source_of(self, video: Video) -> str | None:
        """What tells the model or the file that its tracks came from. None if it has none."""
        source: str | None = self._store.notes.get("tracked", {}).get(video.digest)
        return source

    def cancel(self) -> None:
        self._cancel.set()

    def import_tracks(self, given: Mapping[Path, Tracks]) -> None:
        """Takes other programs' predictions. A file that was taken before is passed over."""
        for path, tracks in given.items():
            assert tracks.video
            video, digest = self._catalogue.video_at(tracks.video), digest_of(path)
            taken = self._store.notes.get("taken", [])
            if digest in taken:
                continue
            if len(tracks) > video.length:
                raise InputError(
                    f"{path} has {len(tracks):,} frames, and {video.path} only {video.length:,}"
                )
            scheme, count = self._store.scheme, tracks.points.shape[2]
            places = places_for(scheme, tracks.point_names, count, path)
            ids = dict(zip(places, scheme.point_ids, strict=True))
            notes = self._noting(video, path.name) | {"taken": [*taken, digest]}
            self.of[video].take(tracks, [ids.get(at, -1) for at in range(count)], notes)

    def track(self, video: Video, model: Model, source: str, objects: int | None) -> None:
        """Returns when the video has been tracked with this model, or that has been cancelled."""
        with self._tracking:
            if self.source_of(video) == source:
                return
            point_ids, summary = self._store.scheme.point_ids, Summary(video.path.name)
            self._cancel.clear()
            self._progress = summary, video.length
            try:
                tracks = track_recording(
                    model,
                    video.path,
                    summary,
                    levels=video.levels,
                    cancel=self._cancel,
                    **({"objects": objects} if objects else self._count_of(video)),
                )
            finally:
                self._progress = None
            if self._cancel.is_set():
                raise InputError("the tracking was cancelled")
            with self._lock:
                self.of[video].take(tracks, point_ids, self._noting(video, source))

    def frame(self, video: Video, number: int) -> Json | None:
        """This frame, or the next that can be decoded, with its objects. None after the last."""
        for frame in range(number, video.length):
            try:
                jpeg = as_jpeg(video.recording.image(frame))
            except FormatError:
                continue
            with self._lock:
                tracks, revision = self.of[video].tracks, self.of[video].revision
                columns = np.flatnonzero(tracks.present[frame]).tolist()
                objects = [_object(tracks, frame, column) for column in columns]
            picture = base64.b64encode(jpeg).decode()
            return {"frame": frame, "jpeg": picture, "tracks": objects, "revision": revision}
        return None

    def timeline(self, video: Video) -> Json:
        """The objects, each one's lowest confidence in every span, and the frames to look at."""
        with self._lock:
            own = self.of[video]
            tracks, labelled = own.tracks, sorted(own.labels)
            spans = min(len(tracks), _TIMELINE_BINS)
            starts = np.arange(spans) * len(tracks) // spans
            lowest = np.minimum.reduceat(np.nan_to_num(tracks.confidence, nan=-1), starts)
            return {
                "revision": own.revision,
                "names": tracks.object_names,
                "confidence": lowest.T.astype(float).round(2).tolist(),  # -1 where it is absent
                "doubtful": doubtful_stretches(tracks, labelled),
                "labelled": labelled,
                "swaps": sorted(set(own.swaps)),
                "source": self.source_of(video),
            }

    def _noting(self, video: Video, source: str) -> dict[str, object]:
        return {"tracked": self._store.notes.get("tracked", {}) | {video.digest: source}}

    def _count_of(self, video: Video) -> dict[str, Any]:
        """Exactly as many objects as all its labelled frames have, or else up to the most."""
        counts = {len(shapes) for shapes in self.of[video].labels.values()}
        if len(counts) == 1 and 0 < min(counts) <= _MOST_OBJECTS:
            return {"objects": min(counts)}
        counts = counts or {len(work.labels or ()) for work in self._store.works.values()}
        return {"max_objects": min(max([1, *counts]), _MOST_OBJECTS)}


def _object(tracks: Tracks, frame: int, column: int) -> Json:
    points = tracks.points[frame, column].astype(float)
    absent = np.isnan(points[:, 0])
    covered = tracks.visibility[frame, column] < 0.5 if not tracks.mended[frame, column] else False
    past = slice(max(0, frame - _TRAIL_FRAMES), frame + 1)
    trail = tracks.points[past, column][tracks.ids[past, column] == tracks.ids[frame, column]]
    trail = trail[~np.isnan(trail[..., 0]).all(axis=1)]
    middles = np.nanmean(trail, axis=1).astype(float) if len(trail) else np.zeros((1, 2))
    return {
        "column": column,
        "points": np.where(absent[:, None], middles[-1], points).round(3).tolist(),
        "sight": np.select([absent, covered & ~absent], ["absent", "covered"], "visible").tolist(),
        "doubt": np.nan_to_num(tracks.uncertainty[frame, column]).astype(float).round(2).tolist(),
        "confidence": round(float(tracks.confidence[frame, column]), 2),
        "mended": bool(tracks.mended[frame, column]),
        "trail": middles.round(1).tolist(),
    }
