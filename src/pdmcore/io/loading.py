"""From a folder or a label file to a Dataset: which files, which images, and which axes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from pdmcore.contour import Contour
from pdmcore.dataset import Dataset
from pdmcore.errors import FormatError, InputError
from pdmcore.images import image_size, list_files, list_images
from pdmcore.io import scheme_file
from pdmcore.io.formats import FORMATS, SUFFIXES, Format, format_named, format_of
from pdmcore.io.image_search import ImageSearch
from pdmcore.io.limits import check_size, existing
from pdmcore.io.records import Axes, LabelFile, Sample, Scheme
from pdmcore.io.schemes import known_scheme, mirror_of
from pdmcore.io.text import flip_y, warn
from pdmcore.label_evidence import measured_upwards

_LABEL_FOLDERS = ("labels", "annotations", "landmarks", "labeled-data/*")


def load(
    path: Path,
    given: Scheme,
    *,
    format: str | None = None,
    images: Path | None = None,
    curves: bool = False,
    category: str | None = None,
    y_up: bool | None = None,
    unlabelled: bool = False,
) -> Dataset:
    """Does the work of `Dataset.load`. With `unlabelled`, samples with no points are kept."""
    kind, paths = label_files(existing(path), format_named(format) if format else None)
    if category is not None and not kind.has_categories:
        raise InputError(f"the {kind.name} format has no categories to choose from")
    files = [kind.read(one) if category is None else kind.read(one, category) for one in paths]
    samples = [sample for file in files for sample in file.samples]
    if not samples:
        raise FormatError(f"{path} holds no landmarks")
    scheme = _scheme(files)
    if curves:
        scheme = _join_curves(samples)
    blank = [sample for sample in samples if not len(sample.points)]
    if unlabelled:  # tpsUtil lists images as specimens with LM=0, to be digitised later
        size = max(((1, 2), *(sample.points.shape for sample in samples if len(sample.points))))
        for sample in blank:
            sample.points = np.full(size, np.nan)
    elif 0 < len(blank) < len(samples):
        warn(f"left out, as they have no landmarks: {some_of([s.image or s.name for s in blank])}")
        for file in files:
            file.samples = [sample for sample in file.samples if len(sample.points)]
        samples = [sample for file in files for sample in file.samples]
    _check_counts(samples)
    sidecar = scheme_file.beside(paths[0], kind.one_shape)
    if sidecar.is_file():
        paths.append(sidecar)
        scheme = scheme if curves else scheme_file.read(sidecar).otherwise(scheme)

    found: list[Path | None] = [None] * len(samples)
    if samples[0].points.shape[1] == 2:
        found = _find_images(files, kind, images, whole_folder=path.is_dir() and not blank)
    still_up = _to_pixels(files, found, y_up)
    shapes = np.stack([sample.points for sample in samples])
    scheme = given.otherwise(scheme).otherwise(known_scheme(shapes))
    if scheme.mirror is None and scheme.point_names:
        scheme.mirror = mirror_of(scheme.point_names)
    groups = [sample.group for sample in samples]
    try:
        data = Dataset(
            found,
            shapes,
            contours=scheme.contours,
            mirror=scheme.mirror or None,
            point_names=scheme.point_names,
            names=[sample.name for sample in samples],
            groups=[g or f"({at})" for at, g in enumerate(groups)] if any(groups) else None,
            scales=_scales(samples),
            curves=[sample.curves for sample in samples],
            y_up=still_up,
        )
    except InputError as error:
        raise InputError(f"{sidecar if sidecar.is_file() else path}: {error}") from error
    data.image_names = [
        image.name if image else sample.image for image, sample in zip(found, samples, strict=True)
    ]
    data.sources = [one.absolute() for one in paths]
    return data


def label_files(path: Path, kind: Format | None = None) -> tuple[Format, list[Path]]:
    """The format and the files of the labels at `path`, a file or a folder."""
    if not path.is_dir():
        kind = kind or format_of(path)
        if kind is None:
            raise FormatError(f"{path} is not a label file: those end in {', '.join(SUFFIXES)}")
        return kind, [path]
    inner = [one for name in _LABEL_FOLDERS for one in sorted(path.glob(name)) if one.is_dir()]
    for folders in ([path], inner):
        by_format: dict[str, list[Path]] = {}
        for file in (file for folder in folders for file in list_files(folder, SUFFIXES)):
            its = format_of(file)
            wanted = its and its.read is (kind or its).read
            if its and wanted and (its.recognises is None or its.recognises(file)):
                by_format.setdefault(its.name, []).append(file)
        # Beside one file an image, a table is an export or a report.
        names = [name for name in by_format if FORMATS[name].one_shape] or list(by_format)
        if len(names) > 1:
            examples = " and ".join(by_format[name][0].name for name in names)
            raise InputError(
                f"{path} has labels in {len(names)} formats, such as {examples}: name one file, "
                f"or choose with format= (pdmcore convert --from)"
            )
        if names:
            return FORMATS[names[0]], by_format[names[0]]
    suffixes = ", ".join(kind.suffixes if kind else SUFFIXES)
    raise InputError(f"{path} has no label files ({suffixes})")


def some_of(names: Sequence[object]) -> str:
    """The first few names of a list, for a message."""
    return ", ".join(map(str, names[:5])) + (f" and {len(names) - 5} more" * (len(names) > 5))


def _scheme(files: list[LabelFile]) -> Scheme:
    """The first file's scheme. Its point names count only if the files agree on them."""
    scheme = files[0].scheme
    names = scheme.point_names or []
    for file in files[1:]:
        others = file.scheme.point_names or []
        if others != names and sorted(others) == sorted(names) and len(set(names)) == len(names):
            place = {name: at for at, name in enumerate(others)}
            for sample in file.samples:
                sample.points = sample.points[[place[name] for name in names]]
        elif others != names:
            scheme = replace(scheme, point_names=None)
    return scheme


def _join_curves(samples: list[Sample]) -> Scheme:
    layouts = [(len(s.points), *map(len, s.curves)) for s in samples]
    usual = (
        Counter(filter(any, layouts)).most_common(1)[0][0] if any(map(any, layouts)) else layouts[0]
    )
    for sample, layout in zip(samples, layouts, strict=True):
        if any(layout) and layout != usual:
            raise FormatError(
                f"{sample.where}: {sample.name} has {layout[0]} landmarks and curves of "
                f"{list(layout[1:])} points, but others have {usual[0]} and {list(usual[1:])}"
            )
        parts = [part for part in (sample.points, *sample.curves) if len(part)]
        if len({part.shape[1] for part in parts}) > 1:
            raise FormatError(f"{sample.where}: {sample.name} mixes 2-D and 3-D points")
        sample.points, sample.curves = np.concatenate(parts or [sample.points]), []
    ends = np.cumsum(usual)
    return Scheme(
        [Contour(range(b - n, b)) for b, n in zip(ends[1:], usual[1:], strict=True) if n > 1]
    )


def _check_counts(samples: list[Sample]) -> None:
    counts = Counter(sample.points.shape for sample in samples if len(sample.points))
    if not counts:
        hint = ": ask for its curves with curves=True (--curves)" * bool(samples[0].curves)
        raise FormatError(f"{samples[0].where}: there are no landmarks{hint}")
    usual = counts.most_common(1)[0][0]
    check_size(samples[0].where, usual[0])
    for sample in samples:
        if sample.points.shape != usual:
            raise FormatError(
                "{}: {} has {} points in {}-D, but others have {} in {}-D".format(
                    sample.where, sample.name, *sample.points.shape, *usual
                )
            )
        if np.isinf(sample.points).any():
            raise FormatError(f"{sample.where}: {sample.name} has an infinite coordinate")


def _find_images(
    files: list[LabelFile], kind: Format, folder: Path | None, whole_folder: bool
) -> list[Path | None]:
    search = ImageSearch(existing(folder).absolute() if folder else None)
    pairs = [(file.path, sample) for file in files for sample in file.samples]
    found = [search.find(sample, path, kind.one_shape) for path, sample in pairs]
    labelled_in: dict[Path, Path] = {}
    for (path, _), image in zip(pairs, found, strict=True):
        if image and labelled_in.setdefault(image, path) != path and not kind.one_shape:
            raise InputError(
                f"{labelled_in[image]} and {path} both label {image.name}: name one of them"
            )
    lacking = [
        f"{sample.where} ({sample.image})" if sample.image else sample.where
        for (_, sample), image in zip(pairs, found, strict=True)
        if image is None
    ]
    if lacking and (labelled_in or folder):
        warn(f"no image was found for {some_of(lacking)}")
    if whole_folder:
        homes = dict.fromkeys(image.parent for image in labelled_in)
        spare = [one.name for home in homes for one in list_images(home) if one not in labelled_in]
        if spare:
            warn(f"left out, as they have no labels: {some_of(spare)}")
    return found


def _to_pixels(files: list[LabelFile], found: list[Path | None], y_up: bool | None) -> bool:
    """Moves the samples into their images' axes. Tells whether y is left pointing up."""
    samples = [sample for file in files for sample in file.samples]
    axes: list[Axes] = [file.axes for file in files for _ in file.samples]
    if y_up is not None and "fractions" not in axes:
        axes = ["y_up" if y_up else "pixels"] * len(axes)
    if not any(found):
        if "fractions" in axes:
            warn(f"{files[0].path} has no image: points are left as fractions of width and height")
        return "y_up" in axes
    if set(axes) == {"pixels"}:
        return False
    sizes, broken = {}, []
    for path in dict.fromkeys(filter(None, found)):
        try:
            sizes[path] = image_size(path)
        except FormatError as error:
            broken.append(error)
    if not sizes:
        raise broken[0]
    if broken:
        warn(some_of(broken))
    if "unknown_y" in axes:
        pairs = [(s.points, image) for s, image in zip(samples, found, strict=True) if image]
        if measured_upwards(pairs):
            axes = ["y_up" if its_axes == "unknown_y" else its_axes for its_axes in axes]
    for sample, image, its_axes in zip(samples, found, axes, strict=True):
        # A sample that has lost its image borrows a size, to stay in the same axes as the rest.
        size = sizes[image] if image in sizes else next(iter(sizes.values()))
        if its_axes == "fractions":
            sample.points = sample.points * size
        elif its_axes == "y_up":
            sample.points = flip_y(sample.points, size[1])
            sample.curves = [flip_y(curve, size[1]) for curve in sample.curves]
    return False


def _scales(samples: list[Sample]) -> list[float | None] | None:
    lacking = [sample.name for sample in samples if sample.scale is None]
    if len(lacking) == len(samples):
        return None
    if lacking:
        warn(
            f"only some samples have a scale; there is none for {some_of(lacking)}. "
            f"All coordinates are left unscaled, as the file has them"
        )
    return [sample.scale for sample in samples]
