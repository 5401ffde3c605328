"""Tracking one source from its first frame to its last, for `pdmcore track`."""

import argparse
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, groupby, islice
from typing import TypeAlias

import numpy as np

from pdmcore import drawing
from pdmcore._base.arrays import Array
from pdmcore._base.files import growing_file
from pdmcore._base.progress import progress_bar
from pdmcore.cli.shared.console import write_out
from pdmcore.cli.shared.track_plan import STANDARD_OUTPUT, Job
from pdmcore.cli.shared.track_rows import LAYOUTS, Columns, Row
from pdmcore.errors import FileError, FormatError, InputError
from pdmcore.model.model import Model
from pdmcore.model.tracker import Tracker, smooth
from pdmcore.video import Frame, FrameSource, VideoWriter, read_frames
from pdmcore.video.summary import Summary
from pdmcore.video.window import Window

# Each frame with the objects that are held in it.
Results: TypeAlias = Iterable[tuple[Frame, list[Row]]]
# Writes the rows of the frame with this number.
WriteRows: TypeAlias = Callable[[int, list[Row]], None]


def track_source(
    model: Model, options: argparse.Namespace, stop: threading.Event, job: Job
) -> Summary:
    """Tracks until the source ends or fails, or `stop` is set. The outputs are then complete."""
    tracker = _tracker(model, options)
    with ExitStack() as opened:
        window = opened.enter_context(Window(f"pdmcore {model.kind}")) if options.show else None
        source = opened.enter_context(
            read_frames(job.source, fps=options.fps, timeout=options.timeout, stop=stop)
        )
        if options.no_lag and source.live:
            raise InputError(f"--no-lag needs later frames, which {source.name} cannot give yet")
        video = VideoWriter(job.overlay, source.peak_fps) if job.overlay else None
        summary = Summary(source.name)
        # Nothing is written, so no earlier result is lost, until the source has given a frame.
        first = next(source, None)
        if first is None:
            return summary
        start = time.perf_counter()
        if options.box and tracker.start(first.image, box=options.box) is None:
            raise InputError(f"no object was found in --box, in the first frame of {source.name}")
        write_rows = _open_rows(job, model, options, opened)
        if video:
            opened.enter_context(video)

        frames = islice(chain([first], source), options.max_frames)
        show_progress = len(options.sources) == 1 and job.rows != STANDARD_OUTPUT
        total = options.max_frames or source.count
        counted = progress_bar(frames, "tracking", show_progress, total)
        results = _tracked(tracker, counted, summary, raw=options.no_lag, live=source.live)
        # A closed pipe means that the reader has what it wanted, as `head` does.
        with suppress(BrokenPipeError):
            if not options.no_lag:
                _present(_written(results, write_rows), model, source, video, window)
            else:
                by_frame = _without_lag(results, options.smoothing)
                for index, rows in by_frame.items():
                    write_rows(index, rows)
                if video or window:
                    again = opened.enter_context(read_frames(job.source, fps=options.fps))
                    _present(_paired(again, by_frame), model, source, video, window)
        summary.dropped = source.dropped
        summary.seconds = time.perf_counter() - start
    return summary


def _tracker(model: Model, options: argparse.Namespace) -> Tracker:
    if not options.box and not model.has_detector:
        raise InputError("this model has no detector: say where the object starts with --box")
    return Tracker(
        model,
        max_objects=None if options.objects else options.max_objects,
        objects=options.objects,
        smoothing=options.smoothing,
        rotate=options.rotate,
        min_size=options.min_size,
        min_confidence=options.min_confidence,
    )


def _open_rows(job: Job, model: Model, options: argparse.Namespace, opened: ExitStack) -> WriteRows:
    """Starts the job's table, if it has one."""
    if job.rows is None:
        return lambda index, rows: None
    append = None if job.rows == STANDARD_OUTPUT else opened.enter_context(growing_file(job.rows))

    def write(text: str) -> None:
        if append:
            append(text.encode(errors="replace"))
        else:
            write_out(text)

    columns = Columns(
        n_points=model.n_points,
        point_names=model.point_names,
        max_objects=options.objects or options.max_objects,
        with_visibility=options.visibility,
        has_depth=model.has_depth,
        attribute_names=model.attribute_names,
    )
    layout = LAYOUTS[job.layout](columns)
    write(layout.header())
    return lambda index, rows: write(layout.frame(index, rows))


def _tracked(
    tracker: Tracker, frames: Iterable[Frame], summary: Summary, *, raw: bool, live: bool
) -> Results:
    """A source that fails ends the results, and leaves its reason in the summary."""
    try:
        for frame in frames:
            start = time.perf_counter()
            # A recording can wait for a whole search, and so loses no frame to a slow one.
            tracks = tracker.update(frame.image, time=frame.time, whole_search=not live)
            summary.tracking.add(time.perf_counter() - start)
            summary.decoding.add(frame.decoding)
            summary.frames += 1
            if tracks:
                summary.held += 1
            summary.ids.update(track.id for track in tracks)
            rows = [
                Row(
                    frame=frame.index,
                    time=frame.time,
                    id=track.id,
                    confidence=track.confidence,
                    points=track.raw_points if raw else track.points,
                    visibility=track.visibility,
                    depth=track.depth,
                    attributes=track.attributes,
                )
                for track in tracks
            ]
            yield frame, rows
    except (FileError, FormatError) as error:
        summary.error = str(error)


def _written(results: Results, write_rows: WriteRows) -> Results:
    for frame, rows in results:
        write_rows(frame.index, rows)
        yield frame, rows


def _without_lag(results: Results, smoothing: float) -> dict[int, list[Row]]:
    """Smooths each unbroken run of one object forwards and backwards. Gives the rows by frame."""
    raw = {frame.index: rows for frame, rows in results}
    by_frame: dict[int, list[Row]] = {index: [] for index in raw}
    for run in _unbroken_runs(chain.from_iterable(raw.values())):
        times = np.array([row.time for row in run])
        steady = smooth(np.array([row.points for row in run]), times, smoothing=smoothing)
        for row, points in zip(run, steady, strict=True):
            by_frame[row.frame].append(row._replace(points=points))
    return by_frame


def _unbroken_runs(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The rows of each object, split wherever it misses a frame."""
    ordered = sorted(rows, key=lambda row: (row.id, row.frame))
    for _, of_one_object in groupby(ordered, lambda row: row.id):
        run: list[Row] = []
        for row in of_one_object:
            if run and row.frame > run[-1].frame + 1:
                yield run
                run = []
            run.append(row)
        yield run


def _paired(frames: FrameSource, by_frame: dict[int, list[Row]]) -> Results:
    """The frames of a second reading, as far as the first one went, with their rows."""
    for frame in islice(frames, len(by_frame)):
        yield frame, by_frame.get(frame.index, [])


def _present(
    results: Results,
    model: Model,
    source: FrameSource,
    video: VideoWriter | None,
    window: Window | None,
) -> None:
    """Goes through the results, and draws them if there is anywhere to draw them."""
    start = time.perf_counter()
    for frame, rows in results:
        if not video and not window:
            continue
        picture = _drawn(frame, rows, model)
        if video:
            video.write(picture, time=frame.time, duration=frame.duration)
        seconds_early = 0 if source.live else frame.time - (time.perf_counter() - start)
        if window and not window.show(picture, seconds_early):
            return


def _drawn(frame: Frame, rows: list[Row], model: Model) -> Array:
    picture = drawing.canvas(frame.image)
    for row in rows:
        colour = drawing.PALETTE[row.id % len(drawing.PALETTE)]
        label = f"#{row.id} {row.confidence:.2f}"
        drawing.draw_shape(
            picture, row.points, model.contours, colour=colour, label=label, visible=row.visibility
        )
    return picture
