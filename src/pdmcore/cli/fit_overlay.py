"""Pictures of the fits that `pdmcore fit` made."""

from collections.abc import Iterable
from pathlib import Path

from pdmcore import drawing
from pdmcore.arrays import Array
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.images import IMAGE_SUFFIXES, write_image
from pdmcore.io.saving import unique_stems
from pdmcore.opencv import cv2
from pdmcore.progress import progress_bar

_SHEET, _CELL = 64, 400  # the most images on a sheet, and the longer side of each


def overlay_paths(target: str, images: Iterable[Path]) -> dict[Path, Path]:
    """Where each image is drawn: all into the picture `target`, or each into that folder."""
    distinct = list(dict.fromkeys(images))
    if target.lower().endswith(IMAGE_SUFFIXES):
        return dict.fromkeys(distinct, Path(target))
    if Path(target).suffix and not Path(target).is_dir() and not target.endswith("/"):
        raise InputError(f"cannot draw into {target}: name a .png or .jpg, or a folder")
    stems = unique_stems([image.stem for image in distinct])
    return {
        image: Path(target, f"{stem}_fit.jpg") for image, stem in zip(distinct, stems, strict=True)
    }


def write_overlays(fits: Dataset, paths: dict[Path, Path]) -> None:
    """Draws the fits. A picture that many images share is a sheet, the least confident first."""
    confidences = fits.confidences or [1.0] * len(fits)
    by_image: dict[Path, list[int]] = {}
    for index in sorted(range(len(fits)), key=confidences.__getitem__):
        if image := fits.image_paths[index]:
            by_image.setdefault(image, []).append(index)

    def drawn(image: Path, side: int | None = None) -> Array:
        picture = drawing.canvas(image)
        zoom = side / max(picture.shape) if side else 1.0
        if side:
            size = [max(1, round(zoom * length)) for length in picture.shape[1::-1]]
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        for number, index in enumerate(by_image[image]):
            drawing.draw_shape(
                picture,
                (fits.shapes[index] + 0.5) * zoom - 0.5,
                fits.contours,
                colour=drawing.PALETTE[number % len(drawing.PALETTE)],
                label=f"{fits.describe(index)} {confidences[index]:.2f}",
            )
        return picture

    if len(set(paths.values())) < len(paths):
        cells = [drawn(image, _CELL) for image in list(by_image)[:_SHEET]]
        write_image(next(iter(paths.values())), drawing.contact_sheet(cells, cell=_CELL))
    else:
        for image in progress_bar(by_image, "drawing"):
            write_image(paths[image], drawn(image))
