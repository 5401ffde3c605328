"""`pdmcore demo`: from unlabelled pictures to a tracked clip, on rendered hands."""

import argparse
import json
from pathlib import Path
from time import perf_counter

import numpy as np

from pdmcore import autolabel, drawing, synthetic
from pdmcore._base.arrays import Array
from pdmcore._base.files import writing
from pdmcore._base.warnings import warn
from pdmcore.cli.shared.options import add_force
from pdmcore.cli.shared.outputs import replacing
from pdmcore.errors import DependencyError
from pdmcore.evaluation import start_boxes
from pdmcore.fitters import FITTERS, Network
from pdmcore.images import write_image
from pdmcore.model.model import Model
from pdmcore.model.tracker import Tracker
from pdmcore.timing import time_fits
from pdmcore.video import VideoWriter

EXAMPLE = "pdmcore demo -o demo-output"

_FILES = ("hand.pdm", "fits.png", "tracked.mp4", "bending.pdm", "bending.mp4")
_TRAINING_PICTURES = 40  # a few dozen, as a user would bring
_UNSEEN_PICTURES = 12  # one contact sheet of four by three
_FRAMES = 120  # four seconds of video


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo-output"), help="a folder (demo-output)"
    )
    parser.add_argument("--method", choices=FITTERS, default="cascade", help="the fitter (cascade)")
    parser.add_argument(
        "--bending", action="store_true", help="also train a Network on fingers that fold"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_force(parser)


def run(arguments: argparse.Namespace) -> int:
    """Labels, trains, fits and tracks, saying what each step achieved."""
    outputs = [arguments.output / name for name in _FILES]
    with replacing("demo", outputs, force=arguments.force):
        _show(arguments)
    return 0


def _show(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.output
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    figures: dict[str, float] = {}

    def say(sentence: str, **new: float) -> None:
        figures.update(new)
        if not arguments.json:
            print(sentence.format(**figures, folder=folder), flush=True)

    pictures = [synthetic.hand(seed).image for seed in range(_TRAINING_PICTURES)]
    data, _ = autolabel.label_set(pictures, autolabel.hand, progress=True)
    say(
        "labelled {labelled} of {pictures} rendered hands, with no clicking",
        labelled=len(data),
        pictures=len(pictures),
    )

    begun = perf_counter()
    model = FITTERS[arguments.method].train(data, progress=True)
    model.save(folder / "hand.pdm")
    say(
        "trained in {training_seconds:.0f} s: {folder}/hand.pdm, {model_megabytes:.2f} MB",
        training_seconds=perf_counter() - begun,
        model_megabytes=len(model.to_bytes()) / 1e6,
    )
    say(
        "fitted unseen hands to {error_pixels:.2f} px of their true outlines, "
        "in {fit_microseconds:.0f} microseconds each: {folder}/fits.png",
        **_fit(model, folder),
    )
    say(
        "tracked {frames_held} of {frames} frames, "
        "in {frame_microseconds:.0f} microseconds each: {folder}/tracked.mp4",
        **_track(model, folder / "tracked.mp4"),
    )
    if arguments.bending:
        try:
            say(
                "a Network tracked folding fingers in {bending_frames_held} of {frames} frames, "
                "in {bending_frame_microseconds:.0f} microseconds each: {folder}/bending.mp4",
                **_bend(folder),
            )
        except DependencyError as error:
            warn(f"the folding fingers are left out: {error}")
    if arguments.json:
        print(json.dumps(figures))


def _bend(folder: Path) -> dict[str, float]:
    network = Network.train(synthetic.hands(_TRAINING_PICTURES, fold=1), progress=True)
    network.save(folder / "bending.pdm")
    tracked = _track(network, folder / "bending.mp4", fold=1)
    return {f"bending_{name}": value for name, value in tracked.items()}


def _fit(model: Model, folder: Path) -> dict[str, float]:
    scenes = [synthetic.hand(_TRAINING_PICTURES + seed) for seed in range(_UNSEEN_PICTURES)]
    boxes = start_boxes([scene.points for scene in scenes], starts=1)[:, 0]
    fits, seconds = time_fits(model, [scene.image for scene in scenes], boxes)
    pictures = []
    distances = []
    for scene, fit in zip(scenes, fits, strict=True):
        pictures.append(drawing.canvas(scene.image))
        drawing.draw_shape(pictures[-1], fit.points, model.contours)
        # The automatic points are not the renderer's, so the two are compared as outlines.
        # The ends are left out, because each cuts the wrist at a place of its own.
        distances.append(_distances_to_outline(scene.points[1:-1], fit.points))
    write_image(folder / "fits.png", drawing.contact_sheet(pictures, cell=400))
    return {
        "error_pixels": float(np.mean(distances)),
        "fit_microseconds": float(np.median(seconds)) * 1e6,
    }


def _distances_to_outline(points: Array, outline: Array) -> Array:
    """From each point to the nearest of the segments that join the outline's points."""
    segments = np.diff(outline, axis=0)
    offsets = points[:, None] - outline[:-1]  # (points, segments, 2)
    along = (offsets * segments).sum(axis=2) / (segments**2).sum(axis=1)
    nearest = np.clip(along, 0, 1)[..., None] * segments
    distances: Array = np.linalg.norm(offsets - nearest, axis=2).min(axis=1)
    return distances


def _track(model: Model, path: Path, *, fold: float = 0) -> dict[str, float]:
    tracker = Tracker(model)
    held = 0
    seconds = []
    with VideoWriter(path, fps=30) as video:
        for scene in synthetic.clip(_FRAMES, seed=1, fold=fold):
            begun = perf_counter()
            tracks = tracker.update(scene.image, whole_search=True)
            seconds.append(perf_counter() - begun)
            picture = drawing.canvas(scene.image)
            for track in tracks:
                drawing.draw_shape(picture, track.points, model.contours, visible=track.visibility)
            video.write(picture)
            held += len(tracks)
    return {
        "frames": _FRAMES,
        "frames_held": held,
        "frame_microseconds": float(np.median(seconds)) * 1e6,
    }
