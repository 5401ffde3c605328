"""Tracking one source from its first frame to its last, for `pdmcore track`."""

import argparse
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from itertools import chain, islice, takewhile
from typing import Any, TypeAlias

from pdmcore import drawing
from pdmcore._base.arrays import Array
from pdmcore._base.files import all_or_none, growing_file
from pdmcore._base.warnings import warn
from pdmcore.cli.shared.console import write_out
from pdmcore.cli.shared.outputs import is_written_by, replacing
from pdmcore.cli.shared.track_plan import STANDARD_OUTPUT, Job
from pdmcore.errors import FormatError, InputError
from pdmcore.model.model import Model
from pdmcore.model.tracker import Track, Tracker
from pdmcore.tracks import files
from pdmcore.tracks.forwards import tracked_frames
from pdmcore.tracks.rows import LAYOUTS, Columns, Row, rows_of
from pdmcore.tracks.table import Tracks
from pdmcore.tracks.whole import checked_names, track_recording
from pdmcore.video import Frame, FrameSource, VideoWriter, read_frames
from pdmcore.video.reading import is_live, source_name
from pdmcore.video.summary import Summary
from pdmcore.video.window import Window

# Each frame with the objects that are held in it.
Results: TypeAlias = Iterable[tuple[Frame, list[Row]]]

# The overwrite guard knows two writers, since part of a result must not replace the whole.
_WHOLE, _PART = "track", "track, in part"


def track_source(
    model: Model, options: argparse.Namespace, stop: threading.Event, job: Job
) -> Summary:
    """Tracks until the source ends or fails, or `stop` is set."""
    summary, start = Summary(source_name(job.source)), time.perf_counter()
    with ExitStack() as opened:
        window = opened.enter_context(Window(f"pdmcore {model.kind}")) if options.show else None
        is_only_shown = window and job.rows is None and not options.no_lag
        source = None
        if options.live or is_only_shown or is_live(job.source):
            source = opened.enter_context(_frames(job, options, stop))
        if source and (options.live or is_only_shown or source.live):
            _frame_by_frame(model, options, job, summary, source, window)
        else:
            _as_a_whole(model, options, job, summary, stop, window)
    summary.seconds = time.perf_counter() - start
    return summary


def _as_a_whole(
    model: Model,
    options: argparse.Namespace,
    job: Job,
    summary: Summary,
    stop: threading.Event,
    window: Window | None,
) -> None:
    if job.overlay:
        VideoWriter(job.overlay)  # This and the guard refuse now what would fail after the work.
    with replacing(_WHOLE, job.files, force=options.force, also=_PART):
        tracks = track_recording(
            model,
            job.source,
            summary,
            names=options.names,
            box=options.box,
            max_gap=options.max_gap,
            fps=options.fps,
            levels=options.black_white,
            max_frames=options.max_frames,
            timeout=options.timeout,
            progress=len(options.sources) == 1,
            cancel=stop,
            **_tracker_options(options),
        )
    if not len(tracks):
        return
    is_whole = not (stop.is_set() or summary.error or summary.frames == options.max_frames)
    if not is_whole and not options.force and any(is_written_by(_WHOLE, one) for one in job.files):
        job = job.beside()
        warn(f"the earlier, whole result is kept, and this part is in {job.files[0]}")
    writer = _WHOLE if is_whole else _PART
    with replacing(writer, job.files, force=options.force, also=_PART), all_or_none():
        _write_table(tracks, job, _columns(model, options))
        if job.overlay or window:
            with _frames(job, options, None) as again:
                _present(_paired(again, tracks), model, again, job, window)


def _write_table(tracks: Tracks, job: Job, columns: Columns) -> None:
    if job.rows == STANDARD_OUTPUT:
        if job.layout not in LAYOUTS:
            raise InputError(f"--format {job.layout} needs a file to write: use -o")
        # A closed pipe means that the reader has what it wanted, as `head` does.
        with suppress(BrokenPipeError):
            for text in files.lines(tracks, job.layout, columns):
                write_out(text)
    elif job.rows:
        files.save(tracks, job.rows, job.layout, force=True, columns=columns)


def _paired(frames: FrameSource, tracks: Tracks) -> Results:
    """The frames of a second reading, as far as the first one went, with their rows."""
    with suppress(FormatError):  # The first reading has already reported the damage.
        for frame in takewhile(lambda frame: frame.index < len(tracks), frames):
            yield frame, rows_of(tracks, frame.index)


def _frame_by_frame(
    model: Model,
    options: argparse.Namespace,
    job: Job,
    summary: Summary,
    source: FrameSource,
    window: Window | None,
) -> None:
    if options.no_lag or not files.is_text(job.rows or STANDARD_OUTPUT, job.layout):
        wish = "--no-lag" if options.no_lag else f"the {job.layout} format"
        raise InputError(f"{wish} needs later frames, which {source.name} cannot give yet")
    if not options.box and not model.has_detector:
        raise InputError("this model has no detector: say where the object starts with --box")
    tracker, columns = Tracker(model, **_tracker_options(options)), _columns(model, options)
    results = iter(
        tracked_frames(
            tracker, islice(source, options.max_frames), summary, options.box, live=source.live
        )
    )
    with replacing(_PART, job.files, force=options.force), ExitStack() as opened:
        # Nothing is written, so no earlier result is lost, until the source has given a frame.
        first = list(islice(results, 1))
        if not first:
            return
        write, layout = _open_rows(job, opened), LAYOUTS[job.layout](columns)
        write(layout.header())

        def written() -> Results:
            for frame, tracks in chain(first, results):
                rows = [_row(frame, track, columns) for track in tracks]
                write(layout.frame(frame.index, rows) if job.rows else "")
                yield frame, rows

        with suppress(BrokenPipeError):
            _present(written(), model, source, job, window)
    summary.dropped = source.dropped


def _open_rows(job: Job, opened: ExitStack) -> Callable[[str], object]:
    if job.rows is None:
        return lambda _: None
    if job.rows == STANDARD_OUTPUT:
        return write_out
    append = opened.enter_context(growing_file(job.rows))
    return lambda text: append(text.encode(errors="replace"))


def _row(frame: Frame, track: Track, columns: Columns) -> Row:
    return Row(
        frame=frame.index,
        time=frame.time,
        id=track.id,
        confidence=track.confidence,
        points=track.points,
        visibility=track.visibility,
        uncertainty=track.fit.uncertainty,
        depth=track.depth,
        attributes=track.attributes,
        name=columns.names[track.id] if columns.names else None,
    )


def _frames(job: Job, options: argparse.Namespace, stop: threading.Event | None) -> FrameSource:
    return read_frames(
        job.source, fps=options.fps, timeout=options.timeout, stop=stop, levels=options.black_white
    )


def _tracker_options(options: argparse.Namespace) -> dict[str, Any]:
    objects = len(checked_names(options.names, options.objects) or ()) or options.objects
    return {
        "max_objects": None if objects else options.max_objects,
        "objects": objects,
        "smoothing": options.smoothing,
        "rotate": options.rotate,
        "min_size": options.min_size,
        "min_confidence": options.min_confidence,
    }


def _columns(model: Model, options: argparse.Namespace) -> Columns:
    objects = _tracker_options(options)["objects"]
    return Columns(
        n_points=model.n_points,
        point_names=model.point_names,
        max_objects=objects or options.max_objects,
        names=checked_names(options.names, options.objects),
        with_visibility=options.visibility or bool(objects),
        with_uncertainty=options.uncertainty or bool(objects),
        has_depth=model.has_depth,
        attribute_names=model.attribute_names,
    )


def _present(
    results: Results, model: Model, source: FrameSource, job: Job, window: Window | None
) -> None:
    """Goes through the results, and draws them if there is anywhere to draw them."""
    with ExitStack() as opened:
        video = (
            opened.enter_context(VideoWriter(job.overlay, source.peak_fps)) if job.overlay else None
        )
        start = time.perf_counter()
        for frame, rows in results:
            if not video and not window:
                continue
            picture = _drawn(frame, rows, model)
            if video:
                video.write(picture, time=frame.time, duration=frame.duration)
            seconds_early = 0 if source.live else frame.time - (time.perf_counter() - start)
            if window and not window.show(picture, seconds_early):
                if source.live or not video:
                    return
                window = None  # A recording's overlay is still finished.


def _drawn(frame: Frame, rows: list[Row], model: Model) -> Array:
    picture = drawing.canvas(frame.image)
    for row in rows:
        colour = drawing.PALETTE[row.id % len(drawing.PALETTE)]
        label = f"{row.name or f'#{row.id}'} {row.confidence:.2f}"
        drawing.draw_shape(
            picture, row.points, model.contours, colour=colour, label=label, visible=row.visibility
        )
    return picture
