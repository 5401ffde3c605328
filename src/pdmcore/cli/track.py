"""`pdmcore track`: follow objects through videos, folders of frames, cameras or streams."""

import argparse
import json
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from pdmcore.batch import run_batch
from pdmcore.cli.options import add_jobs
from pdmcore.cli.search_options import add_search, box_of, positive
from pdmcore.cli.track_job import STANDARD_OUTPUT, Job, track_source
from pdmcore.errors import InputError
from pdmcore.files import refuse_overwrite
from pdmcore.fitters import load
from pdmcore.io.saving import unique_stems
from pdmcore.video.reading import is_live, source_name

EXAMPLE = """pdmcore track hand.pdm clip.mp4 -o points.csv --overlay tracked.mp4
  pdmcore track hand.pdm 0 --show
  pdmcore track hand.pdm clips/*.mp4 -o points/ --jobs 4"""

_FORMATS = {"": "csv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add("model", type=Path, help="a model file")
    add(
        "sources",
        nargs="+",
        metavar="source",
        help="a video, folder of frames, camera index or URL",
    )
    add("-o", "--output", help="a .csv or .jsonl file, a folder, or - for standard output")
    add("--format", choices=("csv", "jsonl"), help="of the rows (default: by the suffix, or csv)")
    add("--overlay", metavar="VIDEO", help="draw the tracks into a .mp4, .avi or .mkv, or a folder")
    add("--show", action="store_true", help="show the tracks in a window; q or Esc ends the run")
    add("--smoothing", type=float, default=1.0, help="0 for none, more for steadier (default: 1)")
    add("--no-lag", action="store_true", help="smooth forwards and backwards; for recordings only")
    add("--fps", type=float, help="in place of the source's own times (a folder's default: 30)")
    add("--max-frames", type=positive, metavar="N", help="stop after so many frames")
    add("--timeout", type=float, default=10.0, help="seconds of silence that end a stream (10)")
    add("--json", action="store_true", help="print the summary as JSON, one line a source")
    add_search(parser)
    add_jobs(parser)


def run(arguments: argparse.Namespace) -> int:
    """Tracks each source, going on past those that fail, and prints their summaries."""
    arguments.box = box_of(arguments)
    jobs = _plan(arguments)
    model = load(arguments.model)
    report = sys.stderr if jobs[0].rows == STANDARD_OUTPUT else sys.stdout
    live = sum(is_live(job.source) for job in jobs)  # these never end, so none can wait its turn
    workers = min(len(jobs), live + (arguments.jobs or os.cpu_count() or 1))
    failures = []
    with _stopping() as stop:
        work = partial(track_source, model, arguments, stop)
        for outcome in run_batch(work, jobs, jobs=workers):
            summary = outcome.value
            if summary is not None and summary.frames:
                print(json.dumps(summary.figures()) if arguments.json else summary, file=report)
            if isinstance(outcome.error, BrokenPipeError):
                continue  # the reader has what it wanted
            if summary is None:
                failures.append(str(outcome.error))
            elif summary.error:
                failures.append(f"{summary.error}; the output holds the frames before that")
    _let_go_of_a_closed_pipe()
    for failure in failures:
        print("pdmcore:", failure, file=sys.stderr)
    if failures and len(jobs) > 1:
        print(f"pdmcore: {len(failures)} of {len(jobs)} sources failed", file=sys.stderr)
    if stop.is_set():
        print("pdmcore: interrupted; the output holds the frames so far", file=sys.stderr)
        return 130
    return 1 if failures else 0


def _plan(arguments: argparse.Namespace) -> list[Job]:
    """Settles the format and each source's outputs, before any work is done."""
    sources, output = arguments.sources, arguments.output
    if len(sources) > 1 and (arguments.show or output == "-"):
        raise InputError("several sources cannot share a window or standard output: use -o FOLDER")
    if output is None and not (arguments.overlay or arguments.show or arguments.json):
        if len(sources) > 1:
            raise InputError("several sources need a folder for their points: use -o FOLDER")
        output = "-"
    if output and output != "-" and not _is_folder(output) and not arguments.format:
        if Path(output).suffix.lower() not in _FORMATS:
            raise InputError(f"cannot write tracks as {output}: use .csv or .jsonl, or --format")
        arguments.format = _FORMATS[Path(output).suffix.lower()]
    arguments.format = arguments.format or "csv"
    rows = _outputs(output, sources, f".{arguments.format}")
    overlays = _outputs(arguments.overlay, sources, ".mp4")
    inputs = [arguments.model, *(source for source in sources if not is_live(source))]
    paths = [path for path in (*rows, *overlays) if path and path != STANDARD_OUTPUT]
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("the points and the overlay cannot go to the same file")
    for path in paths:
        refuse_overwrite(path, inputs)
    return [Job(*parts) for parts in zip(sources, rows, overlays, strict=True)]


def _is_folder(target: str) -> bool:
    path = Path(target)
    return target.endswith(("/", os.sep)) or path.is_dir() or not (path.suffix or path.exists())


def _outputs(target: str | None, sources: list[str], suffix: str) -> list[Path | None]:
    """A path for each source: `target` itself, or a file in it that is named after the source."""
    if target is None:
        return [None] * len(sources)
    if target == "-" or not _is_folder(target):
        if len(sources) > 1:
            raise InputError(f"several sources need a folder, and {target} is a file's name")
        return [Path(target)]
    stems = [
        re.sub(r"\W+", "_", source_name(source)) if is_live(source) else Path(source).resolve().stem
        for source in sources
    ]
    return [Path(target, stem + suffix) for stem in unique_stems(stems)]


@contextmanager
def _stopping() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into an event, so that files end between two frames."""
    stop = threading.Event()

    def ask(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    signals = (signal.SIGINT, signal.SIGTERM) * (
        threading.current_thread() is threading.main_thread()
    )
    before = [signal.signal(number, ask) for number in signals]
    try:
        yield stop
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)


def _let_go_of_a_closed_pipe() -> None:
    """Keeps Python from complaining, as it exits, of rows that nobody was left to read."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
