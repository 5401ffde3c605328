"""Tracking one source from its first frame to its last, for `pdmcore track`."""

import argparse
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np

from pdmcore import drawing
from pdmcore.arrays import Array
from pdmcore.errors import FileError, FormatError, InputError
from pdmcore.model import Model
from pdmcore.progress import progress_bar
from pdmcore.tracking import Tracker, smooth
from pdmcore.video import Frame, FrameSource, VideoWriter, read_frames
from pdmcore.video.rows import Row, RowWriter
from pdmcore.video.summary import Summary
from pdmcore.video.window import Window

STANDARD_OUTPUT = Path("-")


@dataclass(frozen=True)
class Job:
    """One source, and where its results go."""

    source: str
    rows: Path | None
    overlay: Path | None


def track_source(
    model: Model, options: argparse.Namespace, stop: threading.Event, job: Job
) -> Summary:
    """Tracks until the source ends or fails, or `stop` is set. The outputs are then complete."""
    if not options.box and not model.has_detector:
        raise InputError("this model has no detector: say where the object starts with --box")
    tracker = Tracker(
        model,
        max_objects=options.max_objects,
        smoothing=options.smoothing,
        rotate=options.rotate,
        min_size=options.min_size,
    )
    with ExitStack() as opened:
        window = opened.enter_context(Window(f"pdmcore {model.kind}")) if options.show else None
        source = opened.enter_context(
            read_frames(job.source, fps=options.fps, timeout=options.timeout, stop=stop)
        )
        if options.no_lag and source.live:
            raise InputError(f"--no-lag needs later frames, which {source.name} cannot give yet")
        video = VideoWriter(job.overlay, source.fps) if job.overlay else None
        summary = Summary(source.name)
        # Nothing is written, so no earlier result is lost, until the source has given a frame.
        first = next(source, None)
        if first is None:
            return summary
        start = time.perf_counter()
        if options.box and tracker.start(first.image, box=options.box) is None:
            raise InputError(f"no object was found in --box, in the first frame of {source.name}")
        writer = _row_writer(job.rows, options.format, model.n_points, opened)
        if video:
            opened.enter_context(video)

        frames = islice(chain([first], source), options.max_frames)
        alone = len(options.sources) == 1 and job.rows != STANDARD_OUTPUT
        counted = progress_bar(frames, "tracking", alone, options.max_frames or source.count)
        results: Iterable[tuple[Frame, list[Row]]]
        results = _tracked(tracker, counted, summary, raw=options.no_lag)
        if options.no_lag:
            by_frame = _without_lag([row for _, rows in results for row in rows], options.smoothing)
            if writer:
                writer.write([row for rows in by_frame.values() for row in rows])
            writer, results = None, ()
            if video or window:
                again = opened.enter_context(read_frames(job.source, fps=options.fps))
                results = ((f, by_frame.get(f.index, [])) for f in islice(again, summary.frames))
        _present(results, model, source, writer, video, window)
        summary.dropped, summary.seconds = source.dropped, time.perf_counter() - start
    return summary


def _row_writer(
    path: Path | None, format: str, n_points: int, opened: ExitStack
) -> RowWriter | None:
    if path is None:
        return None
    if path == STANDARD_OUTPUT:
        return RowWriter(sys.stdout, format, n_points)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        stream = opened.enter_context(path.open("w", encoding="utf-8", newline=""))
    except OSError as error:
        raise FileError(f"cannot write {path}: {error.strerror}") from error
    return RowWriter(stream, format, n_points)


def _tracked(
    tracker: Tracker, frames: Iterable[Frame], summary: Summary, raw: bool
) -> Iterator[tuple[Frame, list[Row]]]:
    """Each frame with its objects. A source that fails ends them, and leaves its reason."""
    try:
        for frame in frames:
            start = time.perf_counter()
            tracks = tracker.update(frame.image, time=frame.time)
            summary.tracking.add(time.perf_counter() - start)
            summary.decoding.add(frame.decoding)
            summary.frames += 1
            summary.held += bool(tracks)
            summary.ids.update(track.id for track in tracks)
            when = frame.index, frame.time
            yield (
                frame,
                [Row(*when, t.id, t.confidence, t.raw_points if raw else t.points) for t in tracks],
            )
    except (FileError, FormatError) as error:
        summary.error = str(error)


def _without_lag(rows: list[Row], smoothing: float) -> dict[int, list[Row]]:
    """Smooths each unbroken run of one object forwards and backwards. Gives the rows by frame."""
    by_frame: dict[int, list[Row]] = {row.frame: [] for row in rows}
    ordered = enumerate(sorted(rows, key=lambda row: (row.id, row.frame)))
    for _, numbered in groupby(ordered, lambda item: (item[1].id, item[1].frame - item[0])):
        run = [row for _, row in numbered]
        times = np.array([row.time for row in run])
        steady = smooth(np.array([row.points for row in run]), times, smoothing=smoothing)
        for row, points in zip(run, steady, strict=True):
            by_frame[row.frame].append(row._replace(points=points))
    return by_frame


def _present(
    results: Iterable[tuple[Frame, list[Row]]],
    model: Model,
    source: FrameSource,
    writer: RowWriter | None,
    video: VideoWriter | None,
    window: Window | None,
) -> None:
    written, start = 0, time.perf_counter()
    for frame, rows in results:
        if writer:
            try:
                writer.write(rows)
            except BrokenPipeError:
                return  # the reader has what it wanted, as `head` does
        if not video and not window:
            continue
        picture = _drawn(frame, rows, model)
        if video:
            # A live frame stays up for as long as it was the newest, so the video keeps real time.
            due = round(frame.time * source.fps) + 1 if source.live else written + 1
            for _ in range(min(due - written, round(source.fps) + 1)):
                video.write(picture)
            written = max(written, due)
        early = 0 if source.live else frame.time - (time.perf_counter() - start)
        if window and not window.show(picture, early):
            return


def _drawn(frame: Frame, rows: list[Row], model: Model) -> Array:
    picture = drawing.canvas(frame.image)
    for row in rows:
        colour = drawing.PALETTE[row.id % len(drawing.PALETTE)]
        label = f"#{row.id} {row.confidence:.2f}"
        drawing.draw_shape(picture, row.points, model.contours, colour=colour, label=label)
    return picture
