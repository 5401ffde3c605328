"""What `pdmcore fit` is asked to fit: images, folders of them, and the samples of label files."""

import argparse
import math
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.batch import Outcome
from pdmcore.cli.shared.label_options import load_labels
from pdmcore.data.dataset import Dataset
from pdmcore.errors import Error, InputError
from pdmcore.images import list_files, list_images, pixel_spacing
from pdmcore.io.formats import format_of
from pdmcore.io.pictures import StoredPicture
from pdmcore.model.model import Model

Source: TypeAlias = Path | StoredPicture

# A pixel is square if its sides differ by less than this share, which is rounding in the header.
_SQUARE_PIXELS = 1e-3


@dataclass(frozen=True, eq=False, kw_only=True)
class Target:
    """An image to fit, with what a label file says of its object."""

    name: str
    title: str  # for messages
    image: Source | None
    points: Array | None = None
    scale: float | None = None
    unit: str | None = None
    group: Hashable = None

    def __str__(self) -> str:
        return self.title


@dataclass
class Inputs:
    """What the command's inputs hold."""

    targets: list[Target] = field(default_factory=list)
    sources: list[Path] = field(default_factory=list)  # the label files that were read
    failures: list[Outcome[object]] = field(default_factory=list)

    @property
    def images(self) -> list[Path]:
        """The image file of each target that has one."""
        return [target.image for target in self.targets if isinstance(target.image, Path)]


def gather(arguments: argparse.Namespace, model: Model, *, to_tps: bool) -> Inputs:
    """Reads the inputs, going on past those that fail."""
    inputs = Inputs()
    for path in arguments.inputs:
        try:
            if path.is_dir():
                _add_folder(inputs, path, arguments, to_tps=to_tps)
            elif format_of(path):
                data = load_labels(path, arguments, unlabelled=True)
                inputs.sources += data.sources
                inputs.targets += _samples(data.with_points(model.point_names))
            else:
                inputs.targets.append(_image_target(path))
        except Error as error:
            inputs.sources.append(path)
            inputs.failures.append(Outcome(path, error=error))
    return inputs


def _image_target(path: Path) -> Target:
    """An image by itself. Square DICOM pixels give it a scale."""
    target = Target(name=path.stem, title=str(path), image=path.absolute())
    # An image that cannot be read is named when it is fitted.
    with suppress(Error):
        spacing = pixel_spacing(path)
        if spacing and math.isclose(*spacing, rel_tol=_SQUARE_PIXELS):
            return replace(target, scale=spacing[0], unit="mm")
    return target


def _add_folder(
    inputs: Inputs, folder: Path, arguments: argparse.Namespace, *, to_tps: bool
) -> None:
    """Adds a folder's images. For a TPS output, its one TPS file gives their names and scales."""
    images = list_images(folder)
    if not images:
        raise InputError(f"{folder} has no images")
    listings = list_files(folder, (".tps",)) if to_tps else []
    specimens: dict[Source | None, Target] = {}
    if len(listings) == 1:
        # The user did not name this file, so it is not an input, and --force may replace it.
        listing = load_labels(listings[0], arguments, unlabelled=True)
        specimens = {one.image: one for one in _samples(listing)}
    for image in images:
        target = _image_target(image)
        if specimens and (known := specimens.get(folder.resolve() / image.name)):
            target = replace(target, name=known.name, scale=known.scale, unit=known.unit)
        inputs.targets.append(target)


def _samples(data: Dataset) -> Iterator[Target]:
    pictures = data.as_labels().pictures
    for at, (points, picture) in enumerate(zip(data.shapes[..., :2], pictures, strict=True)):
        yield Target(
            name=data.names[at],
            title=data.describe(at),
            image=picture if isinstance(picture, Source) else None,
            points=None if np.isnan(points).all() else points,
            scale=None if data.scales is None else data.scales[at],
            unit=data.units[at],
            group=None if data.groups is None else data.groups[at],
        )
