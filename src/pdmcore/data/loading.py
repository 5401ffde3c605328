"""From a folder or a label file to samples in pixels, with their images."""

import math
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.files import existing, regular_file
from pdmcore._base.warnings import warn
from pdmcore.data import merging, predictions
from pdmcore.data.axes import SizeRule, move_to_pixels
from pdmcore.data.finding import label_files
from pdmcore.data.label_set import LabelSet
from pdmcore.data.missing import read_marks
from pdmcore.data.schemes import known_scheme, mirror_of
from pdmcore.errors import FormatError, InputError
from pdmcore.images import list_images, pixel_spacing
from pdmcore.io import scheme_file
from pdmcore.io.formats import Format, format_named
from pdmcore.io.image_search import find_images
from pdmcore.io.limits import MAX_FILE_BYTES
from pdmcore.io.pictures import VideoFrame
from pdmcore.io.point_names import usual_spellings
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme
from pdmcore.io.text import some_of

_SQUARE_PIXELS = 1e-3  # the relative difference of two spacings that counts as none


@dataclass(frozen=True, kw_only=True)
class LoadOptions:
    """The arguments of `Dataset.load` that concern the files, as it describes them."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    format: str | None = None
    curves: bool = False
    y_up: bool | None = None
    image_sizes: SizeRule = "check"
    unlabelled: bool = False
    predictions: bool = False


def load_all(paths: list[Path], options: LoadOptions) -> LabelSet:
    """Does the work of `Dataset.load`."""
    sets = [load(path, options) for path in paths]
    if len(sets) == 1:
        return sets[0]
    if len({one.y_up for one in sets}) > 1:
        raise InputError("some of these labels have y up and no images, so they cannot be joined")
    files = [
        LabelFile(path, one.samples, one.scheme) for path, one in zip(paths, sets, strict=True)
    ]
    scheme = merging.match_points_by_name(files)
    samples = [sample for one in sets for sample in one.samples]
    shapes = merging.stack(samples, allow_none=options.unlabelled)
    return LabelSet(
        samples=samples,
        shapes=shapes,
        pictures=[picture for one in sets for picture in one.pictures],
        scheme=_completed(scheme, shapes),
        y_up=sets[0].y_up,
        sources=[source for one in sets for source in one.sources],
    )


def load(path: Path, options: LoadOptions) -> LabelSet:
    """The labels of one file or folder."""
    kind, files, sources = read_files(path, options)
    samples = [sample for file in files for sample in file.samples]
    scheme = merging.match_points_by_name(files)
    sidecar = scheme_file.beside(files[0].path, kind.one_shape)
    if sidecar.is_file():
        sources.append(sidecar)
        scheme = _under_scheme(sidecar, LabelFile(path, samples, scheme))
    marks = scheme.missing if options.reading.missing is None else options.reading.missing
    if options.curves and any(sample.curves for sample in samples):
        if files[0].traced_curves:
            merging.resample_curves(samples)
        scheme = merging.join_curves(samples, scheme)
    shapes = merging.stack(samples, allow_none=options.unlabelled)
    read_marks(shapes, samples, files[0], stated=marks)

    # Blank samples look for their images too, so that no other sample takes one of theirs.
    images: list[Path | None] = [None] * len(samples)
    if shapes.shape[2] == 2 or _has_depth(files):
        images = _find_images(files, kind, options.reading.images, report_spare=path.is_dir())
    if not options.unlabelled:
        shapes, images = _without_blanks(files, shapes, images)
        samples = [sample for file in files for sample in file.samples]
    still_up = move_to_pixels(files, images, options.y_up, options.image_sizes)
    _complete_scales(samples, images)
    for sample, image in zip(samples, images, strict=True):
        sample.image = image.name if image else sample.image
    return LabelSet(
        samples=samples,
        shapes=shapes,
        pictures=[image or one.picture for one, image in zip(samples, images, strict=True)],
        scheme=_completed(scheme, shapes),
        y_up=still_up,
        sources=[source.absolute() for source in sources],
    )


def read_files(path: Path, options: LoadOptions) -> tuple[Format, list[LabelFile], list[Path]]:
    """The format, the files that have samples, and every file that was read."""
    wanted = format_named(options.format) if options.format else None
    # SLEAP's packages hold pictures, and may be of any size.
    limit = sys.maxsize if path.suffix.lower() == ".slp" and path.is_file() else MAX_FILE_BYTES
    with regular_file(existing(path), limit, "a label file") as readable:
        kind, paths = label_files(readable, wanted, options.reading)
        if options.reading.category is not None and not kind.has_categories:
            raise InputError(f"the {kind.name} format has no categories to choose from")
        if options.reading.columns and kind.name not in ("csv", "excel"):
            raise InputError(f"the {kind.name} format has no columns to name")
        files = kind.read_all(paths, options.reading)
    companions = [companion for file in files for companion in file.companions]
    frames = (sample.picture for file in files for sample in file.samples)
    companions += [frame.path for frame in frames if isinstance(frame, VideoFrame)]
    predictions.recall(files, {one.parent for one in paths})
    if not options.predictions:
        predictions.leave_out(files)
    files = [file for file in files if file.samples]
    if not files:
        raise FormatError(f"{path} holds no landmarks")
    return kind, files, list(dict.fromkeys(paths + companions))


def _under_scheme(sidecar: Path, labels: LabelFile) -> Scheme:
    """The labels' scheme, overridden by their scheme file.

    If both name the same points, the samples are put in the scheme file's order. Otherwise the
    points keep their order, and take the scheme file's names.
    """
    stated = scheme_file.read(sidecar)
    lists = stated.point_names or [], labels.scheme.point_names or []
    spelling = usual_spellings(lists)
    ours, theirs = ([spelling[name] for name in names] for names in lists)
    if ours != theirs and sorted(ours) == sorted(theirs):
        return merging.match_points_by_name([LabelFile(sidecar, [], stated), labels])
    return stated.otherwise(labels.scheme)


def _has_depth(files: list[LabelFile]) -> bool:
    """Whether 3-D points are pixels of the images that they name, and not places in a scan."""
    names_images = any(sample.image for file in files for sample in file.samples)
    return names_images and all(file.axes == "pixels" for file in files)


def _find_images(
    files: list[LabelFile], kind: Format, folder: Path | None, report_spare: bool
) -> list[Path | None]:
    folder = existing(folder).absolute() if folder else None
    images = find_images(files, one_shape=kind.one_shape, folder=folder)
    samples = ((file.path, sample) for file in files for sample in file.samples)
    labelled_in: dict[Path, Path] = {}
    lacking = []
    for (path, sample), image in zip(samples, images, strict=True):
        if image is None:
            if not sample.picture:
                lacking.append(sample)
        elif labelled_in.setdefault(image, path) != path and not kind.one_shape:
            raise InputError(
                f"{labelled_in[image]} and {path} both label {image.name}: name one of them"
            )
    if lacking and (labelled_in or folder):
        places = [f"{one.where} ({one.image})" if one.image else one.where for one in lacking]
        warn(f"no image was found for {some_of(places)}")
    if report_spare:
        homes = dict.fromkeys(image.parent for image in labelled_in)
        spare = [one.name for home in homes for one in list_images(home) if one not in labelled_in]
        if spare:
            warn(f"left out, as they have no labels: {some_of(spare)}")
    return images


def _without_blanks(
    files: list[LabelFile], shapes: Array, images: list[Path | None]
) -> tuple[Array, list[Path | None]]:
    """Takes the samples that have no point out of the files, the shapes and the images."""
    is_blank = np.asarray(np.all(np.any(np.isnan(shapes), axis=2), axis=1))
    if not is_blank.any():
        return shapes, images
    samples = [sample for file in files for sample in file.samples]
    if is_blank.all():
        raise FormatError(f"{samples[0].where}: there are no landmarks, as every point is missing")
    blanks = [sample for sample, blank in zip(samples, is_blank, strict=True) if blank]
    names = [sample.image or sample.name for sample in blanks]
    warn(f"left out, as they have no landmarks: {some_of(names)}")
    left_out = set(map(id, blanks))
    for file in files:
        file.samples = [sample for sample in file.samples if id(sample) not in left_out]
    kept = [sample for file in files for sample in file.samples]
    kept_images = [image for image, blank in zip(images, is_blank, strict=True) if not blank]
    return merging.stack(kept, allow_none=False), kept_images


def _complete_scales(samples: list[Sample], images: list[Path | None]) -> None:
    """Gives a sample with no scale its image's pixel spacing, and warns if some still have none."""
    oblong = []
    for sample, image in zip(samples, images, strict=True):
        spacing = _spacing(image) if image and sample.scale is None else None
        if spacing and math.isclose(*spacing, rel_tol=_SQUARE_PIXELS):
            sample.scale = spacing[0]
            sample.unit = "mm"
        elif spacing:
            oblong.append(sample.name)
    if oblong:
        warn(
            f"pixels that are not square give no one scale, so there is none for {some_of(oblong)}"
        )
    lacking = [sample.name for sample in samples if sample.scale is None]
    if 0 < len(lacking) < len(samples):
        warn(
            f"only some samples have a scale; there is none for {some_of(lacking)}. "
            f"All coordinates are left unscaled, as the file has them"
        )


def _spacing(image: Path) -> tuple[float, float] | None:
    try:
        return pixel_spacing(image)
    except FormatError:
        return None  # A damaged image is named when its pixels are needed.


def _completed(scheme: Scheme, shapes: Array) -> Scheme:
    """The scheme, with what follows from the shapes and from the points' names."""
    from_names = Scheme(mirror=mirror_of(scheme.point_names or ()))
    return scheme.otherwise(known_scheme(shapes)).otherwise(from_names)
