"""From a Dataset to label files. Everything is checked before the first file is written."""

import filecmp
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from pdmcore.arrays import PathLike
from pdmcore.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.files import whole_file
from pdmcore.images import IMAGE_SUFFIXES, encode_image, list_files
from pdmcore.io import scheme_file, wide_csv
from pdmcore.io.formats import FORMATS, Format, format_named, format_of
from pdmcore.io.records import LabelFile, Sample, Scheme
from pdmcore.io.schemes import known_scheme
from pdmcore.io.text import flip_y, warn


def output_format(path: PathLike, format: str | None = None) -> Format:
    """The format that `Dataset.save` will write. Ask early, to fail before long work."""
    target = Path(path)
    kind = format_named(format) if format else format_of(target)
    if kind is None and (target.is_dir() or not target.suffix or str(path).endswith(("/", os.sep))):
        kind = FORMATS["pts"]
    if kind is None or kind.write is None:
        suffixes = ", ".join(entry.suffixes[0] for entry in FORMATS.values() if entry.write)
        raise InputError(f"cannot write labels as {path}: name a folder, or a file in {suffixes}")
    return kind


def save(
    data: Dataset, path: PathLike, format: str | None, images: bool, protect: Iterable[PathLike]
) -> list[Path]:
    """Does the work of `Dataset.save`."""
    kind, target = output_format(path, format), Path(path)
    assert kind.write
    _check_fit(data, kind, target)
    if kind.one_shape and format_of(target) is not kind:
        stems = unique_stems(_image_stems(data))
        paths = [target / f"{stem}{kind.suffixes[0]}" for stem in stems]
    elif target.is_dir() or str(path).endswith(("/", os.sep)):
        paths = [target / f"labels{kind.suffixes[0]}"]
    else:
        paths = [target]
    places = _image_places(data, kind, paths) if images else list(data.image_paths)
    samples = _samples(data, kind, places, paths[0].parent)
    scheme = Scheme(data.contours, data.mirror, data.point_names)
    shares = [[sample] for sample in samples] if kind.one_shape else [samples]
    axes = "y_up" if data.y_up else kind.axes
    texts = {
        one: kind.write(LabelFile(one, share, scheme, axes))
        for one, share in zip(paths, shares, strict=True)
    }
    sidecar = scheme_file.beside(paths[0], kind.one_shape)
    known = known_scheme(data.shapes)
    shared = kind.one_shape and paths == [target]  # its neighbours' scheme is not ours to change
    plain = scheme == Scheme(known.contours or [], known.mirror) or scheme == Scheme([])
    if not shared and (not plain or sidecar.exists()):
        texts[sidecar] = scheme_file.write(scheme)

    # Labels that already lie beside the set's own images are somebody's work.
    homes = {image.parent for image in data.image_paths if image}
    at_home = kind.one_shape and paths[0].parent.resolve() in {home.resolve() for home in homes}
    refuse_inputs(texts, [*data.sources, *protect, *(paths if at_home else ())])
    copies = {
        place: index
        for index, place in enumerate(places)
        if place and place != data.image_paths[index]
    }
    with ExitStack() as drafts:
        for one, contents in texts.items():
            draft = drafts.enter_context(whole_file(one))
            draft.write_bytes(contents.encode(errors="replace"))
        for place, index in copies.items():
            _put_image(data, index, place, drafts, ours=not kind.one_shape)
    if kind.one_shape and not shared:
        older = [one for one in list_files(target, kind.suffixes) if one not in texts]
        if older:
            warn(f"{target} also holds {len(older)} earlier label files, such as {older[0].name}")
    return paths


def as_csv(data: Dataset) -> str:
    """The text of a CSV file in the working folder."""
    samples = _samples(data, FORMATS["csv"], data.image_paths, Path())
    return wide_csv.write(LabelFile(Path(), samples, Scheme(point_names=data.point_names)))


def _check_fit(data: Dataset, kind: Format, target: Path) -> None:
    if len(data) == 0:
        raise InputError(f"there are no samples to write to {target}")
    if kind.one_shape and format_of(target) is kind and len(data) > 1:
        raise InputError(
            f"a {target.suffix} file holds one shape, and there are {len(data)}: "
            f"name a folder, with the format '{kind.name}'"
        )
    if data.shapes.shape[2] == 3 and not kind.holds_3d:
        raise InputError(f"the {kind.name} format cannot hold 3-D points: use tps or csv")
    if kind.axes == "fractions" and not data.has_images and (abs(data.shapes) > 2).any():
        raise InputError(f"the {kind.name} format needs every image, to divide points by its size")
    named = next((name for name in data.image_names if name), None)
    if data.y_up and named and data.shapes.shape[2] == 2 and kind.name not in ("tps", "csv"):
        raise InputError(
            f"these labels have y up, and turning them over for {kind.name} needs their images: "
            f"put {named} and the others beside the labels, name their folder (--images), "
            f"or keep the points as they are with y_up=False (--no-y-up)"
        )
    if data.scales is not None and not kind.holds_scales:
        warn(f"the {kind.name} format cannot hold scales, so they are left out: tps and csv can")
    if data.groups is not None and not kind.holds_groups:
        warn(f"the {kind.name} format cannot hold groups: give them again when it is loaded")
    if any(data.curves) and kind.name != "tps":
        warn(f"the {kind.name} format cannot hold curves: to keep them, load with curves=True")


def refuse_inputs(outputs: Iterable[Path], inputs: Iterable[PathLike]) -> None:
    """Raises if any output is an input, in time that is linear in their numbers."""

    def identity(path: Path) -> tuple[int, int]:
        return path.stat().st_dev, path.stat().st_ino

    read = {identity(one) for one in map(Path, inputs) if one.exists()}
    for output in outputs:
        if output.exists() and identity(output) in read:
            raise InputError(
                f"{output} is an input, and would be overwritten: choose another output"
            )


def _image_stems(data: Dataset) -> list[str]:
    """For each sample, a file name with no suffix: its image's, or else its own made safe."""
    stems = []
    for path, image, name in zip(data.image_paths, data.image_names, data.names, strict=True):
        stem = re.split(r"[/\\]", image)[-1] if image else name
        if path or stem.lower().endswith(IMAGE_SUFFIXES):
            stem = stem.rpartition(".")[0] or stem
        stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.', "_", stem)
        stems.append(stem.encode(errors="replace")[:200].decode(errors="ignore") or "_")
    return stems


def unique_stems(stems: list[str]) -> list[str]:
    """Numbers the stems that repeat: photo_1 and photo_2, as 300-W does for faces in one photo."""
    uses = Counter(stem.casefold() for stem in stems)
    taken, last = set(uses), Counter[str]()
    unique = []
    for stem in stems:
        name = stem
        while uses[stem.casefold()] > 1 and name.casefold() in taken:
            last[stem] += 1
            name = f"{stem}_{last[stem]}"
        taken.add(name.casefold())
        unique.append(name)
    return unique


def _image_places(data: Dataset, kind: Format, paths: list[Path]) -> list[Path | None]:
    """Where each image must be for the saved labels to find it."""
    home, bare = paths[0].parent, _image_stems(data)
    stems = [path.stem for path in paths] if kind.one_shape else unique_stems(bare)
    owners: dict[str, set[object]] = {}
    for index, stem in enumerate(bare):
        owners.setdefault(stem.casefold(), set()).add(data.image_paths[index] or index)
    places: list[Path | None] = []
    for index, (source, stem) in enumerate(zip(data.image_paths, stems, strict=True)):
        if not data.has_image(index) or (source and kind.names_images):
            places.append(source)
        elif source:
            numbered = re.fullmatch(re.escape(bare[index]) + r"_\d{1,3}", stem)
            alone = numbered and len(owners[bare[index].casefold()]) == 1
            places.append(home / f"{bare[index] if alone else stem}{source.suffix}")
        else:
            folder = home if kind.one_shape else home / f"{paths[0].stem}_images"
            places.append(folder / f"{stem}.png")
    return places


def _put_image(data: Dataset, index: int, place: Path, drafts: ExitStack, ours: bool) -> None:
    source = data.image_paths[index]
    contents = b"" if source else encode_image(data.image(index), place.suffix)
    if place.exists() and not ours:
        if filecmp.cmp(source, place, shallow=False) if source else place.read_bytes() == contents:
            return
        raise InputError(f"{place} is another image, and would be overwritten: use a new folder")
    draft = drafts.enter_context(whole_file(place))
    if source:
        shutil.copyfile(source, draft)
    else:
        draft.write_bytes(contents)


def _samples(data: Dataset, kind: Format, places: list[Path | None], home: Path) -> list[Sample]:
    """The samples in the format's axes, with their images named relative to `home`."""
    sizes: dict[int, tuple[int, int]] = {}
    if kind.axes != "pixels" or kind.name in ("dlib", "coco"):
        sizes = {at: data.image_size(at) for at in range(len(data)) if data.has_image(at)}
    samples, home = [], home.resolve()
    for index, place in enumerate(places):
        sample = Sample(data.shapes[index], data.names[index], size=sizes.get(index))
        sample.image = _reference(place, home) if place else data.image_names[index]
        sample.curves = data.curves[index]
        if data.scales is not None and not np.isnan(data.scales[index]):
            sample.scale = float(data.scales[index])
        if data.groups is not None:
            sample.group = str(data.groups[index])
        if data.confidences is not None:
            sample.confidence = data.confidences[index]
        size = sample.size or next(iter(sizes.values()), None)
        if size and kind.axes == "fractions":
            sample.points = sample.points / size
        elif size and kind.axes == "y_up" and sample.points.shape[1] == 2 and not data.y_up:
            sample.points = flip_y(sample.points, size[1])
            sample.curves = [flip_y(curve, size[1]) for curve in sample.curves]
        samples.append(sample)
    return samples


def _reference(image: Path, home: Path) -> str:
    image = image.parent.resolve() / image.name
    return Path(os.path.relpath(image, home) if image.anchor == home.anchor else image).as_posix()
