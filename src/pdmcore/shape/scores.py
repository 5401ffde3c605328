"""A table of each sample's size, mode scores and aligned coordinates, for statistics elsewhere."""

import csv
from typing import Any

import numpy as np

from pdmcore.arrays import PathLike
from pdmcore.files import refuse_overwrite, whole_file
from pdmcore.io.spreadsheet import as_text
from pdmcore.shape.alignment import centroid_sizes
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.samples import Samples


def write_scores(path: PathLike, model: ShapeModel, data: Any) -> None:
    """Writes one CSV row for each sample of a Dataset or an array.

    The columns are `name`; `group`, if there are groups; `centroid_size` in the labels' units;
    `scaled_centroid_size`, if the Dataset has scales; `mirrored`; the parameters `mode1`...; and
    the tangent coordinates `x0`, `y0`... A missing point is estimated for the size and the
    parameters, and its own cells are empty.
    """
    refuse_overwrite(path, getattr(data, "sources", ()))
    samples = Samples.of(data)
    parameters, pose = model.decompose(samples.shapes)
    sizes = centroid_sizes(model.complete(samples.shapes))
    columns: dict[str, Any] = {"name": [as_text(name) for name in samples.names]}
    if samples.groups is not None:
        columns["group"] = [as_text(str(group)) for group in samples.groups]
    numbers = {"centroid_size": sizes}
    if getattr(data, "scales", None) is not None:
        numbers["scaled_centroid_size"] = sizes * data.scales
    numbers["mirrored"] = pose.mirrored.astype(int)
    numbers |= {f"mode{mode + 1}": scores for mode, scores in enumerate(parameters.T)}
    aligned = pose.invert(samples.shapes)
    numbers |= {f"{'xyz'[d]}{p}": aligned[:, p, d] for p, d in np.ndindex(model.mean.shape)}
    for name, values in numbers.items():
        columns[name] = np.where(np.isnan(values), "", values.astype(str))
    with whole_file(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))
