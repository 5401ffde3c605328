"""What a format's reader gives and its writer takes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.io.pictures import StoredPicture

# How a file's coordinates relate to its image: pixels with y down, pixels with y up, or shares
# of the width and the height, from 0 to 1.
Axes: TypeAlias = Literal["pixels", "y_up", "fractions"]
NO_POINTS = np.empty((0, 2))  # of a sample that has not been labelled


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What the user has said about how to read label files. Every reader takes one.

    Attributes:
        encoding: of the text, or None for the format's own.
        missing: the values that mark a missing point when every coordinate has one of them.
            None leaves this to the format, and an empty tuple says that every point is real.
        category: the class of object to read, where the labels have several.
        dims: 2 or 3, for a table with no header.
        columns: the columns of each role, for a table of another layout.
        images: the folder of the images or videos, if they are not near the labels.
    """

    encoding: str | None = None
    missing: tuple[float, ...] | None = None
    category: str | None = None
    dims: int | None = None
    columns: Mapping[str, list[str]] | None = None
    images: Path | None = None


@dataclass(slots=True)
class Sample:
    """One object's labels, in the axes of its file."""

    points: Array  # (points, dims); NaN where missing
    name: str
    where: str = ""  # the file and line, for messages
    image: str | None = None  # as the file refers to it
    other_images: tuple[str, ...] = ()  # references to try in turn if `image` is not found
    picture: StoredPicture | None = None  # used if no image file is found
    frame: int | None = None  # its number in a video
    individual: str | None = None  # which of a video's animals it is
    size: tuple[int, int] | None = None  # the image's (width, height), if the file states it
    category: str | None = None  # the object's class, such as "wing"
    scale: float | None = None  # the length of one unit of `points`
    unit: str | None = None  # of `scale`, such as "mm"
    group: str | None = None
    confidence: float | None = None  # of a prediction
    scores: Array | None = None  # (points,) of a prediction
    depth: Array | None = None  # (points,) of a prediction; it is written and never read
    attributes: dict[str, float] | None = None  # NaN where unknown
    visible: Array | None = None  # (points,) bool; None if every placed point is in view
    curves: Sequence[Array] = ()


def name_after_images(samples: list[Sample]) -> None:
    """Names each nameless sample after its image: photo, or photo_1 and photo_2 if it has two."""
    total = Counter(sample.image for sample in samples)
    seen = Counter[str | None]()
    for sample in samples:
        seen[sample.image] += 1
        if sample.name:
            continue
        sample.name = PureWindowsPath(sample.image or "").stem
        if total[sample.image] > 1:
            sample.name += f"_{seen[sample.image]}"


def names_for_writing(point_names: Sequence[str] | None, n_points: int) -> list[str]:
    """The points' names, for a format that needs a different one for each."""
    if len({name.strip() for name in point_names or ()}) == n_points:
        return list(point_names or ())
    return [f"point{at}" for at in range(n_points)]


def spread_points(sample: Sample, places: Sequence[int] | Array, n_points: int) -> None:
    """Moves a sample's points to these places among `n_points`. The others are missing."""
    points = np.full((n_points, sample.points.shape[1]), np.nan)
    points[places] = sample.points
    sample.points = points
    if sample.visible is not None:
        visible = np.zeros(n_points, bool)
        visible[places] = sample.visible
        sample.visible = visible


class Chain(NamedTuple):
    """The indices of the points along one curve, as a file gives them."""

    points: tuple[int, ...]
    closed: bool = False


@dataclass
class Scheme:
    """What the points mean. None is "not known", and an empty list is "there are none".

    `missing` holds the values that mark a missing point, where a file alone would leave it open.
    """

    contours: list[Chain] | None = None
    mirror: tuple[int, ...] | None = None
    point_names: list[str] | None = None
    missing: tuple[float, ...] | None = None

    def otherwise(self, other: "Scheme") -> "Scheme":
        """This scheme, with what it does not know taken from `other`."""
        return Scheme(
            contours=other.contours if self.contours is None else self.contours,
            mirror=other.mirror if self.mirror is None else self.mirror,
            point_names=other.point_names if self.point_names is None else self.point_names,
            missing=other.missing if self.missing is None else self.missing,
        )


@dataclass
class LabelFile:
    """The contents of one label file.

    Attributes:
        origin: where the file puts the centre of the first pixel, in pixels: 0.5 for a tool that
            measures from the image's corner. It is subtracted after shares have become pixels.
        ignores_orientation: the points refer to the pixels as stored, not as EXIF turns them.
        missing_marks: the values with which this format's users mark a missing point, such as
            -1. The reader leaves them in place, and they are judged over the whole set.
        informal_marks: the format has no firm rule, so people also type marks such as 0 or -1.
        counted_from: what the reader has already subtracted from every coordinate.
        traced_curves: the curves are traced pixel by pixel, so their points do not correspond.
        companions: other files that were read with this one, which a save must not replace.
    """

    path: Path
    samples: list[Sample]
    scheme: Scheme = field(default_factory=Scheme)
    axes: Axes = "pixels"
    origin: float = 0.0
    ignores_orientation: bool = False
    missing_marks: tuple[float, ...] = ()
    informal_marks: bool = False
    counted_from: int = 0
    traced_curves: bool = False
    companions: list[Path] = field(default_factory=list)
