"""A set of labelled samples."""

import copy
import os
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdmcore.arrays import Array, PathLike
from pdmcore.contour import Contour
from pdmcore.errors import InputError, InputTypeError, MissingFileError
from pdmcore.images import as_pixels, image_size


class Dataset:
    """Shapes, with their images if there are any. Image files are decoded on use and not kept.

    Args:
        images: an array, PIL image or path for each sample, or None for shapes alone.
        shapes: (n, points, 2 or 3); (x, y) in pixels, y down, from 0. NaN is a missing point.
        contours: which points form curves.
        mirror: the order of the points after a left-right flip of the image.
        groups: the subject of each sample. Splits keep a group together.
        names: of the samples; by default those of their image files, or their numbers.
        point_names: of the points.
        scales: for each sample, the length of one unit of `shapes`; None or NaN if unknown.
        curves: for each sample, a list of (points, dims) arrays that are no part of its shape.
        y_up: the shapes came from a file with y up and no images, and are as written there.

    Each argument but `images` is kept as an attribute. `image_paths` holds each image's file (or
    None), `image_names` its name even if it was not found, and `sources` the label files read.
    A set of predictions may be given `confidences`, which CSV and COCO files then hold.
    """

    def __init__(
        self,
        images: Iterable[Any] | None,
        shapes: ArrayLike,
        *,
        contours: Iterable[Contour] | None = None,
        mirror: Iterable[int] | None = None,
        groups: Iterable[Hashable] | None = None,
        names: Iterable[str] | None = None,
        point_names: Iterable[str] | None = None,
        scales: Iterable[float | None] | None = None,
        curves: Iterable[Iterable[ArrayLike]] | None = None,
        y_up: bool = False,
    ) -> None:
        self.shapes = _checked_shapes(shapes)
        n, n_points = self.shapes.shape[:2]
        self._images = [
            Path(image).absolute() if isinstance(image, str | os.PathLike) else image
            for image in _one_each("images", images, n) or [None] * n
        ]
        self.image_paths = [image if isinstance(image, Path) else None for image in self._images]
        self.image_names = [path.name if path else None for path in self.image_paths]
        stems = [path.stem if path else at for at, path in enumerate(self.image_paths)]
        self.names = [str(name) for name in _one_each("names", names, n) or stems]
        self.contours = _checked_contours(contours, n_points)
        self.mirror = _checked_mirror(mirror, n_points)
        self.groups = _one_each("groups", groups, n)
        labels = _one_each("point_names", point_names, n_points, "points")
        self.point_names = [str(label) for label in labels] if labels else None
        self.scales = _checked_scales(_one_each("scales", scales, n))
        self.curves = [
            [np.array(curve, float) for curve in some]
            for some in _one_each("curves", curves, n) or [()] * n
        ]
        self.y_up = y_up
        self.sources: list[Path] = []
        self.confidences: list[float] | None = None

    @classmethod
    def load(
        cls,
        path: PathLike,
        *,
        contours: Iterable[Contour] | None = None,
        mirror: Iterable[int] | None = None,
        groups: Iterable[Hashable] | Callable[[str], Hashable] | str | None = None,
        format: str | None = None,
        images: PathLike | None = None,
        curves: bool = False,
        category: str | None = None,
        y_up: bool | None = None,
    ) -> "Dataset":
        """Reads a label file, or a folder of them, and finds the images.

        Args:
            contours, mirror: in place of those that the files give.
            groups: one for each sample; or a function of a sample's name; or a regular expression
                whose match in the name (its first group, if it has one) is the subject.
            format: the format's name, where the suffix or the folder leaves it open.
            images: the folder of the images, if they are not where the labels say or beside them.
            curves: append the points of TPS curves to the landmarks, each curve as a contour.
            category: the COCO category or Menpo group to read, where a file has several.
            y_up: whether the file measures y from the bottom, in place of the format's rule.
        """
        from pdmcore.io.loading import load
        from pdmcore.io.records import Scheme

        if not isinstance(path, str | os.PathLike):
            raise InputTypeError(f"expected the path of labels, not {type(path).__name__}")
        given = Scheme(
            None if contours is None else list(contours), None if mirror is None else tuple(mirror)
        )
        folder = None if images is None else Path(images)
        data = load(
            Path(path),
            given,
            format=format,
            images=folder,
            curves=curves,
            category=category,
            y_up=y_up,
        )
        if isinstance(groups, str):
            data.groups = [_subject(groups, name) for name in data.names]
        elif callable(groups):
            data.groups = [groups(name) for name in data.names]
        elif groups is not None:
            data.groups = _one_each("groups", groups, len(data))
        return data

    def save(
        self,
        path: PathLike,
        *,
        format: str | None = None,
        images: bool = True,
        protect: Iterable[PathLike] = (),
    ) -> list[Path]:
        """Writes the labels in the format of the suffix, or to a folder, and lists their files.

        A folder gets one file a sample, in `format`: "pts" (the default), "asf" or "ljson".
        Files refer to their images by relative paths. Images that are in memory, or that the
        format cannot refer to, are put with the labels unless `images` is false. The files that
        the set was loaded from, and those in `protect`, are never overwritten.
        """
        from pdmcore.io.saving import save

        return save(self, path, format, images, protect)

    def __len__(self) -> int:
        return len(self.shapes)

    def __repr__(self) -> str:
        n, n_points, dims = self.shapes.shape
        pictured = sum(image is not None for image in self._images)
        return f"<Dataset: {n} samples of {n_points} points in {dims}-D, {pictured} with images>"

    @property
    def has_images(self) -> bool:
        """Whether every sample has an image."""
        return all(image is not None for image in self._images)

    def has_image(self, index: int) -> bool:
        """Whether this sample has an image."""
        return self._images[index] is not None

    def image(self, index: int) -> Array:
        """A sample's pixels: uint8, (H, W) or (H, W, 3 or 4), in BGR order."""
        if not self.has_image(index):
            wanted = self.image_names[index]
            source = self.sources[0].parent if self.sources else None
            raise MissingFileError(
                f"sample {self.names[index]} has no image"
                + (f": {wanted or 'one with its name'} was not found in {source}" if source else "")
            )
        return as_pixels(self._images[index])

    def image_size(self, index: int) -> tuple[int, int]:
        """The (width, height) of a sample's image. A file is not decoded for this."""
        if isinstance(self._images[index], Path):
            return image_size(self._images[index])
        height, width = self.image(index).shape[:2]
        return width, height

    def describe(self, index: int) -> str:
        """A sample's name for a message, with that of its image if the two differ."""
        name, image = self.names[index], self.image_names[index]
        return (
            name
            if not image
            else image
            if name in (image, Path(image).stem)
            else f"{name} ({image})"
        )

    def subset(self, indices: Iterable[int] | Array | slice) -> "Dataset":
        """The samples at these indices, in that order; a slice or a boolean mask works too."""
        key: Any = indices if isinstance(indices, slice) else list(indices)
        try:
            chosen = np.arange(len(self))[key].tolist()
        except IndexError as error:
            raise InputError(f"cannot take these from {len(self)} samples: {error}") from error
        part = copy.copy(self)
        part.shapes = self.shapes[chosen]
        part.scales = None if self.scales is None else self.scales[chosen]
        for field in (
            "_images",
            "image_paths",
            "image_names",
            "names",
            "groups",
            "curves",
            "confidences",
        ):
            values = getattr(self, field)
            setattr(part, field, None if values is None else [values[at] for at in chosen])
        return part

    def scaled_shapes(self) -> Array:
        """The shapes times their scales, (n, points, dims). Raises if any scale is unknown."""
        if self.scales is None:
            raise InputError("these samples have no scales")
        unknown = np.flatnonzero(np.isnan(self.scales))
        if len(unknown):
            raise InputError(
                f"{len(unknown)} of {len(self)} samples have no scale, so units would be mixed; "
                f"the first is {self.describe(int(unknown[0]))}"
            )
        return np.asarray(self.shapes * self.scales[:, None, None])


def _one_each(
    what: str, values: Iterable[Any] | None, n: int, of: str = "samples"
) -> list[Any] | None:
    if values is None:
        return None
    if isinstance(values, str | os.PathLike) or not isinstance(values, Iterable):
        raise InputTypeError(f"{what} must be a list, with one entry for each of the {of}")
    listed = values.tolist() if isinstance(values, np.ndarray) and values.ndim == 1 else [*values]
    if len(listed) != n:
        raise InputError(f"there are {len(listed)} {what} for {n} {of}")
    return list(listed)


def _checked_shapes(shapes: ArrayLike) -> Array:
    try:
        array = np.array(shapes, float)
    except (TypeError, ValueError) as error:
        sizes = (
            [len(s) for s in shapes if hasattr(s, "__len__")]
            if isinstance(shapes, Sequence)
            else []
        )
        odd = next((at for at, size in enumerate(sizes) if size != sizes[0]), None)
        if odd:
            raise InputError(
                f"shape {odd} has {sizes[odd]} points, but shape 0 has {sizes[0]}"
            ) from error
        raise InputError(f"shapes must be numbers, as (n, points, 2 or 3): {error}") from error
    if array.ndim != 3 or array.shape[2] not in (2, 3) or array.shape[1] == 0:
        raise InputError(f"shapes must be (n, points, 2 or 3), not {array.shape}")
    if np.isinf(array).any():
        raise InputError(f"shape {np.argwhere(np.isinf(array))[0, 0]} has an infinite coordinate")
    array[np.isnan(array).any(axis=2)] = np.nan
    return array


def _checked_contours(contours: Iterable[Contour] | None, n_points: int) -> list[Contour]:
    checked = list(contours or ())
    for contour in checked:
        if not isinstance(contour, Contour):
            raise InputTypeError(f"a contour must be a pdmcore.Contour, not {contour!r}")
        if len(contour.points) < 2:
            raise InputError(f"a contour needs two points or more, not {contour.points}")
        for point in contour.points:
            if not 0 <= point < n_points:
                raise InputError(f"a contour has point {point}, but points are 0 to {n_points - 1}")
    return checked


def _checked_mirror(mirror: Iterable[int] | None, n_points: int) -> tuple[int, ...] | None:
    if mirror is None:
        return None
    order = tuple(int(point) for point in mirror)
    if sorted(order) != list(range(n_points)):
        raise InputError(f"mirror must list each of the points 0 to {n_points - 1} once")
    for point, twin in enumerate(order):
        if order[twin] != point:
            raise InputError(f"mirror takes point {point} to {twin}, but {twin} to {order[twin]}")
    return order


def _checked_scales(scales: list[Any] | None) -> Array | None:
    if scales is None:
        return None
    array = np.array(scales, float)
    if (array <= 0).any() or np.isinf(array).any():
        raise InputError("a scale must be a positive number, or None where it is unknown")
    return None if np.isnan(array).all() else array


def _subject(pattern: str, name: str) -> str:
    try:
        match = re.search(pattern, name)
    except re.error as error:
        raise InputError(f"groups: '{pattern}' is not a regular expression: {error}") from error
    if match is None:
        raise InputError(f"groups: '{pattern}' does not match the sample name {name}")
    return match[1 if match.re.groups else 0]
