"""Adding, removing and moving points once there are labels.

An order lists the new points, each by its old index, or as None if it is new.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np

from pdmcore import _core
from pdmcore.annotate.records import LEAST_POINTS, Scheme, Shape, Work, expecting
from pdmcore.data.contour import Contour
from pdmcore.errors import InputError

Order: TypeAlias = Sequence[int | None]
Value = TypeVar("Value")


def order_from(given: Any, n_points: int) -> Order:
    """Checks one that arrives in JSON."""
    with expecting("an order of points"):
        order = [None if at is None else int(at) for at in given]
    kept = [at for at in order if at is not None]
    if not kept or len(set(kept) & set(range(n_points))) < len(kept):
        raise InputError(f"an order takes some of the {n_points} points, each once")
    if not LEAST_POINTS <= len(order) <= _core.MAX_POINTS:
        raise InputError(f"a shape has {LEAST_POINTS} to {_core.MAX_POINTS} points")
    return order


def rearranged_shape(shape: Shape, order: Order) -> Shape:
    """A new point is absent, and lies in the middle of the others."""
    if list(order) == list(range(len(shape.points))):
        return shape
    return replace(
        shape,
        points=np.array(_taken(list(shape.points), order, shape.points.mean(axis=0).round(2))),
        sight=_taken(shape.sight, order, "absent"),
        pinned=_taken(shape.pinned, order, all(shape.pinned)),
        doubt=_taken(shape.doubt, order, 0.0),
    )


def rearranged_work(work: Work, order: Order, n_points: int) -> Work:
    """Edits that were made while the points were first being placed may have fewer, and go."""

    def each(shapes: tuple[Shape, ...] | None) -> tuple[Shape, ...] | None:
        if shapes is None or any(len(shape.points) != n_points for shape in shapes):
            return None
        return tuple(rearranged_shape(shape, order) for shape in shapes)

    return replace(
        work, labels=each(work.labels), edits=each(work.edits), revision=work.revision + 1
    )


def rearranged_scheme(scheme: Scheme, order: Order) -> Scheme:
    """A contour closes up round a point that has gone, and that point's twin stands alone."""
    moved = {old: new for new, old in enumerate(order) if old is not None}
    contours = []
    for contour in scheme.contours:
        points = [moved[point] for point in contour.points if point in moved]
        if len(points) > 1:
            contours.append(Contour(points, closed=contour.closed and len(points) > 2))
    mirror = None
    if scheme.mirror is not None:
        twins = _taken(scheme.mirror, order, -1)
        mirror = tuple(moved.get(twin, new) for new, twin in enumerate(twins))
    revision = scheme.revision + 1
    first_new = revision * _core.MAX_POINTS  # No earlier point can have had such an id.
    middle = tuple(np.mean(scheme.template, axis=0).tolist())
    ids = scheme.point_ids
    return Scheme(
        names=_taken(scheme.names, order, ""),
        contours=tuple(contours),
        mirror=None if mirror == tuple(range(len(order))) else mirror,
        template=_taken(scheme.template, order, middle),
        revision=revision,
        ids=tuple(first_new + new if old is None else ids[old] for new, old in enumerate(order)),
        n_first=scheme.n_first or len(scheme),
        given_names=scheme.given_names,
    )


def _taken(values: Sequence[Value], order: Order, new: Value) -> tuple[Value, ...]:
    return tuple(new if at is None else values[at] for at in order)
