"""Labelling many photos, or the frames of videos, into one set."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.batch import Outcome, run_batch
from pdmcore._base.checks import check_count
from pdmcore.autolabel.agreement import outliers, varied
from pdmcore.autolabel.hands.landmarks import hand
from pdmcore.autolabel.labels import Labels
from pdmcore.autolabel.photo import colour_photo
from pdmcore.data.dataset import Dataset
from pdmcore.errors import Error, InputError, LabelError
from pdmcore.images import IMAGE_SUFFIXES, list_images
from pdmcore.video.reading import is_live, read_frames

_TRIED_PER_KEPT = 3  # frames of a video
_HELD_BYTES = 2**28  # of decoded frames at a time
_ODD = "its shape disagrees with the rest of the set"


@dataclass(frozen=True)
class Refusal:
    """An input that was left out. `str()` gives its name and the reason.

    Attributes:
        name: the name of the photo, the frame or the video.
        reason: why it was left out.
        source: its file, or None for an array.
        frame: its number, if it is a frame of a video.
        unreadable: True if the file could not be read, and False if the labeller refused it.
    """

    name: str
    reason: str
    source: Path | None = None
    frame: int | None = None
    unreadable: bool = False

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


class LabelledSet(NamedTuple):
    """What `label_set` returns.

    Attributes:
        data: the labelled samples, ready to train on.
        refusals: the inputs that were left out.
    """

    data: Dataset
    refusals: list[Refusal]


class NothingLabelledError(LabelError):
    """Every input of a set was refused; `refusals` says why."""

    def __init__(self, message: str, refusals: Iterable[Refusal] = ()) -> None:
        super().__init__(message)
        self.refusals = list(refusals)


@dataclass
class _Sample:
    name: str
    image: Any = None  # a frame's is fetched once it has been chosen
    source: Path | None = None
    frame: int | None = None
    labels: Any = None

    def refused(self, reason: object, *, unreadable: bool = False) -> Refusal:
        name = self.source.name if self.source and self.frame is None else self.name
        return Refusal(name, str(reason), self.source, self.frame, unreadable)


def label_set(
    inputs: "ImageLike | Iterable[ImageLike]",
    labeller: Callable[..., Labels] = hand,
    *,
    frames: int = 60,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: bool = False,
    **options: Any,
) -> LabelledSet:
    """Labels many photos, or the frames of videos, into one set.

    A refused or unreadable input never stops the work. In a set of five or more, a shape that is
    far from the others in Procrustes distance is refused too.

    Args:
        inputs: a folder of photos, a photo or a video; or a list of those, or of images.
        labeller: `hand`, `face_contour`, `face_mesh` or `face_adaptive_mesh`.
        frames: the most to keep of each video. Three times as many are labelled, evenly spaced,
            and the most varied shapes are kept.
        jobs: how many pictures to label at once.
        executor: a `concurrent.futures.Executor` to use in place of `jobs`.
        progress: whether to show a bar on a terminal.
        options: passed on to the labeller.

    Raises:
        LabelError: if nothing at all could be labelled.
    """
    check_count("frames", frames, least=1)
    # Mistaken options would otherwise come back as a refusal of every photo.
    with suppress(LabelError):
        labeller(np.zeros((1, 1, 3), np.uint8), **options)
    run = partial(run_batch, jobs=jobs, executor=executor, label="labelling", progress=progress)
    refusals: list[Refusal] = []
    stills, videos = _sort_inputs(inputs, refusals)
    outcomes = run(partial(labeller, **options), [still.image for still in stills])
    samples = _accepted(stills, outcomes, refusals)
    # A Dataset holds BGR, and so do the frames of a video.
    if options.pop("channels", None) == "rgb":
        for still in samples:
            still.image = still.source or colour_photo(still.image, "rgb")
    by_video = [
        _label_video(
            video, _TRIED_PER_KEPT * frames, partial(run, partial(labeller, **options)), refusals
        )
        for video in videos
    ]

    everything = samples + [sample for tried in by_video for sample in tried]
    if not everything:
        first = f" ({refusals[0]})" if refusals else ": there are no photos or videos"
        raise NothingLabelledError(f"nothing could be labelled{first}", refusals)
    for sample, odd in zip(everything, outliers(_shapes(everything)), strict=True):
        if odd:
            refusals.append(sample.refused(_ODD))
            sample.labels = None
    kept = [sample for sample in samples if sample.labels]
    for video, tried in zip(videos, by_video, strict=True):
        kept += _choose_frames(video, [sample for sample in tried if sample.labels], frames)
    scheme = kept[0].labels
    data = Dataset(
        [sample.image for sample in kept],
        _shapes(kept),
        contours=scheme.contours,
        mirror=scheme.mirror,
        names=[sample.name for sample in kept],
    )
    return LabelledSet(data, refusals)


def _shapes(samples: list[_Sample]) -> Array:
    return np.array([sample.labels.points for sample in samples])


def _sort_inputs(inputs: Any, refusals: list[Refusal]) -> tuple[list[_Sample], list[Path]]:
    """The still images and the videos among `inputs`, each file once."""
    one_image = isinstance(inputs, np.ndarray) and inputs.ndim < 4
    alone = one_image or isinstance(inputs, str) or not isinstance(inputs, Iterable)
    stills, videos, seen = [], [], set()
    for index, one in enumerate([inputs] if alone else inputs):
        if not isinstance(one, str | os.PathLike):
            stills.append(_Sample(f"image_{index:03d}", one))
            continue
        if is_live(one):
            raise InputError("a camera or a stream cannot be labelled: record it to a file first")
        files = list_images(one) if Path(one).is_dir() else [Path(one)]
        if not files:
            refusals.append(Refusal(str(one), "it holds no photos", Path(one), unreadable=True))
        for file in files:
            if file.resolve() in seen:
                continue
            seen.add(file.resolve())
            if file.name.lower().endswith(IMAGE_SUFFIXES):
                stills.append(_Sample(file.stem, file, file))
            else:
                videos.append(file)
    return stills, videos


def _accepted(
    samples: list[_Sample], outcomes: Iterable[Outcome[Any]], refusals: list[Refusal]
) -> list[_Sample]:
    for sample, outcome in zip(samples, outcomes, strict=True):
        sample.labels = outcome.value
        if outcome.error:
            unreadable = not isinstance(outcome.error, LabelError)
            refusals.append(sample.refused(outcome.error, unreadable=unreadable))
    return [sample for sample in samples if sample.labels]


def _label_video(
    video: Path,
    count: int,
    label: Callable[[list[Any]], Iterable[Outcome[Any]]],
    refusals: list[Refusal],
) -> list[_Sample]:
    """Labels about `count` evenly spaced frames, or as many as come before any damage."""
    samples = []
    spaced = _spaced_frames(video, count, refusals)
    for first in spaced:
        held = [first, *islice(spaced, max(3, _HELD_BYTES // first.image.nbytes))]
        tried = [_Sample(f"{video.stem}_{one.index:06d}", None, video, one.index) for one in held]
        samples += _accepted(tried, label([one.image for one in held]), refusals)
    return samples


def _spaced_frames(video: Path, count: int, refusals: list[Refusal]) -> Iterator[Any]:
    try:
        with read_frames(video) as source:
            total = source.count or sum(1 for _ in source)
        with read_frames(video) as source:
            for frame in source:
                if frame.index * count % total < count:
                    yield frame
    except (Error, OSError) as error:
        refusals.append(Refusal(video.name, str(error), video, unreadable=True))


def _choose_frames(video: Path, samples: list[_Sample], count: int) -> list[_Sample]:
    if not samples:
        return []
    chosen = [samples[index] for index in varied(_shapes(samples), count)]
    with read_frames(video) as source:
        for sample in chosen:
            sample.image = next(frame.image for frame in source if frame.index == sample.frame)
    return chosen
