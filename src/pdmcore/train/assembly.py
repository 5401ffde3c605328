"""From a fitter's trained steps to a whole model file: judge, detector and held-out error."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pdmcore import _core
from pdmcore.arrays import Array
from pdmcore.model_file import Tensors, encode
from pdmcore.progress import progress_bar
from pdmcore.train.detector import train_detector
from pdmcore.train.examples import FOLDS
from pdmcore.train.judge import fit_from, train_judge
from pdmcore.train.session import Session
from pdmcore.train.starts import box_starts, retries

_HELD_OUT_FITS = 400


@dataclass(frozen=True)
class Search:
    """A fitter's steps, in each version: without each fold, then from all the data."""

    kind: str
    steps: list[list[Tensors]]
    tracking_step: int
    finest: float  # the finest scale at which a step samples the image
    colour: bool = False  # whether any step reads colour
    facts: dict[str, Any] = field(default_factory=dict)
    extra: Tensors = field(default_factory=dict)
    wary: bool = False  # whether it needs a wary judge: see `train_judge`


def assemble(session: Session, search: Search) -> bytes:
    """The model file."""
    data, options = session.data, session.options
    stages = iter(progress_bar(range(3), "calibrating", options.progress))
    next(stages)
    judges, tolerance = train_judge(
        session,
        search.finest,
        search.colour,
        lambda version, judge: _core.Model(
            encode(_tensors(session, search, version, judge), search.kind)
        ),
        wary=search.wary,
    )
    next(stages)
    errors, sizes = held_out_errors(session, search, judges)
    tensors = _tensors(session, search, FOLDS, judges[FOLDS]) | search.extra
    next(stages)
    if options.detector:
        tensors["detector"] = train_detector(session)
    next(stages, None)
    training = {
        "images": len(data),
        "seed": options.seed,
        "held_out_error": float(errors.mean()),
        "held_out_median": float(np.median(errors)),
        "held_out_failures": float(np.mean(errors > tolerance / session.space.extent * sizes)),
        "object_size": float(np.median(sizes)),
        "tolerance": tolerance / session.space.extent,
    }
    about = {
        "contours": [(contour.points, contour.closed) for contour in data.contours],
        "mirror": data.mirror,
        "point_names": data.point_names,
        "training": {
            name: float(f"{value:.4g}") if isinstance(value, float) else value
            for name, value in training.items()
        }
        | search.facts,
    }
    return encode(tensors, search.kind, about)


def held_out_errors(session: Session, search: Search, judges: list[Tensors]) -> tuple[Array, Array]:
    """The errors of fits to photos by the versions that have not seen them, and the objects' sizes.

    Both are in the photos' own pixels. Each fit starts from a box as in `evaluate`.
    """
    examples, space, rng = (
        session.examples,
        session.space,
        np.random.default_rng(session.options.seed),
    )
    models = [
        _core.Model(encode(_tensors(session, search, fold, judges[fold]), search.kind))
        for fold in range(FOLDS)
    ]
    photos = np.sort(rng.permutation(examples.n_plain)[:_HELD_OUT_FITS])
    each = min(5, _HELD_OUT_FITS // len(photos))
    errors = []
    for index in photos:
        view = examples.draw(index, 2 * search.finest, colour=search.colour)
        truth = examples.points[index]
        starts = box_starts(
            space, np.tile(truth, (each, 1)), np.full(each, session.turns[index]), rng, 0
        )
        labelled = ~np.isnan(session.data.shapes[index, :, 0])
        for start in space.points(view.place(starts)):
            points = (
                fit_from(models[examples.fold[index]], view.image, start) - view.shift
            ) / view.zoom
            errors.append(abs(points - truth)[labelled].mean())
    scales = np.repeat(examples.poses.scale[photos], each)
    return np.array(errors) * scales, space.extent * scales


def _tensors(session: Session, search: Search, version: int, judge: Tensors) -> Tensors:
    return {
        "shape": session.space.model.to_arrays(),
        "steps": search.steps[version],
        "tracking_step": search.tracking_step,
        "orientations": session.orientations,
        "retries": retries(session.space.extent),
        "judge": judge,
    }
