"""`pdmcore track`: follow objects through videos, folders of frames, cameras or streams."""

import argparse
import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from pdmcore._base.batch import run_batch
from pdmcore._base.signals import on_interrupt
from pdmcore._base.wording import printable
from pdmcore.cli.shared.console import INTERRUPTED
from pdmcore.cli.shared.options import (
    add_force,
    add_inputs,
    add_jobs,
    add_levels,
    add_model,
    whole_number,
)
from pdmcore.cli.shared.search_options import add_search, box_of
from pdmcore.cli.shared.track_job import track_source
from pdmcore.cli.shared.track_plan import STANDARD_OUTPUT, plan
from pdmcore.fitters import load
from pdmcore.tracks.files import FORMATS
from pdmcore.video.reading import is_live

EXAMPLE = """pdmcore track hand.pdm clip.mp4 -o points.csv --overlay tracked.mp4
  pdmcore track fly.pdm clip.mp4 --names male,female -o tracks.slp
  pdmcore track hand.pdm 0 --show
  pdmcore track hand.pdm clips/*.mp4 -o points/ --jobs 4"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    add = parser.add_argument
    add_model(parser)
    add_inputs(
        parser,
        "sources",
        metavar="source",
        help="a video, TIFF or DICOM stack, folder of frames, camera index or URL",
    )
    add(
        "-o",
        "--output",
        help="a .csv, .jsonl, .slp or .h5 file, a folder, or - for standard output",
    )
    add("--format", "--to", choices=FORMATS, help="of the rows (default: by the suffix, or csv)")
    add("--visibility", action="store_true", help="add each point's chance of being in view to CSV")
    add("--uncertainty", action="store_true", help="add expected errors and mended gaps to CSV")
    add("--overlay", metavar="VIDEO", help="draw the tracks into a .mp4, .avi or .mkv, or a folder")
    add("--show", action="store_true", help="show the tracks in a window; q or Esc ends the run")
    add(
        "--objects",
        type=whole_number(least=1),
        metavar="N",
        help="exactly so many are always there",
    )
    add("--names", type=lambda words: words.split(","), help="of those, from the left: male,female")
    add("--smoothing", type=float, default=1.0, help="0 for none, more for steadier (default: 1)")
    add("--max-gap", type=float, default=0.25, help="seconds of absence that are filled in (0.25)")
    manner = parser.add_mutually_exclusive_group().add_argument
    manner("--live", action="store_true", help="take a recording as a camera: rows as frames come")
    manner("--no-lag", action="store_true", help="refuse a source that cannot be tracked both ways")
    add("--fps", type=float, help="in place of the source's own times (a folder's default: 30)")
    add("--max-frames", type=whole_number(least=1), metavar="N", help="stop after so many frames")
    add("--timeout", type=float, default=10.0, help="seconds of silence that end a stream (10)")
    add("--json", action="store_true", help="print the summary as JSON, one line a source")
    add_search(parser)
    add_levels(parser)
    add_jobs(parser)
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Tracks each source, going on past those that fail, and prints their summaries."""
    arguments.box = box_of(arguments)
    jobs = plan(arguments)
    model = load(arguments.model)
    report = sys.stderr if jobs[0].rows == STANDARD_OUTPUT else sys.stdout
    # A live source never ends, so none can wait its turn.
    live = [job for job in jobs if is_live(job.source)]
    workers = min(len(jobs), len(live) + (arguments.jobs or os.cpu_count() or 1))
    failures = []
    with _stopping() as stop:
        work = partial(track_source, model, arguments, stop)
        for outcome in run_batch(work, jobs, jobs=workers):
            summary = outcome.value
            if summary is None:
                if not isinstance(outcome.error, BrokenPipeError):
                    failures.append(str(outcome.error))
                continue
            if summary.frames:
                print(json.dumps(summary.figures()) if arguments.json else summary, file=report)
            if summary.error:
                failures.append(f"{summary.error}; the output holds the frames before that")
    for failure in failures:
        print("pdmcore:", printable(failure), file=sys.stderr)
    if failures and len(jobs) > 1:
        print(f"pdmcore: {len(failures)} of {len(jobs)} sources failed", file=sys.stderr)
    if stop.is_set():
        print("pdmcore: interrupted; the output holds the frames so far", file=sys.stderr)
        return INTERRUPTED
    return 1 if failures else 0


@contextmanager
def _stopping() -> Iterator[threading.Event]:
    """Turns the first Ctrl-C or SIGTERM into an event, so that files end between two frames."""
    stop = threading.Event()

    def ask(_: int) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    with on_interrupt(ask):
        yield stop
