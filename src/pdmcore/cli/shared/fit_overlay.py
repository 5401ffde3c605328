"""Pictures of the fits that `pdmcore fit` made."""

from collections.abc import Iterable
from pathlib import Path

from pdmcore import drawing
from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore._base.progress import progress_bar
from pdmcore._base.stems import unique_stems
from pdmcore.cli.shared.fit_results import Found
from pdmcore.cli.shared.fit_targets import Source, Target
from pdmcore.data.dataset import Dataset
from pdmcore.data.pictures import pixels_of
from pdmcore.errors import InputError
from pdmcore.images import IMAGE_SUFFIXES, write_image
from pdmcore.images.writing import check_writable

# The most images on a sheet: eight by eight.
_SHEET_IMAGES = 64
# The longer side of each image on a sheet, in pixels.
_CELL_SIDE = 400


def overlay_paths(target: str, targets: Iterable[Target]) -> dict[Source, Path]:
    """Where each image is drawn: all into the picture `target`, or each into that folder."""
    distinct = {one.image: one.name for one in targets if one.image}
    if target.lower().endswith(IMAGE_SUFFIXES):
        check_writable(Path(target).suffix)
        return dict.fromkeys(distinct, Path(target))
    if Path(target).suffix and not Path(target).is_dir() and not target.endswith("/"):
        raise InputError(f"cannot draw into {target}: name a .png or .jpg, or a folder")
    stems = unique_stems(
        [one.stem if isinstance(one, Path) else name for one, name in distinct.items()]
    )
    return {
        image: Path(target, f"{stem}_fit.jpg") for image, stem in zip(distinct, stems, strict=True)
    }


def write_overlays(found: list[Found], data: Dataset, paths: dict[Source, Path]) -> None:
    """Draws the fits. A picture that many images share is a sheet, the least confident first."""
    by_image: dict[Source, list[Found]] = {}
    for one in sorted(found, key=lambda one: one.fit.confidence):
        if one.target.image:
            by_image.setdefault(one.target.image, []).append(one)
    if len(set(paths.values())) < len(paths):
        first = list(by_image.items())[:_SHEET_IMAGES]
        cells = [_drawn(image, objects, data, side=_CELL_SIDE) for image, objects in first]
        write_image(next(iter(paths.values())), drawing.contact_sheet(cells, cell=_CELL_SIDE))
    else:
        for image in progress_bar(by_image, "drawing"):
            write_image(paths[image], _drawn(image, by_image[image], data))


def _drawn(image: Source, objects: list[Found], data: Dataset, *, side: int | None = None) -> Array:
    """An image with its objects, scaled to a longer side of `side` pixels if that is given."""
    picture = drawing.canvas(pixels_of(image, data.levels))
    height, width = picture.shape[:2]
    zoom = side / max(height, width) if side else 1.0
    if side:
        size = (max(1, round(zoom * width)), max(1, round(zoom * height)))
        picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    for number, one in enumerate(objects):
        drawing.draw_shape(
            picture,
            # Resizing scales from the picture's corner, which is half a pixel before (0, 0).
            (one.fit.points + 0.5) * zoom - 0.5,
            data.contours,
            colour=drawing.PALETTE[number % len(drawing.PALETTE)],
            label=f"{one.name} {one.fit.confidence:.2f}",
            visible=one.fit.visibility,
        )
    return picture
