"""Cross-validated model error (Thimm and Luettin, Optimal Parameterization of Point Distribution
Models, section 4)."""

import math
import os
from collections.abc import Hashable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from pdmcore._base.arrays import Array
from pdmcore._base.batch import map_with
from pdmcore._base.progress import progress_bar
from pdmcore.errors import InputError
from pdmcore.shape.alignment import find_mirrored
from pdmcore.shape.components import Components
from pdmcore.shape.distribution import Distribution
from pdmcore.shape.folds import group_numbers
from pdmcore.shape.held_out import Aligner, SplitResult, measure_split
from pdmcore.shape.samples import Samples, ShapeSet
from pdmcore.shape.splits import training_sizes
from pdmcore.shape.study import ModelErrorStudy, half_width

# More would mostly wait for the interpreter, and each holds copies of the shapes.
_MOST_THREADS = 4


def estimate_model_error(
    data: ShapeSet,
    *,
    train_sizes: Sequence[int] | int = 6,
    splits: int = 30,
    seed: int = 0,
    groups: Sequence[Hashable] | None = None,
    alignment: str = "procrustes",
    anchor: int = 0,
    reflect: bool | None = None,
    confidence: float = 0.95,
    precision: float | None = None,
    max_splits: int = 300,
    executor: Executor | None = None,
    progress: bool = False,
) -> ModelErrorStudy:
    """Measures how near a model with each number of modes comes to shapes that it has not seen.

    Each random split builds a model from its training shapes, and finds the nearest model shape to
    each test shape. The method is that of Thimm and Luettin, *Optimal Parameterization of Point
    Distribution Models* (IDIAP-RR 98-01). It needs no images.

    Args:
        data: a Dataset or an array (n, points, dims), 2-D or 3-D. NaN is a missing point. A point
            that no training shape of a split has is left out of that split's error.
        train_sizes: the training sizes, or how many to spread evenly up to nine tenths of the set.
        splits: the number of random splits at each size.
        seed: for the splits.
        groups: each shape's subject, in place of the Dataset's. No group is on both sides.
        alignment: "procrustes", which trained models use and which alone takes missing points;
            "anchor", which scales each shape to unit size and moves one point to the origin, as the
            paper does; or "none".
        anchor: the index of the point that the "anchor" alignment moves to the origin.
        reflect: whether Procrustes alignment may mirror. By default, if the set mixes handedness.
        confidence: of the Student-t intervals.
        precision: adds splits until every interval at the largest size is within this of its
            estimate, in the labels' units.
        max_splits: the most splits that `precision` may lead to.
        executor: runs the splits, in place of up to four threads. The result is the same.
        progress: whether to show a progress bar.
    """
    if splits < 2:
        raise InputError(f"a confidence interval takes 2 splits or more, not {splits}")
    if not 0 < confidence < 1:
        raise InputError(f"confidence is a share such as 0.95, not {confidence}")
    if precision is not None and not precision > 0:
        raise InputError(f"precision must be positive, not {precision}")
    samples = Samples.of(data, groups)
    everything = np.arange(len(samples.shapes))
    numbers = group_numbers(samples.groups, len(everything))
    sizes = training_sizes(train_sizes, numbers)
    aligner = Aligner(samples.shapes, find_mirrored(samples.shapes, reflect), alignment, anchor)
    final = aligner.model_of(everything)
    measure = partial(measure_split, aligner, numbers, sizes, final, seed)
    results: list[SplitResult] = []
    # The matrices are small: more BLAS threads only wait for each other.
    with threadpool_limits(1), ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as own:
        while len(results) < splits:
            batch = range(len(results), splits)
            outcomes = map_with(measure, batch, executor or own)
            results.extend(progress_bar(outcomes, "splits", progress, len(batch)))
            widest = half_width(np.array([one.errors[:, -1] for one in results]), confidence).max()
            if precision is not None and widest > precision:
                # An interval narrows as the root of the number of splits.
                splits = min(math.ceil(splits * (widest / precision) ** 2), max_splits)
    offsets, _ = aligner.offsets(everything, final)
    maxima = zip(*(one.maxima for one in results), strict=True)
    return ModelErrorStudy(
        train_sizes=sizes,
        split_errors=np.array([one.errors for one in results]),
        paired_errors=np.array([one.paired for one in results]),
        max_error_95=np.array([np.percentile(np.hstack(size), 95, axis=1) for size in maxima]),
        clipped_errors=np.mean([one.clipped for one in results], axis=0),
        distribution=_pooled(results, offsets, final),
        confidence=confidence,
        n_coordinates=final.mean.size,
    )


def _pooled(results: list[SplitResult], offsets: Array, final: Components) -> Distribution:
    """The held-out parameters of every split together; the final model's own where it has more."""
    own = final.modes @ offsets.reshape(len(offsets), -1).T / np.sqrt(final.variances)[:, None]
    pooled = []
    for mode in range(len(own)):
        held_out = [result.scores[mode] for result in results if mode in result.scores]
        pooled.append(np.concatenate(held_out) if held_out else own[mode])
    # A shape that no split happened to hold out must still lie within the observed limits.
    ranges = [
        (min(held.min(), seen.min()), max(held.max(), seen.max()))
        for held, seen in zip(pooled, own, strict=True)
    ]
    return replace(Distribution.of(pooled, len(offsets)), ranges=np.reshape(ranges, (-1, 2)))
