"""The points of given labels, tracks and models, and how they answer to the folder's own."""

from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.annotate.inputs import Inputs
from pdmcore.annotate.records import LEAST_POINTS, Scheme, Shape
from pdmcore.annotate.store import Store
from pdmcore.data.contour import Contour
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.io.point_names import places_among
from pdmcore.io.text import some_of
from pdmcore.model.model import Model
from pdmcore.tracks.table import Tracks


def scheme_for(store: Store, inputs: Inputs, model: Model | None) -> Scheme:
    """The folder's own if there is work to keep it for, or else that of what was given."""
    schemes = [] if model is None else [_scheme(model, model.shape_model.mean)]
    schemes += map(_scheme_of_labels, inputs.labels)
    schemes += map(_scheme_of_tracks, inputs.tracks.values())
    is_settled = (
        store.scheme.ids
        or "tracked" in store.notes
        or any(work.labels for work in store.works.values())
    )
    if is_settled or not schemes or len(store.scheme) == len(schemes[0]):
        return store.scheme
    return schemes[0]


def places_for(
    scheme: Scheme, names: Sequence[str] | None, count: int, source: object
) -> list[int | None]:
    """Where each of the scheme's points lies among those of a source. None if it has no such."""
    own = scheme.as_stated().point_names
    if own and names and not _are_as_given(scheme, names):
        places = places_among(own, names, "this folder", source)
        if spare := [name for at, name in enumerate(names) if at not in places]:
            warn(f"these points of {source} are not labelled here: {some_of(spare)}")
        return places
    if count != (scheme.n_first or len(scheme)):
        raise InputError(f"{source} has {count} points, but {len(scheme)} points are labelled here")
    return scheme.places_in(range(count))


def _are_as_given(scheme: Scheme, names: Sequence[str]) -> bool:
    """Whether these are the points that the folder began with, which may have been renamed."""
    if scheme.given_names is None:
        return set(names).isdisjoint(scheme.names)
    return tuple(names) == scheme.given_names


def usable(model: Model | None, scheme: Scheme) -> Model | None:
    """The given model, if it has the scheme's points in their order."""
    if model is None:
        return None
    places = places_for(scheme, model.point_names, model.n_points, "the model")
    if places == list(range(model.n_points)):
        return model
    warn("the model is not used, as it does not have the points of this folder in their order")
    return None


def _scheme_of_labels(data: Dataset) -> Scheme:
    _, n_points, dims = data.shapes.shape
    if dims != 2 or n_points < LEAST_POINTS:
        raise InputError(
            f"{data.sources[0]} has {n_points} points in {dims}-D, and labelling takes "
            f"{LEAST_POINTS} or more in 2-D"
        )
    template = _fullest(data.shapes)
    return _scheme(data, template * (1, -1) if data.y_up else template)


def _scheme_of_tracks(tracks: Tracks) -> Scheme:
    template = _fullest(tracks.points[tracks.present])
    return Scheme(
        names=tuple(tracks.point_names or [""] * len(template)),
        contours=tuple(Contour(*chain) for chain in tracks.scheme.contours or ()),
        mirror=tracks.scheme.mirror,
        given_names=tuple(tracks.point_names or ()),
        template=tuple(map(tuple, template.tolist())),
    )


def _fullest(shapes: Array) -> Array:
    points = shapes[np.isnan(shapes).sum(axis=(1, 2)).argmin()]
    return Shape.of_label(points, np.ones(len(points), bool)).points


def _scheme(source: Dataset | Model, template: Array) -> Scheme:
    return Scheme(
        names=tuple(source.point_names or [""] * len(template)),
        contours=tuple(source.contours),
        mirror=source.mirror,
        given_names=tuple(source.point_names or ()),
        template=tuple(map(tuple, template.tolist())),
    )
