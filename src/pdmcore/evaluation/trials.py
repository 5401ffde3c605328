"""Running a fitter on labelled images, once or across folds."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.batch import map_with
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError, InputTypeError
from pdmcore.evaluation.boxes import bounding_box, boxes_by_sample
from pdmcore.evaluation.report import Report
from pdmcore.progress import progress_bar
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.samples import Samples
from pdmcore.shape.splits import deal_folds, group_numbers

# Without `fails_above`, a fit fails beyond this share of the labels' median box diagonal. On a face
# that is near the customary 8% of the distance between the outer eye corners.
FAILING_SHARE = 0.035
# Samples in one task of an executor: enough to outweigh sending the model along.
SAMPLES_A_TASK = 16


@dataclass(frozen=True, eq=False)
class _Part:
    """Some samples, their places in the whole set, and each one's boxes."""

    data: Dataset
    indices: Array
    boxes: list[Array]


@dataclass(frozen=True, eq=False)
class _Trial:
    sample: int
    box: Array
    points: Array
    lost: bool
    model_error: float


def evaluate(
    fitter: Any,
    data: Dataset,
    *,
    boxes: Any = None,
    starts: int = 3,
    relative_to: Sequence[int | str] | None = None,
    fails_above: float | None = None,
    shape_model: ShapeModel | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: bool = False,
) -> Report:
    """Fits each labelled image from each of its start boxes and measures the distances.

    Args:
        fitter: a trained model, or any callable `(image, box)` that returns (points, 2), something
            with `.points`, or None.
        boxes: for each sample one box or several; or a mapping from the names of samples or their
            images to those, which tests only the samples named. By default `starts` boxes a
            sample, from `start_boxes` with `seed`.
        relative_to: two points, by index or name. Errors are then percent of their distance.
        fails_above: the error beyond which a fit has failed; by default 3.5% of the diagonal of
            the labels' median box.
        shape_model: by which to split the error into its two parts, in place of the fitter's own.
        executor: runs the fits; the result is the same as without.
    """
    if isinstance(fitter, type) or not (hasattr(fitter, "fit") or callable(fitter)):
        raise InputTypeError("evaluate takes a trained model or a function of (image, box)")
    starts_of = _checked_starts(data, boxes, starts, seed)
    tested = np.flatnonzero([len(some) for some in starts_of])
    report = _reporter(data, tested, relative_to, fails_above)
    chunks = np.array_split(tested, -(-len(tested) // SAMPLES_A_TASK))
    parts = [_part(data, chunk, starts_of) for chunk in chunks]
    return report(_run(partial(_fit_part, fitter, shape_model), parts, executor, "fits", progress))


def cross_validate(
    method: Any,
    data: Dataset,
    *,
    folds: int | Iterable[Sequence[int]] = 5,
    groups: Sequence[Any] | None = None,
    boxes: Any = None,
    starts: int = 3,
    relative_to: Sequence[int | str] | None = None,
    fails_above: float | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Any,
) -> Report:
    """Evaluates each sample with a fitter trained on the other folds.

    Args:
        method: `Cascade`, `ASM` or `AAM`, or any callable that takes a Dataset and `options` and
            returns a fitter for `evaluate`.
        folds: how many, at most one a group; or each fold's test indices.
        groups: each sample's subject, in place of the Dataset's. No group is on both sides.
        seed: for the folds and the boxes.
        executor: runs the folds; the result is the same as without.
        options: for training. The other arguments are those of `evaluate`.
    """
    train = getattr(method, "train", method)
    if not callable(train) or (hasattr(method, "fit") and not isinstance(method, type)):
        raise InputTypeError("cross_validate takes a method such as pdmcore.ASM, not a model")
    if getattr(method, "__module__", None) == "pdmcore.fitters":
        options.setdefault("detector", False)  # every fit here has a box
    starts_of = _checked_starts(data, boxes, starts, seed)
    numbers = group_numbers(Samples.of(data, groups).groups, len(data))
    tests = deal_folds(numbers, folds, seed) if isinstance(folds, int) else folds
    tasks = []
    for test in tests:
        indices = np.array(test)
        if indices.dtype.kind not in "iu" or not np.isin(indices, range(len(data))).all():
            raise InputError(f"a fold is a list of indices from 0 to {len(data) - 1}")
        tested = indices[[len(starts_of[index]) > 0 for index in indices]]
        if len(tested):
            rest = np.flatnonzero(~np.isin(numbers, numbers[indices]))
            others = data.subset(rest)
            if groups is not None:
                others.groups = [groups[index] for index in rest.tolist()]
            tasks.append((others, _part(data, tested, starts_of)))
    if not tasks:
        raise InputError("no fold has a sample to test")
    tested = np.concatenate([part.indices for _, part in tasks])
    report = _reporter(data, tested, relative_to, fails_above)
    return report(_run(partial(_train_and_fit, train, options), tasks, executor, "folds", progress))


def _checked_starts(data: Dataset, boxes: Any, starts: int, seed: int) -> list[Array]:
    if not isinstance(data, Dataset):
        raise InputTypeError(f"expected a pdmcore.Dataset, not {type(data).__name__}")
    if Samples.of(data).shapes.shape[2] != 2:
        raise InputError("fitting takes 2-D shapes on images, and these are 3-D")
    return boxes_by_sample(data, boxes, starts, seed)


def _part(data: Dataset, indices: Array, boxes: list[Array]) -> _Part:
    return _Part(data.subset(indices), indices, [boxes[index] for index in indices])


def _run(
    work: Callable[[Any], list[_Trial]],
    tasks: Sequence[Any],
    executor: Executor | None,
    label: str,
    progress: bool,
) -> list[_Trial]:
    results = map_with(work, tasks, executor)
    trials = [
        trial for some in progress_bar(results, label, progress, len(tasks)) for trial in some
    ]
    return sorted(trials, key=lambda trial: trial.sample)


def _train_and_fit(
    train: Callable[..., Any], options: dict[str, Any], task: tuple[Dataset, _Part]
) -> list[_Trial]:
    others, part = task
    try:
        fitter = train(others, **options)
    except InputError as error:
        raise InputError(f"in a fold that trains on {len(others)} samples: {error}") from error
    return _fit_part(fitter, None, part)


def _fit_part(fitter: Any, shape_model: ShapeModel | None, part: _Part) -> list[_Trial]:
    labels = part.data.shapes
    if getattr(fitter, "n_points", labels.shape[1]) != labels.shape[1]:
        raise InputError(f"the model has {fitter.n_points} points, the labels {labels.shape[1]}")
    shape_model = shape_model or getattr(fitter, "shape_model", None)
    nearest = shape_model.project(labels) if shape_model else None
    trials = []
    for at, sample in enumerate(part.indices):
        image, model_error = part.data.image(at), np.nan
        if nearest is not None:
            model_error = np.nanmean(np.linalg.norm(nearest[at] - labels[at], axis=1))
        for box in part.boxes[at]:
            start = tuple(box.tolist())
            fit = fitter.fit(image, box=start) if hasattr(fitter, "fit") else fitter(image, start)
            found = np.full(labels.shape[1:], np.nan) if fit is None else fit
            points = np.array(getattr(found, "points", found), dtype=float)
            if points.shape != labels.shape[1:]:
                raise InputError(
                    f"the fitter gave {points.shape} for {part.data.describe(at)}, "
                    f"whose labels are {labels.shape[1:]}"
                )
            lost = fit is None or getattr(fit, "status", None) == "lost"
            trials.append(_Trial(int(sample), box, points, lost, model_error))
    return trials


def _reporter(
    data: Dataset, tested: Array, relative_to: Sequence[int | str] | None, fails_above: float | None
) -> Callable[[list[_Trial]], Report]:
    """Checks how errors are to be measured before any work is done."""
    factors = np.ones(len(data)) if relative_to is None else _percent(data, tested, relative_to)
    if fails_above is None:
        boxes = bounding_box(data.shapes[tested])
        diagonals = np.linalg.norm(boxes[:, 2:] - boxes[:, :2], axis=1) * factors[tested]
        fails_above = FAILING_SHARE * float(np.median(diagonals))
    if not 0 < fails_above < np.inf:
        raise InputError(f"fails_above must be positive, not {fails_above}")
    return partial(_report, data, factors, "px" if relative_to is None else "%", float(fails_above))


def _report(
    data: Dataset, factors: Array, unit: str, fails_above: float, trials: list[_Trial]
) -> Report:
    samples = np.array([trial.sample for trial in trials])
    points, labels = np.array([trial.points for trial in trials]), data.shapes[samples]
    distances = np.linalg.norm(points - labels, axis=2) * factors[samples, None]
    labelled = ~np.isnan(labels[..., 0])
    distances[labelled & (labelled & ~np.isfinite(distances)).any(axis=1, keepdims=True)] = np.inf
    return Report(
        samples,
        [data.names[sample] for sample in samples],
        np.array([trial.box for trial in trials]),
        points,
        distances,
        np.array([trial.model_error for trial in trials]) * factors[samples],
        np.array([trial.lost for trial in trials]),
        unit,
        fails_above,
    )


def _percent(data: Dataset, tested: Array, pair: Sequence[int | str]) -> Array:
    """For each sample, what turns pixels into percent of the distance between two points."""
    names, count = data.point_names or [], data.shapes.shape[1]
    ends = [names.index(end) if isinstance(end, str) and end in names else end for end in pair]
    if len(ends) != 2 or any(end not in range(count) for end in ends):
        raise InputError(f"relative_to takes two points, by name or from 0 to {count - 1}: {pair}")
    lengths = np.linalg.norm(data.shapes[:, int(ends[0])] - data.shapes[:, int(ends[1])], axis=1)
    if len(bad := tested[~(lengths[tested] > 0)]):
        raise InputError(
            f"points {tuple(pair)} of {data.describe(int(bad[0]))} coincide or are missing"
        )
    return np.asarray(100 / np.where(lengths > 0, lengths, np.nan))
