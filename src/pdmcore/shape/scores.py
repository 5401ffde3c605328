"""A table of each sample's size, mode scores and aligned coordinates, for statistics elsewhere."""

import csv
import io

import numpy as np

from pdmcore._base.arrays import Array, PathLike
from pdmcore._base.files import refuse_overwrite, write_file
from pdmcore._base.spreadsheet import as_text
from pdmcore.data.dataset import Dataset
from pdmcore.shape.alignment import centroid_sizes
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.samples import Samples, ShapeSet


def write_scores(path: PathLike, model: ShapeModel, data: ShapeSet) -> None:
    """Writes a CSV file with one row for each sample of a Dataset or an array.

    The columns are:

    - `name`, and `group` if there are groups;
    - `centroid_size`, in the labels' units, and `scaled_centroid_size` if the Dataset has scales;
    - `mirrored`, which is 1 or 0;
    - `mode1`, `mode2` and so on: the parameters under `model`, counted from 1;
    - `x0`, `y0` and so on: the aligned (tangent) coordinates.

    A missing point is estimated for the size and the parameters, and its own cells are empty.
    Labels from a TPS file get their y up again. A Dataset's own files are never overwritten.
    """
    if isinstance(data, Dataset):
        refuse_overwrite(path, [*data.sources, *data.image_paths])
    samples = Samples.of(data)
    parameters, pose = model.decompose(samples.shapes)
    sizes = centroid_sizes(model.complete(samples.shapes))
    columns: dict[str, list[str] | Array] = {"name": [as_text(name) for name in samples.names]}
    if samples.groups is not None:
        columns["group"] = [as_text(str(group)) for group in samples.groups]
    numbers = {"centroid_size": sizes}
    if isinstance(data, Dataset) and data.scales is not None:
        numbers["scaled_centroid_size"] = sizes * data.scales
    numbers["mirrored"] = np.asarray(pose.mirrored, int)
    numbers |= {f"mode{mode + 1}": scores for mode, scores in enumerate(parameters.T)}
    aligned = pose.invert(samples.shapes)
    if isinstance(data, Dataset) and _came_with_y_up(data):
        aligned[..., 1] *= -1
    for point, axis in np.ndindex(model.mean.shape):
        numbers[f"{'xyz'[axis]}{point}"] = aligned[:, point, axis]
    for name, values in numbers.items():
        columns[name] = np.where(np.isnan(values), "", values.astype(str))
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    # A sample may be named after a file whose name is not valid text.
    write_file(path, table.getvalue().encode("utf-8", errors="replace"))


def _came_with_y_up(data: Dataset) -> bool:
    """Whether loading has turned the shapes over."""
    is_tps = any(source.suffix.lower() == ".tps" for source in data.sources)
    return is_tps and not data.y_up and data.has_images
