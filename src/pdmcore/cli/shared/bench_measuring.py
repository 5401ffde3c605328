"""Timing fits, finds and tracked frames for `pdmcore bench`, with the models taking turns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from pdmcore import timing
from pdmcore._base.arrays import Array
from pdmcore.cli.shared.bench_material import Material
from pdmcore.errors import InputError
from pdmcore.evaluation import start_boxes
from pdmcore.model.fit import Fit
from pdmcore.model.model import Model
from pdmcore.model.tracker import Tracker
from pdmcore.shape.matching import match_finds, object_sizes

# Timing ends when the models have taken so long together.
_ENOUGH_SECONDS = 2.0
# Timing also ends when each model has made so many calls: 40 lie above the 99th percentile.
_ENOUGH_CALLS = 4000


@dataclass(frozen=True)
class Contender:
    """A model on an instruction set."""

    name: str
    model: Model
    instruction_set: str


@dataclass(frozen=True)
class Figures:
    """How one contender did at one kind of work."""

    seconds: Array  # of every timed call
    stages: Array  # the mean seconds in each step, in judging and in the detector
    pictures: int
    lost: int  # the pictures in which it gave no object, or not the labelled one
    error: float | None  # pixels; None without labels


@dataclass(frozen=True)
class Result:
    """A contender's figures for "fit", and for "find" and "track" where those apply."""

    contender: Contender
    figures: dict[str, Figures] = field(default_factory=dict)


@dataclass(frozen=True)
class _Job:
    begin: Callable[[], Callable[..., Any]]  # gives the function that one pass calls
    calls: Sequence[Sequence[object]]
    labels: Array | None


def measure(
    contenders: list[Contender], material: Material, search: dict[str, Any]
) -> list[Result]:
    """Times every contender. `search` holds the options that `find` and `Tracker` share."""
    results = [Result(contender) for contender in contenders]
    jobs = [_jobs_of(contender, material, search) for contender in contenders]
    usual = timing.instruction_set()
    try:
        for work in ("fit", "find", "track"):
            turns = [
                (one, own[work]) for one, own in zip(results, jobs, strict=True) if work in own
            ]
            passes = _take_turns([(one.contender, job) for one, job in turns])
            for (result, job), seconds in zip(turns, passes, strict=True):
                result.figures[work] = _figures(result.contender, job, seconds)
    finally:
        timing.use_instruction_set(usual)
    return results


def _jobs_of(contender: Contender, material: Material, search: dict[str, Any]) -> dict[str, _Job]:
    model, images = contender.model, material.images
    labels = shapes = material.shapes_for(model)
    find: Callable[[Array], list[Fit]] = partial(model.find, **search)
    if shapes is None:
        found = [(image, fit.points) for image in images for fit in find(image)[:1]]
        if not found:
            raise InputError(
                f"{material.name} has no labels, and {contender.name} finds no object in it"
            )
        images, shapes = [image for image, _ in found], np.array([one for _, one in found])
    boxes = map(tuple, start_boxes(shapes, starts=1)[:, 0].tolist())
    jobs = {"fit": _Job(lambda: model.fit, list(zip(images, boxes, strict=True)), labels)}
    if model.has_detector:
        jobs["find"] = _Job(lambda: find, [(image,) for image in material.images], labels)
    if model.has_detector and material.times:
        frames = list(zip(material.images, material.times, strict=True))
        jobs["track"] = _Job(lambda: Tracker(model, **search).update, frames, labels)
    return jobs


def _take_turns(turns: list[tuple[Contender, _Job]]) -> list[Array]:
    """The seconds of each contender's calls. They alternate, so other load slows them alike."""
    seconds = [np.empty(0) for _ in turns]
    while turns and sum(map(np.sum, seconds)) < _ENOUGH_SECONDS:
        if min(map(len, seconds)) >= _ENOUGH_CALLS:
            break
        for at, (contender, job) in enumerate(turns):
            timing.use_instruction_set(contender.instruction_set)
            work = job.begin()
            if not len(seconds[at]):
                job.begin()(*job.calls[0])  # A warm-up: the first call allocates memory.
            seconds[at] = np.append(seconds[at], timing.time_calls(work, job.calls)[1])
    return seconds


def _figures(contender: Contender, job: _Job, seconds: Array) -> Figures:
    """Makes one more pass, since watching the stages takes a little time itself."""
    timing.use_instruction_set(contender.instruction_set)
    work, answers = job.begin(), []
    stages = timing.time_stages(
        contender.model, lambda *call: answers.append(work(*call)), job.calls
    )
    labels = [None] * len(answers) if job.labels is None else job.labels
    lost, errors = np.transpose(list(map(_lost_and_error, answers, labels)))
    error = None if np.isnan(errors).all() else float(np.nanmean(errors))
    return Figures(seconds, stages.mean(axis=0), len(answers), int(lost.sum()), error)


def _lost_and_error(answer: Fit | list[Any], labels: Array | None) -> tuple[bool, float]:
    """Whether the object is lost, and the mean error of its points, or NaN."""
    if isinstance(answer, Fit):
        is_lost, points = answer.status == "lost", answer.points
    elif labels is None:
        return not answer, np.nan
    else:
        shapes = np.array([one.points for one in answer])
        (match,) = match_finds(labels[None], shapes, object_sizes(labels[None]))
        if match < 0:
            return True, np.nan
        is_lost, points = False, shapes[match]
    if labels is None:
        return is_lost, np.nan
    return is_lost, float(np.nanmean(np.linalg.norm(points - labels, axis=1)))
