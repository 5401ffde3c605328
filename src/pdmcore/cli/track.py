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
        help="a video, a TIFF or DICOM stack, a folder of frames, a camera's index or a stream's "
        "URL",
    )
    add(
        "-o",
        "--output",
        help="where the points go: a .csv, .jsonl, .slp or .h5 file; a folder, in which each "
        "source gets a file; or - for standard output (default: standard output, unless "
        "--overlay, --show or --json is given)",
    )
    add(
        "--format",
        "--to",
        choices=FORMATS,
        help="the format of the points (default: by the suffix of -o, or csv)",
    )
    add(
        "--visibility",
        action="store_true",
        help="add to CSV each point's chance of being in view; JSON Lines always has it",
    )
    add(
        "--uncertainty",
        action="store_true",
        help="add to CSV each point's expected error, and whether the frame lies in a gap that "
        "was filled",
    )
    add(
        "--overlay",
        metavar="VIDEO",
        help="write a video with the tracks drawn on it: a .mp4, .mov, .avi or .mkv file, or a "
        "folder",
    )
    add(
        "--show",
        action="store_true",
        help="show the tracks in a window; q or Esc ends the run. It needs opencv-python, not the "
        "headless build",
    )
    add(
        "--objects",
        type=whole_number(least=1),
        metavar="N",
        help="exactly N objects are always there, and each keeps its id. This overrides "
        "--max-objects, and adds the columns of --visibility and --uncertainty",
    )
    add(
        "--names",
        type=lambda words: words.split(","),
        help="as --objects, with a name for each, in the order in which they first lie from the "
        "left: male,female",
        metavar="NAME,NAME",
    )
    add(
        "--smoothing",
        type=float,
        default=1.0,
        help="how strongly the points are smoothed over time; 0 for not at all (default: 1)",
    )
    add(
        "--max-gap",
        type=float,
        default=0.25,
        help="in a recording, the longest absence of an object that is filled in by interpolation "
        "(default: 0.25)",
        metavar="SECONDS",
    )
    manner = parser.add_mutually_exclusive_group().add_argument
    manner(
        "--live",
        action="store_true",
        help="track a recording as if it were a camera: forwards only, with each row written as "
        "its frame comes",
    )
    manner(
        "--no-lag",
        action="store_true",
        help="refuse a source that cannot be tracked and smoothed both ways, such as a camera",
    )
    add(
        "--fps",
        type=float,
        help="frames a second, in place of the source's own times (default: its own, or 30 if it "
        "has none)",
    )
    add(
        "--max-frames",
        type=whole_number(least=1),
        metavar="N",
        help="stop after N frames (default: at the source's end)",
    )
    add(
        "--timeout",
        type=float,
        default=10.0,
        help="give up on a stream that is silent for so long (default: 10)",
        metavar="SECONDS",
    )
    add("--json", action="store_true", help="print the summary as JSON, one line for each source")
    add_search(parser)
    add_levels(parser)
    add_jobs(parser, "how many recordings to track at once")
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
