"""What to label next: shapes that the set lacks (Thimm and Luettin, section 7)."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array, ImageLike, PathLike
from pdmcore._base.progress import progress_bar
from pdmcore.errors import InputError
from pdmcore.shape.distribution import BIN_WIDTH
from pdmcore.shape.model import ShapeModel

# A bin is nearly empty under this share of the lower of the peaks on its two sides.
NEARLY_EMPTY = 0.1
# In standard deviations. Narrower gaps open by chance even in the middle of a set of forty.
LEAST_WIDTH = 0.5


@dataclass(frozen=True, eq=False)
class Gap:
    """A stretch of one mode's parameter that hardly any shape has, with shapes on both sides.

    Attributes:
        mode: counted from 0. Report pages count modes from 1.
        low: where the gap begins, in the mode's standard deviations.
        high: where the gap ends, in the mode's standard deviations.
        beyond: the share of the shapes that lie on the gap's emptier side.
        shape: (points, dims), the mean shape moved to the gap's middle. Such a shape would fill it.
    """

    mode: int
    low: float
    high: float
    beyond: float
    shape: Array = field(repr=False)


@dataclass(frozen=True, eq=False)
class Candidate:
    """An unlabelled image worth labelling.

    Attributes:
        index: its place among the images or frames.
        name: its file's name, or "frame 7" or "image 7".
        gap: the gap that its shape lies nearest.
        distance: from that gap's middle, in half widths of the gap. Under 1 is inside.
        points: (points, 2), what the fitter found.
    """

    index: int
    name: str
    gap: Gap
    distance: float
    points: Array = field(repr=False)


@runtime_checkable
class HasPoints(Protocol):
    """A fitter's result, such as a `Fit`."""

    @property
    def points(self) -> ArrayLike:
        """(points, 2)."""


@runtime_checkable
class Finder(Protocol):
    """What finds objects by itself, such as a trained `Model`."""

    n_points: int

    def find(self, image: Array) -> Sequence[HasPoints]:
        """The objects in an image, best first."""


def find_gaps(model: ShapeModel, *, least_width: float = LEAST_WIDTH) -> list[Gap]:
    """The gaps in `model.distribution`, the most important first.

    A gap is the more important the wider it is, and the more shapes it cuts off.

    Args:
        model: the shape model of the labelled set.
        least_width: of a gap, in standard deviations. Narrower ones open by chance.
    """
    gaps = []
    centres = model.distribution.centres
    for mode, histogram in enumerate(model.distribution.histograms):
        peak_before = np.maximum.accumulate(histogram)
        peak_after = np.maximum.accumulate(histogram[::-1])[::-1]
        sparse = histogram < NEARLY_EMPTY * np.minimum(peak_before, peak_after)
        # The first and last bins are never sparse, so the changes come in pairs.
        for start, stop in np.flatnonzero(np.diff(sparse)).reshape(-1, 2) + 1:
            if (stop - start + 0.5) * BIN_WIDTH < least_width:
                continue
            low, high = (centres[[start, stop]] - BIN_WIDTH / 2).tolist()
            beyond = float(min(histogram[:start].sum(), histogram[stop:].sum()))
            parameters = np.append(np.zeros(mode), (low + high) / 2 * model.variances[mode] ** 0.5)
            gaps.append(Gap(mode, low, high, beyond, model.instance(parameters)))
    deviations = np.sqrt(model.variances)

    def importance(gap: Gap) -> float:
        return float((gap.high - gap.low) * deviations[gap.mode] * gap.beyond)

    return sorted(gaps, key=importance, reverse=True)


def rank_unlabelled(
    model: ShapeModel,
    fitter: Finder | Callable[[Array], ArrayLike | None],
    images: PathLike | Iterable[ImageLike],
    *,
    gaps: Sequence[Gap] | None = None,
    progress: bool = False,
) -> list[Candidate]:
    """Orders images by how near the shape found in each lies to one of `model`'s gaps.

    Args:
        model: the shape model of the labelled set.
        fitter: a trained model, or any callable from an image to points or None.
        images: a folder, a video file, or any number of arrays and paths.
        gaps: in place of `find_gaps(model)`.
        progress: whether to show a progress bar.

    Returns:
        The candidates, nearest first. Images in which nothing is found are left out, and without
        gaps the list is empty.
    """
    gaps = find_gaps(model) if gaps is None else gaps
    if not gaps:
        return []
    if isinstance(fitter, Finder) and fitter.n_points != len(model.mean):
        raise InputError(f"the fitter finds {fitter.n_points} points, not {len(model.mean)}")
    modes = [gap.mode for gap in gaps]
    lows, highs = np.array([(gap.low, gap.high) for gap in gaps]).T
    candidates = []
    for index, (name, image) in enumerate(progress_bar(_named(images), "images", progress)):
        if isinstance(fitter, Finder):
            points = next((fit.points for fit in fitter.find(image)), None)
        else:
            points = fitter(image)
        if points is None:
            continue
        scores = (model.decompose(points)[0] / np.sqrt(model.variances))[modes]
        distances = abs(2 * scores - lows - highs) / (highs - lows)
        nearest = distances.argmin()
        candidates.append(
            Candidate(
                index=index,
                name=name,
                gap=gaps[nearest],
                distance=float(distances[nearest]),
                points=np.asarray(points),
            )
        )
    return sorted(candidates, key=lambda candidate: candidate.distance)


def _named(images: PathLike | Iterable[ImageLike]) -> Iterator[tuple[str, Array]]:
    from pdmcore.images import as_pixels, list_images
    from pdmcore.video import read_frames

    if isinstance(images, str | os.PathLike):
        if not Path(images).is_dir():
            with read_frames(images) as frames:
                yield from ((f"frame {frame.index}", frame.image) for frame in frames)
            return
        images = list_images(images)
    for index, image in enumerate(images):
        name = Path(image).name if isinstance(image, str | os.PathLike) else f"image {index}"
        yield name, as_pixels(image)
