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

# The arguments of a Dataset that it keeps as lists, with one entry for each sample.
_FOR_EACH_SAMPLE = (
    *("names", "image_names", "groups", "individuals"),
    *("scales", "units", "curves", "confidences"),
)
# The arguments that describe the whole set, and so pass unchanged to a subset.
_FOR_THE_SET = ("contours", "mirror", "point_names", "y_up", "sources", "levels")


class Dataset:
    """Labelled shapes, with their images if there are any.

    A point is (x, y) in pixels, with y down and the centre of the top-left pixel at (0, 0).
    `Dataset.load` makes a set from label files, and `len(data)` is its number of samples.

    Each argument but `images` is kept as an attribute of the same name. `image(index)` gives a
    sample's pixels, and the list `image_paths` holds each image's file, or None.

    Args:
        images: An array, PIL image or path for each sample, or None for shapes alone. Files are
            decoded on use, and pictures from a generator go to a temporary file, so neither is
            kept in memory.
        shapes: (n, points, 2 or 3). NaN is a missing point. With images, a third coordinate is
            depth, which is in pixels and is larger further from the camera.
        visible: (n, points). False marks a point that is placed but covered. A missing point is
            always False.
        contours: The curves that the points form.
        mirror: The order of the points after a left-right flip of the image.
        groups: The subject of each sample. Splits keep a group together. `"folder"` groups by each
            image's folder. `"video"` groups by that folder and the image's name without the number
            at its end, so `ann/walk_012.png` is in `ann/walk`.
        attributes: A dict of named numbers for a model to learn. Each has one value for each
            sample, which is NaN where it is unknown. One whose values are all 0 or 1 is predicted
            as a chance.
        names: The samples' names. The default is those of their image files, or their numbers.
        point_names: The points' names. Wherever two sets of named points meet, they are matched by
            name, whatever their order or letter case.
        scales: For each sample, the length of one unit of `shapes`. None or NaN is unknown.
        units: For each sample, the unit of its scale, such as `"mm"`. None is unknown.
        curves: For each sample, a list of (points, dims) arrays that are no part of its shape.
        confidences: For each sample, the confidence of the model that predicted it, or NaN for a
            person's label.
        individuals: Which of its picture's animals each sample is, as SLEAP and DeepLabCut say.
        levels: (black, white), the values of deep pictures that become 0 and 255. By default each
            picture's own values decide.
        y_up: Whether y still points up, as it does in a TPS file whose images were not found.
        image_names: The name of each sample's image, even if it was not found.
        sources: The label files that were read. Saving never replaces them.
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
            path: The file or folder. Several are joined into one set, with their points matched by
                name, or by position if they have no names.
            contours: Replaces the contours that the files give.
            mirror: Replaces the mirror order that the files give.
            groups: The subject of each sample, as a list; `"folder"` or `"video"`, as for
                `Dataset`; a function of a sample's name; or a regular expression. The subject is
                then its match in the name, or the match's first group if it has one.
            format: The format's name, such as `"tps"`. A folder with several formats needs it.
            images: The folder of the images or videos, if they are not where the labels say or
                beside them.
            curves: Appends the points of each curve, such as those of TPS, to the landmarks as a
                contour. Otherwise the curves are kept apart, in `data.curves`.
            category: What to read where there are several: a class of object, a Menpo group, an
                Excel sheet or a SLEAP skeleton. Commas join classes that have the same points.
                Menpo's default is the group with the most points.
            y_up: Whether the file measures y from the bottom, in place of the format's rule.
            encoding: The text's encoding, such as `"cp1251"`. The default is UTF-8; TPS may also
                be Windows-1252 or UTF-16.
            missing: The value or values that mark a missing point when every coordinate has one,
                or `[]` if every point is real. By default 0, -1, -999 and -9999 are judged from the
                whole set, in the formats where people type them, with a warning if there is doubt.
            dims: 2 or 3, for a table with no header. The default is 2, with a warning.
            image_sizes: What to do if an image has another size than the file states. `"check"`
                raises, `"scale"` scales the points to the image, and `"ignore"` leaves them alone.
            unlabelled: Keeps the samples that have no points, as rows of NaN. Otherwise they are
                left out with a warning.
            predictions: Keeps a model's predictions beside people's labels. Otherwise they are
                left out with a warning, unless the files hold nothing else.
            columns: The columns of a table in another layout, by heading or by number from 1, such
                as `"image=207,points=1-196"` or a dict of the same. The roles are `points` (x and y
                in turn), `x`, `y`, `z`, `image`, `name`, `group`, `scale`, `confidence`, `point`,
                `frame`, `object` and `visibility`.
            levels: (black, white), the values of deep pictures that become 0 and 255.

        Raises:
            pdmcore.Error: A file cannot be read. The message gives the file, the line and the
                cause.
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
        """Writes the labels to a file, or to a folder with one file a sample.

        Every file is written, or none. A warning names scales, groups, visibility, attributes or
        curves that the format cannot hold. Contours, the mirror order and the points' names go to
        a scheme file beside the labels.

        Args:
            path: The file, whose suffix gives the format, or the folder.
            format: The format's name, where the suffix leaves it open. A folder takes `"pts"` (the
                default), `"asf"`, `"ljson"` or `"yolo"`.
            images: Files refer to their images by relative paths. Images that are only in memory,
                or that the format cannot refer to, are put with the labels unless this is false.
            protect: Files that must never be replaced. The set's `sources` and its images are
                always protected.
            force: Allows any other file that is there already to be replaced.

        Returns:
            The label files that were written.
        """
        return saving.save(
            self.as_labels(), path, format=format, images=images, protect=protect, force=force
        )

    def as_text(self, format: str = "csv") -> str:
        """The text of a label file in a one-file format, without writing it.

        Images are named relative to the working folder.
        """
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
        """A sample's pixels as uint8, which are grey (H, W) or BGR or BGRA (H, W, 3 or 4)."""
        return pictures.pixels_of(self._picture(index), self.levels)

    def image_size(self, index: int) -> tuple[int, int]:
        """The (width, height) of a sample's image. A file is not decoded for this."""
        return pictures.size_of(self._picture(index))

    def picture_key(self, index: int) -> Hashable:
        """A key that is equal for the samples of one image, and for no others."""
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
        """A copy with other values for some of the constructor's arguments.

        For example, `data.replace(groups="folder")`.
        """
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
        """The set with these points in this order, matched by name.

        A point that the set lacks is missing, and one that is not named is left out, each with a
        warning. No name in common is an error. If either side has no names, the set is unchanged.

        Args:
            names: The points' names.
            whose: What the messages call the owner of `names`.
        """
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
        """The set with only the x and y of each point."""
        if self.shapes.shape[2] == 2:
            return self
        return self.replace(shapes=self.shapes[..., :2], curves=None)

    def scaled_shapes(self) -> Array:
        """The shapes times their scales, (n, points, dims).

        Scales come from TPS's `SCALE`, from a table, or from a DICOM image with square pixels.
        It raises if a sample has no scale, or if the scales are in several units.
        """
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
