"""Between a file's axes and the pixels of an image as a viewer shows it.

A sample is moved by the size of its own image alone, never by another's, and never by the pixels.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.data.pictures import Picture, size_of
from pdmcore.errors import FormatError
from pdmcore.images import image_size, orientation
from pdmcore.io.formats import Format
from pdmcore.io.records import LabelFile, Sample
from pdmcore.io.text import some_of

Size: TypeAlias = tuple[int, int]
# What to do when an image has another size than its label file states.
SizeRule: TypeAlias = Literal["check", "scale", "ignore"]

# For each EXIF orientation: whether the stored x is reversed, and whether the stored y is. From
# orientation 5 on, the two axes are then exchanged.
_REVERSED = {
    1: (False, False),
    2: (True, False),
    3: (True, True),
    4: (False, True),
    5: (False, False),
    6: (False, True),
    7: (True, True),
    8: (True, False),
}
_FIRST_TRANSPOSED = 5
_SAME_ASPECT = 0.01  # the relative difference that rounding a resized image's sides may leave
_TIDY_DECIMALS = 9


def flip_y(points: Array, height: int) -> Array:
    """Measures y from the other edge. Flipping twice gives 10.3, and not 10.299999999999997."""
    flipped = height - points[:, 1]
    tidy = np.round(flipped, _TIDY_DECIMALS)
    result = points.copy()
    result[:, 1] = np.where(height - tidy == points[:, 1], tidy, flipped)
    return result


def stored_size(shown: Size, exif_orientation: int) -> Size:
    """The size of an image's pixels as its file stores them."""
    return (shown[1], shown[0]) if exif_orientation >= _FIRST_TRANSPOSED else shown


def stored_to_shown(points: Array, shown: Size, exif_orientation: int) -> Array:
    """Points on the stored pixels, as they lie on the turned image."""
    last_pixel = np.subtract(stored_size(shown, exif_orientation), 1)
    moved = np.where(_REVERSED[exif_orientation], last_pixel - points, points)
    return moved[:, ::-1] if exif_orientation >= _FIRST_TRANSPOSED else moved


def shown_to_stored(points: Array, shown: Size, exif_orientation: int) -> Array:
    """Undoes `stored_to_shown`."""
    last_pixel = np.subtract(stored_size(shown, exif_orientation), 1)
    moved = points[:, ::-1] if exif_orientation >= _FIRST_TRANSPOSED else points
    return np.where(_REVERSED[exif_orientation], last_pixel - moved, moved)


def move_to_pixels(
    files: list[LabelFile], images: list[Path | None], y_up: bool | None, size_rule: SizeRule
) -> bool:
    """Moves every sample in place. Tells whether y is left pointing up, for want of any image."""
    mover = _Mover(size_rule)
    samples = [(file, sample) for file in files for sample in file.samples]
    upward = []
    for (file, sample), image in zip(samples, images, strict=True):
        is_up = file.axes == "y_up" if y_up is None else y_up
        has_size = mover.move(sample, file, image, is_up)
        if is_up and not has_size:
            upward.append(sample)
    if mover.broken:
        warn(some_of(list(mover.broken.values())))
    if mover.fractional:
        warn(
            f"with no image to give a size, points are left as fractions of width and height: "
            f"{some_of(mover.fractional)}"
        )
    if len(upward) == len(samples):
        return True
    if upward:
        warn(
            f"with no image to give a height, y is counted from the bottom edge, so it is "
            f"negative, for {some_of([sample.name for sample in upward])}"
        )
    for sample in upward:
        _flip(sample, height=0)
    return False


def move_to_file(samples: list[Sample], pictures: list[Picture | None], kind: Format) -> None:
    """Moves 2-D samples in place into a format's axes. Shapes alone stay as they are."""
    needs_size = kind.axes != "pixels" or kind.states_size or kind.ignores_orientation
    if not needs_size or all(picture is None for picture in pictures):
        return
    unplaced = []
    for sample, picture in zip(samples, pictures, strict=True):
        if kind.names_videos and sample.picture:
            continue
        if picture is None:
            unplaced.append(sample)
            continue
        shown = size_of(picture)
        turn = orientation(picture) if kind.ignores_orientation and isinstance(picture, Path) else 1
        sample.size = stored_size(shown, turn)
        sample.points[:] = shown_to_stored(sample.points, shown, turn) + kind.origin
        if kind.axes == "fractions":
            sample.points /= sample.size
        elif kind.axes == "y_up":
            _flip(sample, height=sample.size[1])
    if kind.axes == "y_up" and unplaced:
        names = some_of([sample.name for sample in unplaced])
        warn(f"with no image to give a height, y is only negated for {names}")
        for sample in unplaced:
            _flip(sample, height=0)


def _apply(sample: Sample, move: Callable[[Array], Array]) -> None:
    """Moves the x and y of a sample's points, in place, and its curves alike."""
    sample.points[:, :2] = move(sample.points[:, :2])
    sample.curves = [move(curve) for curve in sample.curves]


def _flip(sample: Sample, height: int) -> None:
    _apply(sample, lambda points: flip_y(points, height))


class _Mover:
    """Moves one sample at a time, and notes those that it cannot."""

    def __init__(self, size_rule: SizeRule) -> None:
        self._size_rule = size_rule
        self._headers: dict[Path, tuple[Size, int]] = {}
        self.broken: dict[Path, FormatError] = {}
        self.fractional: list[str] = []

    def move(self, sample: Sample, file: LabelFile, image: Path | None, is_up: bool) -> bool:
        """Moves a sample as far as is possible. Tells whether the size of its image was known."""
        needs_image = is_up or file.axes == "fractions" or file.ignores_orientation or sample.size
        header = self._header(image) if image and needs_image else None
        size = sample.size
        turn = 1
        if header and image:
            turn = _orientation_ignored(sample, file, *header)
            size = stored_size(header[0], turn)
            self._compare_sizes(sample, file, image, size)
        if file.axes == "fractions":
            if size is None:
                self.fractional.append(sample.where)
                return False
            _apply(sample, lambda points: points * size)
        if is_up and size:
            _flip(sample, height=size[1])
        if file.origin:
            _apply(sample, lambda points: points - file.origin)
        if header and turn != 1:
            _apply(sample, lambda points: stored_to_shown(points, header[0], turn))
        return size is not None

    def _header(self, image: Path) -> tuple[Size, int] | None:
        """The image's size as shown and its orientation, or None if it is damaged."""
        if image not in self._headers and image not in self.broken:
            try:
                self._headers[image] = (image_size(image), orientation(image))
            except FormatError as error:
                self.broken[image] = error
        return self._headers.get(image)

    def _compare_sizes(self, sample: Sample, file: LabelFile, image: Path, actual: Size) -> None:
        if sample.size in (None, actual) or self._size_rule == "ignore":
            return
        assert sample.size
        ratios = np.divide(actual, sample.size)
        if file.axes == "fractions":
            if self._size_rule == "scale" or abs(ratios[0] / ratios[1] - 1) < _SAME_ASPECT:
                return
        elif self._size_rule == "scale":
            corner = file.origin - 0.5  # An image is resized about the corner of its first pixel.
            _apply(sample, lambda points: (points - corner) * ratios + corner)
            sample.points[:, 2:] *= ratios.mean()  # Depth is in pixels too.
            return
        raise FormatError(
            f"{sample.where}: the labels are for an image of {sample.size[0]}×{sample.size[1]}, "
            f"but {image} is {actual[0]}×{actual[1]}. If it has been resized, give "
            f"image_sizes='scale' (--image-sizes scale); if the stated size is wrong, 'ignore'"
        )


def _orientation_ignored(sample: Sample, file: LabelFile, shown: Size, exif: int) -> int:
    """The orientation that the labelling tool did not apply. A stated size can settle this."""
    stored = stored_size(shown, exif)
    if stored != shown and sample.size in (stored, shown):
        return exif if sample.size == stored else 1
    return exif if file.ignores_orientation else 1
