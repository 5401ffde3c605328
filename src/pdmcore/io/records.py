"""What a format's reader gives and its writer takes."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Literal, TypeAlias

from pdmcore.arrays import Array
from pdmcore.contour import Contour

# How a file's coordinates relate to its image. With "unknown_y" the format is used both ways up.
Axes: TypeAlias = Literal["pixels", "y_up", "fractions", "unknown_y"]


@dataclass
class Sample:
    """One object's labels, in the axes of its file."""

    points: Array  # (points, dims); NaN where missing
    name: str
    where: str = ""  # the file and line, for messages
    image: str | None = None  # as the file refers to it
    size: tuple[int, int] | None = None  # of the image: (width, height)
    scale: float | None = None
    group: str | None = None
    confidence: float | None = None  # of a prediction
    curves: list[Array] = field(default_factory=list)


def name_after_images(samples: list[Sample]) -> None:
    """Names each nameless sample after its image: photo, or photo_1 and photo_2 if it has two."""
    in_image, seen = Counter(sample.image for sample in samples), Counter[str | None]()
    for sample in samples:
        seen[sample.image] += 1
        number = f"_{seen[sample.image]}" * (in_image[sample.image] > 1)
        sample.name = sample.name or PureWindowsPath(sample.image or "").stem + number


@dataclass
class Scheme:
    """What the points mean. None is "not known", and an empty list "there are none"."""

    contours: list[Contour] | None = None
    mirror: tuple[int, ...] | None = None
    point_names: list[str] | None = None

    def otherwise(self, other: "Scheme") -> "Scheme":
        """This scheme, with what it does not know taken from `other`."""
        return Scheme(
            other.contours if self.contours is None else self.contours,
            other.mirror if self.mirror is None else self.mirror,
            other.point_names if self.point_names is None else self.point_names,
        )


@dataclass
class LabelFile:
    """The contents of one label file."""

    path: Path
    samples: list[Sample]
    scheme: Scheme = field(default_factory=Scheme)
    axes: Axes = "pixels"
