"""Where a recipe keeps the pictures that it makes, in lots that are each made only once."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

import pdmcore
from recipes.arrays import Array
from recipes.checkpoints import kept

_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 95]


@dataclass(frozen=True, kw_only=True)
class Labels:
    """Those of one object."""

    points: Array  # (points, 2), or (points, 3) with depth
    visible: Array
    attributes: Mapping[str, float]
    subject: str


Picture = tuple[Array, list[Labels]]
"""An image, and every object in it."""

Lot = list[tuple[Path, list[Labels]]]
"""The same for pictures that are in files."""


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """The folders of one recipe. It makes this `share` of its usual material."""

    sources: Path
    folder: Path
    share: float = 1

    def count(self, usual: int) -> int:
        """The share of a usual count."""
        return math.ceil(self.share * usual)

    def lot(self, name: str, make: Callable[[np.random.Generator], Iterable[Picture]]) -> Lot:
        """The pictures of `make`, which runs only if the lot is not whole. Its name is its seed."""
        folder = self.folder / name

        def write() -> Lot:
            print(f"Making {name}", flush=True)
            lot = []
            for number, (image, objects) in enumerate(
                make(np.random.default_rng([*name.encode()]))
            ):
                file = Path(f"{number:05}.jpg")
                (folder / file).write_bytes(cv2.imencode(".jpg", image, _JPEG)[1].tobytes())
                lot.append((file, objects))
            return lot

        return [(folder / file, objects) for file, objects in kept(folder / "labels.pickle", write)]


def dataset_of(lot: Lot, scheme: pdmcore.Model) -> pdmcore.Dataset:
    """A sample for each object. The points have the names and contours of the model `scheme`."""
    paths = [path for path, objects in lot for _ in objects]
    labels = [one for _, objects in lot for one in objects]
    return pdmcore.Dataset(
        paths,
        [one.points for one in labels],
        visible=[one.visible for one in labels],
        groups=[one.subject for one in labels],
        attributes={
            name: [one.attributes[name] for one in labels] for name in labels[0].attributes
        },
        names=[f"{path.parent.name}/{path.stem}" for path in paths],
        contours=scheme.contours,
        mirror=scheme.mirror,
        point_names=scheme.point_names,
    )
