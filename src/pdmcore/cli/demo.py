"""`pdmcore demo`: from unlabelled pictures to a tracked clip, on rendered hands."""

import argparse
import json
from pathlib import Path
from time import perf_counter

import numpy as np

from pdmcore import autolabel, drawing, synthetic
from pdmcore.evaluation import start_boxes
from pdmcore.fitters import FITTERS
from pdmcore.images import write_image
from pdmcore.model import Model
from pdmcore.timing import time_fits
from pdmcore.tracking import Tracker
from pdmcore.video import VideoWriter

EXAMPLE = "pdmcore demo -o demo-output"

_TRAINING_PICTURES, _UNSEEN_PICTURES, _FRAMES = 40, 12, 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declares the command's arguments."""
    parser.add_argument(
        "-o", "--output", type=Path, default=Path("demo-output"), help="a folder (demo-output)"
    )
    parser.add_argument("--method", choices=FITTERS, default="cascade", help="the fitter (cascade)")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> int:
    """Labels, trains, fits and tracks, saying what each step achieved."""
    folder: Path = arguments.output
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
        **_track(model, folder),
    )
    if arguments.json:
        print(json.dumps(figures))
    return 0


def _fit(model: Model, folder: Path) -> dict[str, float]:
    scenes = [synthetic.hand(_TRAINING_PICTURES + seed) for seed in range(_UNSEEN_PICTURES)]
    boxes = start_boxes([scene.points for scene in scenes], starts=1)[:, 0]
    fits, seconds = time_fits(model, [scene.image for scene in scenes], boxes)
    pictures, distances = [], []
    for scene, fit in zip(scenes, fits, strict=True):
        pictures.append(drawing.canvas(scene.image))
        drawing.draw_shape(pictures[-1], fit.points, model.contours)
        # The automatic points are not the renderer's, so the two are compared as outlines.
        fitted, true = fit.points @ (1, 1j), scene.points[1:-1, None] @ (1, 1j)
        edges = np.diff(fitted)
        along = np.clip(((true - fitted[:-1]) / edges).real, 0, 1)
        distances.append(abs(true - fitted[:-1] - along * edges).min(axis=1))
    write_image(folder / "fits.png", drawing.contact_sheet(pictures, cell=400))
    return {
        "error_pixels": float(np.mean(distances)),
        "fit_microseconds": float(np.median(seconds)) * 1e6,
    }


def _track(model: Model, folder: Path) -> dict[str, float]:
    tracker, held, seconds = Tracker(model), 0, []
    with VideoWriter(folder / "tracked.mp4", 30) as video:
        for scene in synthetic.clip(_FRAMES, seed=1):
            begun = perf_counter()
            tracks = tracker.update(scene.image)
            seconds.append(perf_counter() - begun)
            picture = drawing.canvas(scene.image)
            for track in tracks:
                drawing.draw_shape(picture, track.points, model.contours)
            video.write(picture)
            held += len(tracks)
    return {
        "frames": _FRAMES,
        "frames_held": held,
        "frame_microseconds": float(np.median(seconds)) * 1e6,
    }
