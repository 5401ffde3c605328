"""A set of labelled samples."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from types import NoneType
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array, PathLike
from pdmcore._base.checks import check_choice, check_count
from pdmcore._base.warnings import warn
from pdmcore.data import arguments, loading, pictures, saving
from pdmcore.data.arguments import Groups, one_each
from pdmcore.data.axes import SizeRule
from pdmcore.data.contour import Contour
from pdmcore.data.label_set import LabelSet
from pdmcore.data.origins import ORIGINS, origins
from pdmcore.data.pictures import Picture
from pdmcore.errors import InputError, MissingFileError
from pdmcore.images.levels import Levels
from pdmcore.io.columns import parsed
from pdmcore.io.point_names import places_among
from pdmcore.io.records import Chain, ReadOptions, Sample, Scheme
from pdmcore.io.text import check_encoding, some_of

# The arguments of a Dataset, beside its images and shapes, that it keeps under their own names.
_FOR_EACH_SAMPLE = (
    *("names", "image_names", "groups", "individuals"),
    *("scales", "units", "curves", "confidences"),
)
_FOR_THE_SET = ("contours", "mirror", "point_names", "y_up", "sources", "levels")


class Dataset:
    """Shapes, with their images if there are any. Image files are decoded on use and not kept.

    Args:
        images: an array, PIL image or path for each sample, or None for shapes alone. Pictures
            from a generator are kept in a temporary file, not in memory.
        shapes: (n, points, 2 or 3); (x, y) in pixels, y down, from 0. NaN is a missing point.
            With images, a third coordinate is depth: in pixels, and larger further from the camera.
        visible: (n, points); False for a point that is placed but covered, and for a missing one.
        contours: which points form curves.
        mirror: the order of the points after a left-right flip of the image.
        groups: the subject of each sample, or "folder" or "video" for where its image came from.
            Splits keep a group together.
        attributes: by name, a number for each sample, which a model then learns; NaN if unknown.
            CSV files hold them.
        names: of the samples; by default those of their image files, or their numbers.
        point_names: of the points.
        scales: for each sample, the length of one unit of `shapes`; None or NaN if unknown.
        units: for each sample, the unit of its scale, such as "mm"; None if unknown.
        curves: for each sample, a list of (points, dims) arrays that are no part of its shape.
        confidences: for each sample that a model has predicted, and NaN for a person's label.
        individuals: which of its picture's animals each sample is, as SLEAP and DeepLabCut say.
        levels: the values of deep pictures that become black and white, in place of their own.
        y_up: the shapes came from a file with y up and no images, and are as written there.
        image_names: the name of each sample's image, even if it was not found.
        sources: the label files that were read. Saving never replaces them.

    Each argument but `images` is kept as an attribute, and `image_paths` holds each image's file,
    or None.
    """

    def __init__(
        self,
        images: Iterable[Picture | None] | None,
        shapes: ArrayLike,
        *,
        visible: ArrayLike | None = None,
        contours: Iterable[Contour] | None = None,
        mirror: Iterable[int] | None = None,
        groups: Iterable[Hashable] | None = None,
        attributes: Mapping[str, ArrayLike] | None = None,
        names: Iterable[str] | None = None,
        point_names: Iterable[str] | None = None,
        scales: Iterable[float | None] | None = None,
        units: Iterable[str | None] | None = None,
        curves: Iterable[Iterable[ArrayLike]] | None = None,
        confidences: Iterable[float] | None = None,
        individuals: Iterable[str | None] | None = None,
        levels: Sequence[float] | None = None,
        y_up: bool = False,
        image_names: Iterable[str | None] | None = None,
        sources: Iterable[PathLike] = (),
    ) -> None:
        self.shapes = arguments.checked_shapes(shapes)
        n, n_points = self.shapes.shape[:2]
        self.visible = arguments.checked_visible(visible, self.shapes)
        self.levels = Levels.given(levels)
        if images is not None:
            arguments.check_is_list("images", images)
            images = pictures.kept(images, self.levels)
        self._images: list[Picture | None] = one_each("images", images, n) or [None] * n
        self.image_paths = [image if isinstance(image, Path) else None for image in self._images]
        file_names = [path.name if path else None for path in self.image_paths]
        self.image_names = one_each("image_names", image_names, n) or file_names
        stems = (path.stem if path else at for at, path in enumerate(self.image_paths))
        self.names = [str(name) for name in one_each("names", names, n) or stems]
        self.contours = arguments.checked_contours(contours, n_points)
        self.mirror = arguments.checked_mirror(mirror, n_points)
        if isinstance(groups, str) and groups in ORIGINS:
            groups = origins(groups, self.image_paths, self.image_names)
        self.groups = one_each("groups", groups, n)
        self.attributes = arguments.checked_attributes(attributes, n)
        labels = one_each("point_names", point_names, n_points, of="points")
        self.point_names = [str(label) for label in labels] if labels else None
        self.scales = arguments.checked_scales(scales, n)
        self.units: list[str | None] = one_each("units", units, n) or [None] * n
        self.curves = arguments.checked_curves(curves, n)
        self.confidences = one_each("confidences", confidences, n)
        self.individuals = one_each("individuals", individuals, n)
        self.y_up = y_up
        self.sources = [Path(source) for source in sources]

    @classmethod
    def load(
        cls,
        path: PathLike | Sequence[PathLike],
        *,
        contours: Iterable[Contour] | None = None,
        mirror: Iterable[int] | None = None,
        groups: Groups | None = None,
        format: str | None = None,
        images: PathLike | None = None,
        curves: bool = False,
        category: str | None = None,
        y_up: bool | None = None,
        encoding: str | None = None,
        missing: float | Iterable[float] | None = None,
        dims: int | None = None,
        image_sizes: SizeRule = "check",
        unlabelled: bool = False,
        predictions: bool = False,
        columns: str | Mapping[str, Any] | None = None,
        levels: Sequence[float] | None = None,
    ) -> "Dataset":
        """Reads a label file, a folder of them or a list of either, and finds the images.

        No pixels are read, so labels that are upside down load as they are. Training warns of
        them, and so does `pdmcore.label_checks.warn_of_upside_down(data)`.

        Args:
            contours, mirror: in place of those that the files give.
            groups: one for each sample; or "folder" or "video", for where its image came from; or a
                function of its name; or a regular expression whose match in the name (its first
                group, if it has one) is the subject.
            format: the format's name, where the suffix or the folder leaves it open.
            images: the folder of the images, if they are not where the labels say or beside them.
            curves: append the points of TPS curves to the landmarks, each curve as a contour.
            category: the class of object, or the Menpo group, to read where there are several.
            y_up: whether the file measures y from the bottom, in place of the format's rule.
            encoding: of the text, if it is not UTF-8 (or, in TPS, Windows-1252).
            missing: the value or values that mark a missing point; [] if every point is real.
            dims: 2 or 3, for a table with no header.
            image_sizes: if an image has another size than the file states, raise ("check"),
                "scale" the points to it, or "ignore" the difference.
            unlabelled: keep the samples that have no points, as rows of NaN.
            predictions: keep a model's predictions beside people's labels. Alone, they are kept.
            columns: those of a table in another layout, such as "image=207,points=1-196".
            levels: the values of deep pictures that become black and white.
        """
        paths: list[Any] = list(path) if isinstance(path, list | tuple) and path else [path]
        for one in paths:
            arguments.check_type("path", one, (str, os.PathLike))
        arguments.check_type("columns", columns, (str, Mapping, NoneType))
        arguments.check_type("images", images, (str, os.PathLike, NoneType))
        for name, word in (("format", format), ("category", category), ("encoding", encoding)):
            arguments.check_type(name, word, (str, NoneType))
        if encoding is not None:
            check_encoding(encoding)
        if dims is not None:
            check_count("dims", dims, least=2, most=3)
        check_choice("image_sizes", image_sizes, get_args(SizeRule))
        reading = ReadOptions(
            encoding=encoding,
            missing=arguments.checked_marks(missing),
            category=category,
            dims=dims,
            columns=None if columns is None else parsed(columns),
            images=None if images is None else Path(images),
        )
        options = loading.LoadOptions(
            reading=reading,
            format=format,
            predictions=predictions,
            curves=curves,
            y_up=y_up,
            image_sizes=image_sizes,
            unlabelled=unlabelled,
        )
        labels = loading.load_all(list(map(Path, paths)), options)
        chosen: dict[str, Any] = {"contours": contours, "mirror": mirror}
        chosen["levels"] = Levels.given(levels)
        if groups is not None:
            chosen["groups"] = arguments.groups_for(groups, [one.name for one in labels.samples])
        chosen = {name: value for name, value in chosen.items() if value is not None}
        try:
            return cls(**labels.as_arguments() | chosen)
        except InputError as error:
            stated_in = [one for one in labels.sources if one.name.endswith("scheme.json")]
            raise InputError(f"{stated_in[0] if stated_in else paths[0]}: {error}") from error

    def save(
        self,
        path: PathLike,
        *,
        format: str | None = None,
        images: bool = True,
        protect: Iterable[PathLike] = (),
        force: bool = False,
    ) -> list[Path]:
        """Writes the labels in the format of the suffix, or to a folder, and lists their files.

        A folder gets one file a sample, in `format`: "pts" (the default), "asf", "ljson" or "yolo".
        Files refer to their images by relative paths. Images that are in memory, or that the
        format cannot refer to, are put with the labels unless `images` is false.

        Every file is written, or none. The set's `sources`, its images and the files in `protect`
        are never replaced. Any other file that is there already is replaced only with `force`.
        """
        return saving.save(
            self.as_labels(), path, format=format, images=images, protect=protect, force=force
        )

    def as_text(self, format: str = "csv") -> str:
        """The text of a label file that would lie in the working folder."""
        return saving.as_text(self.as_labels(), format)

    def as_labels(self) -> LabelSet:
        """The set as the writers of label files take it."""
        covered = self._covered()
        samples = []
        for index, name in enumerate(self.names):
            scale = np.nan if self.scales is None else float(self.scales[index])
            sample = Sample(
                self.shapes[index],
                name,
                image=self.image_names[index],
                scale=None if np.isnan(scale) else scale,
                unit=None if np.isnan(scale) else self.units[index],
                group=None if self.groups is None else str(self.groups[index]),
                confidence=None if self.confidences is None else self.confidences[index],
                individual=None if self.individuals is None else self.individuals[index],
                attributes={key: float(own[index]) for key, own in self.attributes.items()},
                visible=self.visible[index] if covered[index].any() else None,
                curves=self.curves[index],
            )
            samples.append(sample)
        contours = [Chain(contour.points, contour.closed) for contour in self.contours]
        return LabelSet(
            samples=samples,
            shapes=self.shapes,
            pictures=self._images,
            scheme=Scheme(contours=contours, mirror=self.mirror, point_names=self.point_names),
            y_up=self.y_up,
            sources=self.sources,
            levels=self.levels,
        )

    def _covered(self) -> Array:
        """Which points are placed but not in view, (n, points)."""
        return np.asarray(~self.visible & ~np.isnan(self.shapes[..., 0]))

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
        return pictures.pixels_of(self._picture(index), self.levels)

    def image_size(self, index: int) -> tuple[int, int]:
        """The (width, height) of a sample's image. A file is not decoded for this."""
        return pictures.size_of(self._picture(index))

    def picture_key(self, index: int) -> Hashable:
        """What only the samples of one image share: its file, or its place in memory."""
        return self.image_paths[index] or id(self._picture(index))

    def _picture(self, index: int) -> Picture:
        picture = self._images[index]
        if picture is None:
            message = f"sample {self.names[index]} has no image"
            if self.sources:
                wanted = self.image_names[index] or "one with its name"
                message += f": {wanted} was not found in {self.sources[0].parent}"
            raise MissingFileError(message)
        return picture

    def describe(self, index: int) -> str:
        """A sample's name for a message, with that of its image if the two differ."""
        name = self.names[index]
        image = self.image_names[index]
        if not image:
            return name
        return image if name in (image, Path(image).stem) else f"{name} ({image})"

    def replace(self, **changes: Any) -> "Dataset":
        """A copy with other values for some of the constructor's arguments."""
        values = {name: getattr(self, name) for name in (*_FOR_EACH_SAMPLE, *_FOR_THE_SET)}
        values |= {"images": self._images, "shapes": self.shapes, "attributes": self.attributes}
        values["visible"] = ~self._covered() if self._covered().any() else None
        for name in changes.keys() - values.keys():
            raise InputError(f"a Dataset has no '{name}': choose from {', '.join(sorted(values))}")
        if "images" in changes:
            values["image_names"] = None
        return type(self)(**values | changes)

    def subset(self, indices: Iterable[int] | Array | slice) -> "Dataset":
        """The samples at these indices, in that order; a slice or a boolean mask works too."""
        try:
            key: Any = indices if isinstance(indices, slice) else list(indices)
            chosen = np.arange(len(self))[key].tolist()
        except (IndexError, TypeError) as error:
            raise InputError(f"cannot take these from {len(self)} samples: {error}") from error
        parts: dict[str, Any] = {
            name: [values[at] for at in chosen]
            for name in _FOR_EACH_SAMPLE
            if (values := getattr(self, name)) is not None
        }
        images = [self._images[at] for at in chosen]
        visible = ~self._covered()[chosen]
        parts["attributes"] = {name: own[chosen] for name, own in self.attributes.items()}
        return self.replace(images=images, shapes=self.shapes[chosen], visible=visible, **parts)

    def with_points(self, names: Sequence[str] | None, whose: str = "the model") -> "Dataset":
        """The set with these points, matched by name. It stays as it is if either has no names."""
        if not names or not self.point_names or list(names) == self.point_names:
            return self
        places = places_among(names, self.point_names, whose, "the labels")
        if lacking := [name for name, at in zip(names, places, strict=True) if at is None]:
            warn(f"the labels lack these points of {whose}: {some_of(lacking)}")
        moved = {old: new for new, old in enumerate(places) if old is not None}
        if spare := [name for at, name in enumerate(self.point_names) if at not in moved]:
            warn(
                f"{whose} lacks these points of the labels, so they are left out: {some_of(spare)}"
            )
        order = [at or 0 for at in places]
        shapes = self.shapes[:, order]
        shapes[:, [at is None for at in places]] = np.nan
        contours = [one for one in self.contours if moved.keys() >= set(one.points)]
        is_whole = not lacking and not spare
        return self.replace(
            shapes=shapes,
            visible=self.visible[:, order],
            point_names=names,
            contours=[Contour(map(moved.__getitem__, one.points), one.closed) for one in contours],
            mirror=[moved[self.mirror[at]] for at in order] if self.mirror and is_whole else None,
        )

    def without_depth(self) -> "Dataset":
        """The same with only x and y, as the shapes lie in their images."""
        if self.shapes.shape[2] == 2:
            return self
        return self.replace(shapes=self.shapes[..., :2], curves=None)

    def scaled_shapes(self) -> Array:
        """The shapes times their scales, (n, points, dims). Raises if units would be mixed."""
        if self.scales is None:
            raise InputError("these samples have no scales")
        unknown = np.flatnonzero(np.isnan(self.scales))
        if len(unknown):
            raise InputError(
                f"{len(unknown)} of {len(self)} samples have no scale, so units would be mixed; "
                f"the first is {self.describe(int(unknown[0]))}"
            )
        if len(set(self.units)) > 1:
            units = " and ".join(unit or "an unnamed unit" for unit in dict.fromkeys(self.units))
            raise InputError(f"the scales are in {units}, so units would be mixed")
        return np.asarray(self.shapes * self.scales[:, None, None])
