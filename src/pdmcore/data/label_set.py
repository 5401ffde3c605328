"""What loading gives to a Dataset, and what saving takes from one."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour
from pdmcore.data.pictures import Picture
from pdmcore.data.predictions import is_prediction
from pdmcore.images.levels import Levels
from pdmcore.io.records import Sample, Scheme


@dataclass(frozen=True, kw_only=True)
class LabelSet:
    """Samples in their images' pixels, with those images.

    Attributes:
        shapes: (n, points, dims). Each sample's `points` is a view of its row.
        pictures: one for each sample, or None. A sample's `image` is only the name of it.
        y_up: there are no images to turn y over by, so it still points up.
        sources: the files that the labels were read from.
    """

    samples: list[Sample]
    shapes: Array
    pictures: list[Picture | None]
    scheme: Scheme
    y_up: bool
    sources: list[Path]
    levels: Levels | None = None

    @property
    def visible(self) -> Array | None:
        """False for each point that a file says is covered, or None if no file says so."""
        if all(sample.visible is None for sample in self.samples):
            return None
        flags = np.ones(self.shapes.shape[:2], bool)
        for sample, row in zip(self.samples, flags, strict=True):
            if sample.visible is not None:
                row[: len(sample.visible)] = sample.visible  # The points of curves come after.
        return flags

    @property
    def image_paths(self) -> list[Path | None]:
        """The file of each picture that has one."""
        return [picture if isinstance(picture, Path) else None for picture in self.pictures]

    def as_arguments(self) -> dict[str, Any]:
        """The arguments that make a Dataset of these samples."""
        samples = self.samples
        groups = None
        if any(sample.group for sample in samples):
            # A sample with no stated subject is a group of its own.
            groups = [sample.group or f"({index})" for index, sample in enumerate(samples)]
        confidences = [np.nan if one.confidence is None else one.confidence for one in samples]
        individuals = [sample.individual for sample in samples]
        attributes: dict[str, Array] = defaultdict(lambda: np.full(len(samples), np.nan))
        for index, sample in enumerate(samples):
            for name, value in (sample.attributes or {}).items():
                attributes[name][index] = value
        return {
            "images": self.pictures,
            "shapes": self.shapes,
            "visible": self.visible,
            "contours": [Contour(one.points, one.closed) for one in self.scheme.contours or ()],
            "mirror": self.scheme.mirror or None,
            "point_names": self.scheme.point_names,
            "names": [sample.name for sample in samples],
            "image_names": [sample.image for sample in samples],
            "groups": groups,
            "attributes": attributes,
            "scales": [sample.scale for sample in samples],
            "units": [sample.unit for sample in samples],
            "curves": [sample.curves for sample in samples],
            "confidences": confidences if any(map(is_prediction, samples)) else None,
            "individuals": individuals if any(individuals) else None,
            "y_up": self.y_up,
            "sources": self.sources,
        }
