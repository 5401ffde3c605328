"""The checks of what a Dataset is given."""

import os
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from types import NoneType
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore.data.contour import Contour
from pdmcore.data.origins import ORIGINS
from pdmcore.errors import InputError, InputTypeError

Value = TypeVar("Value")
# A subject for each sample, a function of a sample's name, or a regular expression.
Groups: TypeAlias = Iterable[Hashable] | Callable[[str], Hashable] | str


def check_type(what: str, value: object, types: tuple[type, ...]) -> None:
    """Raises unless the value has one of the types. The message names the first."""
    if not isinstance(value, types):
        raise InputTypeError(f"{what} must be a {types[0].__name__}, not {type(value).__name__}")


def check_is_list(what: str, values: object, of: str = "samples") -> None:
    """Raises if one value was given in place of several."""
    if isinstance(values, str | os.PathLike) or not isinstance(values, Iterable):
        raise InputTypeError(f"{what} must be a list, with one entry for each of the {of}")


def one_each(
    what: str, values: Iterable[Value] | None, n: int, of: str = "samples"
) -> list[Value] | None:
    """The values as a list of `n`, or None."""
    if values is None:
        return None
    check_is_list(what, values, of)
    listed = values.tolist() if isinstance(values, np.ndarray) and values.ndim == 1 else [*values]
    if len(listed) != n:
        raise InputError(f"there are {len(listed)} {what} for {n} {of}")
    return list(listed)


def checked_shapes(shapes: ArrayLike) -> Array:
    """A copy as floats, (n, points, 2 or 3), in which a point is missing wholly or not at all."""
    try:
        array = np.array(shapes, float)
    except (TypeError, ValueError) as error:
        _refuse_unequal_lengths(shapes)
        raise InputError(f"shapes must be numbers, as (n, points, 2 or 3): {error}") from error
    if array.ndim != 3 or array.shape[2] not in (2, 3) or array.shape[1] == 0:
        raise InputError(f"shapes must be (n, points, 2 or 3), not {array.shape}")
    if np.isinf(array).any():
        raise InputError(f"shape {np.argwhere(np.isinf(array))[0, 0]} has an infinite coordinate")
    array[np.isnan(array).any(axis=2)] = np.nan
    return array


def _refuse_unequal_lengths(shapes: object) -> None:
    if isinstance(shapes, Sequence):
        lengths = [len(shape) for shape in shapes if isinstance(shape, Sized)]
        for index, length in enumerate(lengths):
            if length != lengths[0]:
                raise InputError(f"shape {index} has {length} points, but shape 0 has {lengths[0]}")


def checked_attributes(attributes: Mapping[str, ArrayLike] | None, n: int) -> dict[str, Array]:
    """Each attribute's values as floats, (n,), with NaN for those that are not known."""
    check_type("attributes", attributes, (dict, Mapping, NoneType))
    checked = {}
    for name, given in (attributes or {}).items():
        if not isinstance(name, str) or not name or not name.isprintable():
            raise InputError(f"an attribute's name must be printable text, not {name!r}")
        problem = f"the attribute {name!r} must be a number for each of the {n} samples, or NaN"
        try:
            checked[name] = np.array(given, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{problem}: {error}") from error
        if checked[name].shape != (n,) or np.isinf(checked[name]).any():
            raise InputError(problem)
    return checked


def checked_visible(visible: ArrayLike | None, shapes: Array) -> Array:
    """Which points are in view, as booleans (n, points). A missing point never is."""
    placed = ~np.isnan(shapes[..., 0])
    if visible is None:
        return placed
    expected = f"visible must be True or False for each point, as {placed.shape}"
    try:
        flags = np.array(visible, float)
    except (TypeError, ValueError) as error:
        raise InputError(expected) from error
    if flags.shape != placed.shape or not np.isin(flags, (0, 1)).all():
        raise InputError(f"{expected}; turn chances into these with `visibility >= 0.5`")
    return np.asarray(placed & (flags == 1))


def checked_contours(contours: Iterable[Contour] | None, n_points: int) -> list[Contour]:
    """The contours as a list."""
    if contours is not None:
        check_is_list("contours", contours, of="curves")
    checked = list(contours or ())
    for contour in checked:
        if not isinstance(contour, Contour):
            raise InputTypeError(f"a contour must be a pdmcore.Contour, not {contour!r}")
        if len(contour.points) < 2:
            raise InputError(f"a contour needs two points or more, not {contour.points}")
        for point in contour.points:
            if not 0 <= point < n_points:
                raise InputError(f"a contour has point {point}, but points are 0 to {n_points - 1}")
    return checked


def checked_curves(curves: Iterable[Iterable[ArrayLike]] | None, n: int) -> list[list[Array]]:
    """A list of arrays for each sample."""
    listed = one_each("curves", curves, n) or [()] * n
    try:
        return [[np.array(curve, float) for curve in some] for some in listed]
    except (TypeError, ValueError) as error:
        raise InputError(f"curves must be a list of arrays for each sample: {error}") from error


def checked_mirror(mirror: Iterable[int] | None, n_points: int) -> tuple[int, ...] | None:
    """An order of the points that undoes itself, or None."""
    if mirror is None:
        return None
    try:
        order = tuple(int(point) for point in mirror)
    except (TypeError, ValueError) as error:
        raise InputTypeError(f"mirror must be a list of the points' indices: {error}") from error
    if sorted(order) != list(range(n_points)):
        raise InputError(f"mirror must list each of the points 0 to {n_points - 1} once")
    for point, twin in enumerate(order):
        if order[twin] != point:
            raise InputError(f"mirror takes point {point} to {twin}, but {twin} to {order[twin]}")
    return order


def checked_scales(scales: Iterable[float | None] | None, n: int) -> Array | None:
    """Positive numbers with NaN for those that are unknown, or None if all are."""
    listed = one_each("scales", scales, n)
    if listed is None:
        return None
    expected = "a scale must be a positive number, or None where it is unknown"
    try:
        array = np.array(listed, float)
    except (TypeError, ValueError) as error:
        raise InputError(expected) from error
    if (array <= 0).any() or np.isinf(array).any():
        raise InputError(expected)
    return None if np.isnan(array).all() else array


def checked_marks(missing: float | Iterable[float] | None) -> tuple[float, ...] | None:
    """The values that mark a missing point, from one or several."""
    if missing is None:
        return None
    try:
        return tuple(map(float, missing if isinstance(missing, Iterable) else [missing]))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"missing must be a number, or a list of them that may be empty; not {missing!r}"
        ) from error


def groups_for(groups: Groups, names: list[str]) -> Iterable[Hashable]:
    """The subject of each sample. "folder" and "video" are passed on for the Dataset to resolve."""
    if isinstance(groups, str) and groups not in ORIGINS:
        return [_subject(groups, name) for name in names]
    if callable(groups):
        return [groups(name) for name in names]
    return groups


def _subject(pattern: str, name: str) -> str:
    try:
        match = re.search(pattern, name)
    except re.error as error:
        raise InputError(f"groups: '{pattern}' is not a regular expression: {error}") from error
    if match is None:
        raise InputError(f"groups: '{pattern}' does not match the sample name {name}")
    return match[1] if match.re.groups else match[0]
