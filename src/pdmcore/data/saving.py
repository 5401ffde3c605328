"""From samples in pixels to label files. Every file is written, or none."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import PathLike
from pdmcore._base.files import all_or_none, is_stream, refuse_overwrite, write_file
from pdmcore._base.stems import unique_stems
from pdmcore._base.warnings import warn
from pdmcore.data import placing, predictions
from pdmcore.data.axes import move_to_file
from pdmcore.data.label_set import LabelSet
from pdmcore.data.missing import marks_to_state
from pdmcore.data.schemes import known_scheme
from pdmcore.errors import InputError, InputTypeError
from pdmcore.images import list_files, pixel_spacing
from pdmcore.io import scheme_file
from pdmcore.io.formats import FORMATS, Format, format_named, format_of
from pdmcore.io.pictures import VideoFrame
from pdmcore.io.records import LabelFile, Sample, Scheme
from pdmcore.io.text import some_of

_LARGEST_FRACTION = 2.0  # of an image's size; a larger coordinate is surely in pixels


def output_format(path: PathLike, format: str | None = None) -> Format:
    """The format that `Dataset.save` will write. Ask early, to fail before long work."""
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"expected a path to write to, not {type(path).__name__}")
    target = Path(path)
    kind = format_named(str(format)) if format else format_of(target)
    if not format and target.suffix.lower() == ".xls":
        kind = None  # ImageJ's tables of text are read under this name, but it promises a workbook.
    if kind is None and (_is_folder(path) or not target.suffix):
        kind = FORMATS["csv" if is_stream(path) else "pts"]
    if kind is None or not kind.is_writable:
        suffixes = dict.fromkeys(one.suffixes[0] for one in FORMATS.values() if one.is_writable)
        suffixes[".h5"] = None
        raise InputError(
            f"cannot write labels as {path}: name a folder, or a file in {', '.join(suffixes)}"
        )
    return kind


def refuse_labels(
    output: PathLike, format: str | None, pictures: Iterable[Path], *, force: bool = False
) -> None:
    """Raises if saving to `output` would replace a file. Ask before long work."""
    kind = output_format(output, format)
    pictures = list(pictures)
    stems = [picture.stem for picture in pictures]
    at_risk = _label_paths(output, kind, stems)
    refuse_overwrite(at_risk, pictures, keep=at_risk, force=force)


def save(
    labels: LabelSet,
    path: PathLike,
    *,
    format: str | None,
    images: bool,
    protect: PathLike | Iterable[PathLike],
    force: bool,
) -> list[Path]:
    """Does the work of `Dataset.save`."""
    kind = output_format(path, format)
    _check_holds(labels, kind, path)
    paths = _label_paths(path, kind, placing.image_stems(labels))
    places = placing.image_places(labels, kind, paths)
    copies = {
        place: picture
        for place, picture in zip(places, labels.pictures, strict=True)
        if images and place and picture is not None and not _is_at(picture, place)
    }
    if not images and not kind.image_folder:
        places = labels.image_paths
    samples = _file_samples(labels, kind, places, home=paths[0].parent)
    scheme = replace(labels.scheme, missing=marks_to_state(samples, kind.name))
    texts = _texts(labels, kind, paths, samples, scheme)
    label_files = list(texts)
    # One file among others shares their scheme, which is not ours to change.
    joins_others = kind.one_shape and paths == [Path(path)]
    if not joins_others and not is_stream(paths[0]):
        texts |= _sidecar(labels, kind, paths[0], scheme)

    if isinstance(protect, str | os.PathLike):
        protect = [protect]
    inputs = [*labels.sources, *labels.image_paths, *protect]
    refuse_overwrite(texts, inputs, keep=texts, force=force)
    # A folder named after the label file holds nothing but the pictures that were saved with it.
    replaces_images = force and not kind.one_shape and not kind.image_folder
    if replaces_images:
        refuse_overwrite(copies, inputs)
    if not kind.holds_confidence and not is_stream(paths[0]):
        texts |= predictions.listing(samples, paths[0].parent)
    with all_or_none():
        for one, contents in texts.items():
            write_file(one, _encoded(contents, one))
        for place, picture in copies.items():
            placing.put_image(picture, place, labels.levels, force=replaces_images)
    if not joins_others and (kind.one_shape or kind.write_files):
        _warn_of_earlier_files(label_files, kind)
    return label_files


def as_text(labels: LabelSet, format: str) -> str:
    """Does the work of `Dataset.as_text`."""
    kind = format_named(format)
    if kind.write is None or kind.one_shape or kind.names_videos:
        raise InputError(f"the {kind.name} format has no one text to write a set as")
    path = Path(f"labels{kind.suffixes[0]}")
    _check_holds(labels, kind, path)
    samples = _file_samples(labels, kind, labels.image_paths, home=path.parent)
    contents = _texts(labels, kind, [path], samples, labels.scheme)[path]
    return contents if isinstance(contents, str) else contents.decode()


def _is_folder(path: PathLike) -> bool:
    return Path(path).is_dir() or os.fspath(path).endswith(("/", os.sep))


def _names_file(path: PathLike, kind: Format) -> bool:
    return format_of(Path(path)) is kind and not _is_folder(path)


def _is_at(picture: object, place: Path) -> bool:
    return isinstance(picture, Path) and picture == place


def _label_paths(path: PathLike, kind: Format, stems: list[str]) -> list[Path]:
    """The file of each sample, or the one file of the set."""
    target = Path(path)
    suffix = kind.suffixes[0]
    if _names_file(path, kind):
        return [target]
    if kind.one_shape:
        return [target / f"{stem}{suffix}" for stem in unique_stems(stems)]
    if kind.write_files:
        return [target / f"data{suffix}"]
    return [target / f"labels{suffix}" if _is_folder(path) else target]


def _check_holds(labels: LabelSet, kind: Format, path: PathLike) -> None:
    """Raises if the format cannot hold the points, and warns of anything else that it drops."""
    samples = labels.samples
    if not samples:
        raise InputError(f"there are no samples to write to {path}")
    if kind.one_shape and _names_file(path, kind) and len(samples) > 1:
        raise InputError(
            f"a {kind.suffixes[0]} file holds one shape, and there are {len(samples)}: "
            f"name a folder, with the format '{kind.name}'"
        )
    is_flat = labels.shapes.shape[2] == 2
    if not is_flat and not kind.holds_3d:
        raise InputError(f"the {kind.name} format cannot hold 3-D points: use tps or csv")
    no_picture = [picture is None for picture in labels.pictures]
    if kind.axes == "fractions" and (abs(labels.shapes[no_picture]) > _LARGEST_FRACTION).any():
        raise InputError(f"the {kind.name} format needs every image, to divide points by its size")
    named = next((sample.image for sample in samples if sample.image), None)
    if labels.y_up and named and is_flat and kind.name not in ("tps", "csv"):
        raise InputError(
            f"these labels have y up, and turning them over for {kind.name} needs their images: "
            f"put {named} and the others beside the labels, name their folder (--images), "
            f"or keep the points as they are with y_up=False (--no-y-up)"
        )
    if not kind.holds_scales and _has_own_scales(labels):
        warn(f"the {kind.name} format cannot hold scales, so they are left out: tps and csv can")
    if not kind.holds_groups and any(sample.group for sample in samples):
        warn(f"the {kind.name} format cannot hold groups: give them again when it is loaded")
    if not kind.holds_individuals and any(sample.individual for sample in samples):
        warn(f"the {kind.name} format cannot say which animal each sample is: coco and sleap can")
    if not kind.holds_visibility and labels.visible is not None:
        warn(f"the {kind.name} format cannot say which points are covered: csv, coco and yolo can")
    if not kind.holds_attributes and samples[0].attributes:
        warn(f"the {kind.name} format cannot hold attributes, so they are left out: csv can")
    if not kind.holds_curves and any(sample.curves for sample in samples):
        warn(f"the {kind.name} format cannot hold curves: to keep them, load with curves=True")


def _has_own_scales(labels: LabelSet) -> bool:
    """Whether some sample has a scale that its image would not give again."""
    return any(
        sample.scale and not (path and sample.unit == "mm" and pixel_spacing(path))
        for sample, path in zip(labels.samples, labels.image_paths, strict=True)
    )


def _file_samples(
    labels: LabelSet, kind: Format, places: list[Path | None], home: Path
) -> list[Sample]:
    """The samples in the format's axes, with their images named relative to `home`."""
    home = home.resolve()
    samples = [
        replace(
            sample,
            points=np.array(sample.points),
            image=placing.reference(place, home) if place else sample.image,
            picture=picture if isinstance(picture, VideoFrame) else None,
        )
        for sample, place, picture in zip(labels.samples, places, labels.pictures, strict=True)
    ]
    if not labels.y_up and labels.shapes.shape[2] == 2:
        move_to_file(samples, labels.pictures, kind)
    return samples


def _texts(
    labels: LabelSet, kind: Format, paths: list[Path], samples: list[Sample], scheme: Scheme
) -> dict[Path, str | bytes]:
    axes = "y_up" if labels.y_up else kind.axes
    if kind.write_files:
        return {**kind.write_files(LabelFile(paths[0], samples, scheme, axes))}
    assert kind.write
    shares = [[sample] for sample in samples] if kind.one_shape else [samples]
    return {
        path: kind.write(LabelFile(path, share, scheme, axes))
        for path, share in zip(paths, shares, strict=True)
    }


def _sidecar(labels: LabelSet, kind: Format, first: Path, scheme: Scheme) -> dict[Path, str]:
    """The scheme file and its text, unless loading would find this scheme without writing one."""
    path = scheme_file.beside(first, kind.one_shape)
    contents = scheme_file.write(scheme)
    if path.is_file():
        return {} if path.read_bytes() == contents.encode() else {path: contents}
    implied = known_scheme(labels.shapes).otherwise(Scheme(contours=[]))
    return {} if scheme in (implied, Scheme(contours=[])) else {path: contents}


def _encoded(contents: str | bytes, path: Path) -> bytes:
    if isinstance(contents, bytes):
        return contents
    try:
        return contents.encode()
    except UnicodeEncodeError:
        warn(f"{path} has '?' for the bytes of file names that are not UTF-8: rename those files")
        return contents.encode(errors="replace")


def _warn_of_earlier_files(written: list[Path], kind: Format) -> None:
    folder = written[0].parent
    new = set(written)
    earlier = [one.name for one in list_files(folder, kind.suffixes) if one not in new]
    if earlier:
        warn(f"{folder} also holds earlier label files, which will load too: {some_of(earlier)}")
