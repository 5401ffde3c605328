"""Taking the scheme from a model or from existing labels, and those labels into the store."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.annotate.records import LEAST_POINTS, Scheme, Shape, Work
from pdmcore.annotate.store import Store
from pdmcore.data.dataset import Dataset
from pdmcore.data.placing import reference
from pdmcore.errors import Error, InputError
from pdmcore.images import image_size
from pdmcore.model.model import Model


def bring_in(store: Store, labels: Sequence[Dataset], model: Model | None) -> None:
    """Work that the store has on a picture is kept, so doing this again changes nothing."""
    schemes = [(str(data.sources[0]), _scheme_of_labels(data)) for data in labels]
    if model is not None:
        schemes.append(("the model", _scheme(model, model.shape_model.mean)))
    if not schemes:
        return
    has_labels = any(work.labels for work in store.works.values())
    keeps_own = has_labels or len(store.scheme) == len(schemes[0][1])
    first, scheme = (str(store.folder), store.scheme) if keeps_own else schemes[0]
    for source, other in schemes:
        if len(other) != len(scheme):
            raise InputError(f"{source} has {len(other)} points, but {first} has {len(scheme)}")
        if other.names != scheme.names and sorted(other.names) == sorted(scheme.names):
            raise InputError(f"{source} has the points of {first} in another order")
    works: dict[str, Work] = {}
    for data in labels:
        works = _new_works(data, store) | works
    if works or not keeps_own:
        store.save(works, scheme)


def _scheme_of_labels(data: Dataset) -> Scheme:
    _, n_points, dims = data.shapes.shape
    if dims != 2 or n_points < LEAST_POINTS:
        raise InputError(
            f"{data.sources[0]} has {n_points} points in {dims}-D, and labelling takes "
            f"{LEAST_POINTS} or more in 2-D"
        )
    fullest = int(np.isnan(data.shapes).sum(axis=(1, 2)).argmin())
    template = Shape.of_label(data.shapes[fullest], data.visible[fullest]).points
    return _scheme(data, template * (1, -1) if data.y_up else template)


def _scheme(source: Dataset | Model, template: Array) -> Scheme:
    return Scheme(
        names=tuple(source.point_names or [""] * len(template)),
        contours=tuple(source.contours),
        mirror=source.mirror,
        template=tuple(map(tuple, template.tolist())),
    )


def _new_works(data: Dataset, store: Store) -> dict[str, Work]:
    home = store.folder.resolve()
    shapes: dict[Path, list[Shape]] = defaultdict(list)
    for index, path in enumerate(data.image_paths):
        if path is not None and reference(path, home) not in store.works:
            group = None if data.groups is None else str(data.groups[index])
            shapes[path].append(Shape.of_label(data.shapes[index], data.visible[index], group))
    works = {}
    for path, own in shapes.items():
        try:
            size = image_size(path)
        except Error as error:
            warn(f"{error}; its labels are left out")
            continue
        if data.confidences is None:
            work = Work(size=size, labels=tuple(shape.settled() for shape in own), revision=1)
        else:  # They are a model's predictions, which nobody has accepted.
            work = Work(size=size, edits=tuple(own), revision=1)
        works[reference(path, home)] = work
    return works
