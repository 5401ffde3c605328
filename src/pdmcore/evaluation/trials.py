"""Measuring a trained fitter, or a method across folds."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.batch import map_with
from pdmcore._base.progress import progress_bar
from pdmcore._base.warnings import warn
from pdmcore.data.dataset import Dataset
from pdmcore.data.signatures import signatures_of
from pdmcore.errors import InputError, InputTypeError
from pdmcore.evaluation.boxes import StartBoxes, checked_boxes, completed, start_boxes
from pdmcore.evaluation.report import ONE_SCENE, Report
from pdmcore.evaluation.running import FitsFromBox, Fitter, Task, Trial, run_trials, shape_model_of
from pdmcore.evaluation.scoring import Scorer
from pdmcore.label_checks.checks import warn_of_predictions
from pdmcore.model.model import Model
from pdmcore.shape.folds import check_foldable, group_numbers, members_of
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.samples import Samples
from pdmcore.shape.scenes import copies_of, scene_folds

# Samples in one task of an executor: enough to outweigh sending the model along.
SAMPLES_A_TASK = 16

Item = TypeVar("Item")


@runtime_checkable
class Trainable(Protocol):
    """A method such as `Cascade`, whose `train` takes a Dataset and options."""

    @property
    def train(self) -> Callable[..., Fitter]:
        """Makes a fitter."""


def evaluate(
    fitter: Fitter,
    data: Dataset,
    *,
    boxes: StartBoxes | None = None,
    starts: int = 3,
    relative_to: Sequence[int | str] | None = None,
    fails_above: float | None = None,
    shape_model: ShapeModel | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: bool = False,
) -> Report:
    """Measures a fitter on labelled images: with no box, and from each start box.

    It warns if the model was trained on any of the pictures.

    Args:
        fitter: a trained model, or any callable `(image, box)` that returns (points, 2), something
            with `.points`, or None. Only a model with a detector is also tried with no box.
        data: the labelled images. A third coordinate is ignored.
        boxes: for each sample one box or several; or a mapping from the names of samples or their
            images to those, which tests only the samples named. By default they come from
            `start_boxes`: the labels' box, moved by up to 8% and resized by up to 10%.
        starts: the number of default boxes for each sample.
        relative_to: two points, by index or name. Errors are then percent of their distance, and
            otherwise pixels.
        fails_above: the error beyond which a fit has failed; by default 3.5% of the diagonal of
            the labels' median box.
        shape_model: in place of the fitter's own, or for a function, which has none. It splits the
            error into `Report.model_error` and `Report.fitting_error`, and places missing points
            for the boxes.
        seed: for the default boxes.
        executor: any `concurrent.futures.Executor`, to run the fits. The result is the same as
            without. Images travel as paths, so workers need the same files at the same place.
        progress: whether to show a progress bar.
    """
    if isinstance(fitter, type) or not (isinstance(fitter, FitsFromBox) or callable(fitter)):
        raise InputTypeError("evaluate takes a trained model or a function of (image, box)")
    data = _in_two_dimensions(data).with_points(getattr(fitter, "point_names", None))
    warn_of_predictions(data)
    shape_model = shape_model_of(fitter, data.shapes.shape[1], shape_model)
    whole_shapes = completed(data.shapes, shape_model)
    boxes_of = _boxes_by_sample(data, whole_shapes, boxes, starts, seed)
    tested = np.flatnonzero([len(some) for some in boxes_of])
    scorer = Scorer(data, whole_shapes, tested, relative_to=relative_to, fails_above=fails_above)
    chunks = np.array_split(tested, math.ceil(len(tested) / SAMPLES_A_TASK))
    tasks = [Task.of(data, chunk, boxes_of) for chunk in chunks]
    trials = _run(partial(run_trials, fitter, shape_model), tasks, executor, "fits", progress)
    fingerprints = fitter.training.get("fingerprints") if isinstance(fitter, Model) else None
    report = scorer.report(trials, fingerprints=fingerprints)
    if report.overlap:
        warn(report.overlap)
    return report


def cross_validate(
    method: Trainable | Callable[..., Fitter],
    data: Dataset,
    *,
    folds: int | Iterable[Sequence[int]] = 5,
    groups: Sequence[Hashable] | None = None,
    boxes: StartBoxes | None = None,
    starts: int = 3,
    relative_to: Sequence[int | str] | None = None,
    fails_above: float | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Any,
) -> Report:
    """Evaluates each sample with a fitter trained on the other folds.

    Folds are dealt by the pixels and not by file names. A picture's objects and its copies share a
    fold. So do the samples of a group or, with no groups, those of a scene: frames that are nearly
    alike or share their surroundings. A scene that is most of the set is cut into stretches of
    neighbouring frames, with a warning that the figures describe that scene alone.

    The arguments that are not listed here are those of `evaluate`.

    Args:
        method: `Cascade`, `ASM`, `AAM` or `Network`, or any callable that takes a Dataset and
            `options` and returns a fitter for `evaluate`.
        folds: how many, of which there is at most one for each group or scene. Or each fold's test
            indices, whose groups and copies are then kept out of its training.
        groups: each sample's subject, in place of the Dataset's. Give them for what pixels do not
            show: several photos of one subject, or rotated or mirrored copies.
        seed: for the folds and the boxes. It is not passed on to training.
        executor: runs the folds; the result is the same as without.
        options: for training. `detector=False` saves time, and leaves only the figures from boxes.
    """
    train = method.train if isinstance(method, Trainable) else method
    if not callable(train) or (isinstance(method, FitsFromBox) and not isinstance(method, type)):
        raise InputTypeError("cross_validate takes a method such as pdmcore.ASM, not a model")
    data = _in_two_dimensions(data)
    if groups is not None:
        data = data.replace(groups=groups)
    whole_shapes = completed(data.shapes)
    boxes_of = _boxes_by_sample(data, whole_shapes, boxes, starts, seed)
    has_boxes = np.array([len(some) > 0 for some in boxes_of])
    if isinstance(folds, int | np.integer):
        splits = _dealt_splits(data, int(folds), seed)
    else:
        splits = _given_splits(data, folds)
    tasks = [
        (data.subset(others), Task.of(data, test[has_boxes[test]], boxes_of))
        for others, test in splits
        if has_boxes[test].any()
    ]
    if not tasks:
        raise InputError("no fold has a sample to test")
    tested = np.concatenate([task.indices for _, task in tasks])
    scorer = Scorer(data, whole_shapes, tested, relative_to=relative_to, fails_above=fails_above)
    redraw = partial(start_boxes, starts=starts, seed=seed) if boxes is None else None
    work = partial(_train_and_run, train, options, redraw)
    report = scorer.report(_run(work, tasks, executor, "folds", progress))
    if report.one_scene:
        warn(ONE_SCENE)
    return report


def _in_two_dimensions(data: Dataset) -> Dataset:
    if not isinstance(data, Dataset):
        raise InputTypeError(f"expected a pdmcore.Dataset, not {type(data).__name__}")
    if Samples.of(data).shapes.shape[2] == 3 and not data.has_images:
        raise InputError("fitting takes shapes on images, and these are 3-D with no images")
    return data.without_depth()


def _boxes_by_sample(
    data: Dataset, whole_shapes: Array, boxes: StartBoxes | None, starts: int, seed: int
) -> list[Array]:
    if boxes is None:
        return list(start_boxes(whole_shapes, starts=starts, seed=seed))
    return checked_boxes(data, boxes)


def _dealt_splits(data: Dataset, folds: int, seed: int) -> list[tuple[Array, Array]]:
    """Each fold's indices to train on, and to test."""
    check_foldable(group_numbers(data.groups, len(data)), folds)
    of_sample = scene_folds(data, folds=folds, seed=seed).of_sample
    return [(np.setdiff1d(range(len(data)), test), test) for test in members_of(of_sample)]


def _given_splits(data: Dataset, folds: Iterable[Sequence[int]]) -> list[tuple[Array, Array]]:
    """The same for a user's test indices. What would give a test away is not trained on."""
    problem = f"folds is a number, or a list of lists of indices from 0 to {len(data) - 1}"
    if not isinstance(folds, Iterable):
        raise InputTypeError(problem)
    tests = [np.array(test) for test in folds]
    for test in tests:
        if (
            test.ndim != 1
            or test.dtype.kind not in "iu"
            or not np.isin(test, range(len(data))).all()
        ):
            raise InputError(problem)
    groups = group_numbers(data.groups, len(data))
    copies = copies_of(signatures_of(data), tests)
    return [
        (np.flatnonzero(~is_copy & ~np.isin(groups, groups[test])), test)
        for test, is_copy in zip(tests, copies, strict=True)
    ]


def _train_and_run(
    train: Callable[..., Fitter],
    options: dict[str, Any],
    redraw: Callable[[Array], Array] | None,
    fold: tuple[Dataset, Task],
) -> list[Trial]:
    """One fold's trials. `redraw` makes start boxes for shapes, unless the user gave the boxes."""
    others, task = fold
    try:
        fitter = train(others, **options)
    except InputError as error:
        raise InputError(f"in a fold that trains on {len(others)} samples: {error}") from error
    labels = task.data.shapes
    shape_model = shape_model_of(fitter, labels.shape[1], None)
    if redraw is not None and shape_model is not None and np.isnan(labels).any():
        # As in `evaluate`, a box takes in the missing points where this fitter expects them.
        task = replace(task, boxes=list(redraw(shape_model.complete(labels))))
    return run_trials(fitter, shape_model, task)


def _run(
    work: Callable[[Item], list[Trial]],
    tasks: Sequence[Item],
    executor: Executor | None,
    label: str,
    progress: bool,
) -> list[Trial]:
    results = progress_bar(map_with(work, tasks, executor), label, progress, len(tasks))
    return [trial for some in results for trial in some]
