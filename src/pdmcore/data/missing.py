"""Telling a mark for a missing point, such as (0, 0) or (-1, -1), from a real point.

Each value is judged once for the whole set, from the coordinates alone. It is a real place if it
lies where the other samples have that landmark, and a mark if it lies outside all the other
coordinates or far from that landmark's place. Otherwise it is kept, with a warning.
"""

from enum import Enum, auto

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.io import pts
from pdmcore.io.records import LabelFile, Sample

INFORMAL_MARKS = (0.0, -1.0, -999.0, -9999.0)  # what people type where a format has no rule
# A misfit below this many RMS radii of the shape is an ordinary difference between shapes.
_REAL_BELOW_MISFIT = 0.25
# A misfit above this many RMS radii puts the point on another part of the object.
_MARK_ABOVE_MISFIT = 1.0
# This share of real coordinates may lie off the image's top or left edge.
_STRAY_SHARE = 0.02
# About this many of the points that have a mark's value are examined, to bound the time.
_POINTS_EXAMINED = 40
# Each examined point is compared with the same landmark in about this many samples.
_SAMPLES_EXAMINED = 20
# The range of a set's coordinates is taken from about this many samples.
_SAMPLES_FOR_RANGE = 500


class _Verdict(Enum):
    REAL = auto()
    UNCLEAR = auto()  # kept, and the user is told
    MARK = auto()  # missing, and the user is told
    KNOWN_MARK = auto()  # missing, as the user or the format says


def read_marks(
    shapes: Array, samples: list[Sample], file: LabelFile, stated: tuple[float, ...] | None
) -> None:
    """Turns marks into NaN, in place. `stated` values are marks, and with them no others are."""
    informal = INFORMAL_MARKS if file.informal_marks else ()
    candidates = dict.fromkeys((*file.missing_marks, *informal) if stated is None else stated)
    hits = {mark: having(shapes, mark - file.counted_from) for mark in candidates}
    plain = np.asarray(~np.isnan(shapes).any(axis=2))
    for hit in hits.values():
        plain &= ~hit
    for mark, hit in hits.items():
        value = mark - file.counted_from
        if stated is None:
            verdict = _verdict(shapes, hit, plain, value, is_own=mark in file.missing_marks)
        else:
            verdict = _Verdict.KNOWN_MARK
        if verdict in (_Verdict.MARK, _Verdict.UNCLEAR):
            warn(_message(verdict, mark, hit, samples))
        if verdict in (_Verdict.MARK, _Verdict.KNOWN_MARK):
            shapes[hit] = np.nan
            for curve in (curve for sample in samples for curve in sample.curves):
                curve[having(curve, value)] = np.nan


def _verdict(shapes: Array, hit: Array, plain: Array, value: float, is_own: bool) -> _Verdict:
    """Judges one value, which `is_own` if the format itself uses it as a mark."""
    if is_own and value < 0 and not (shapes < 0).any(where=plain[..., None]):
        return _Verdict.KNOWN_MARK
    _clear_blanks(shapes, hit)
    if not hit.any():
        return _Verdict.REAL
    verdict = _judge(shapes, hit, plain, value)
    if is_own and verdict is _Verdict.MARK:
        return _Verdict.KNOWN_MARK
    has_comparison = plain[:, hit.any(axis=0)].any()
    if is_own and verdict is _Verdict.UNCLEAR and not has_comparison:
        return _Verdict.MARK
    return verdict


def marks_to_state(samples: list[Sample], format: str) -> tuple[float, ...] | None:
    """The marks that a saved set must state to read back as it is, or None if it need not."""
    if format not in ("pts", "csv", "tps"):
        return None
    points = np.concatenate([sample.points for sample in samples])
    counted_from = pts.FIRST_PIXEL if format == "pts" else 0
    real = [mark for mark in INFORMAL_MARKS if having(points, mark - counted_from).any()]
    if format == "tps" and np.isnan(points).any() and (real or (points < 0).any()):
        free = [mark for mark in INFORMAL_MARKS if mark < 0 and mark not in real]
        return (free[0] if free else 2 * float(np.nanmin(points)),)
    return () if real else None


def _clear_blanks(shapes: Array, hit: Array) -> None:
    """A shape with all its points on the value is a blank that a tool has filled in."""
    if shapes.shape[1] > 1:
        blank = hit.all(axis=1)
        shapes[blank] = np.nan
        hit[blank] = False


def having(points: Array, value: float) -> Array:
    """Which points have this value in every coordinate."""
    return np.asarray((points == value).all(axis=-1))


def _judge(shapes: Array, hit: Array, plain: Array, value: float) -> _Verdict:
    """`hit` holds the points that have the value, and `plain` those that are surely real."""
    misfit = _median_misfit(shapes, hit, plain)
    if misfit is not None and misfit < _REAL_BELOW_MISFIT:
        return _Verdict.REAL
    step = _step(len(shapes), _SAMPLES_FOR_RANGE)
    coordinates = shapes[::step][plain[::step]]
    if not coordinates.size:
        return _Verdict.MARK if value < 0 else _Verdict.UNCLEAR
    lowest = float(np.quantile(coordinates, _STRAY_SHARE, method="lower"))
    if value == 0 and misfit is None:
        # No sample has this landmark elsewhere. Shapes that are registered on it have other
        # coordinates of 0 or less; in an image's pixels, it may never have been placed.
        return _Verdict.REAL if lowest <= 0 else _Verdict.UNCLEAR
    # Centred shapes have negative coordinates of their own, so a mark must lie well beyond them.
    if value < min(lowest, 2 * lowest):
        return _Verdict.MARK
    if misfit is not None and misfit > _MARK_ABOVE_MISFIT:
        return _Verdict.MARK
    return _Verdict.UNCLEAR


def _median_misfit(shapes: Array, hit: Array, plain: Array) -> float | None:
    """How badly the `hit` points fit their shapes, in RMS radii, or None if nothing shows it.

    A point's distances to the rest of its shape are compared with those in other samples.
    """
    places = np.argwhere(hit)
    misfits = []
    for sample, point in places[:: _step(len(places), _POINTS_EXAMINED)]:
        others = np.flatnonzero(plain[:, point])
        against_others = [
            _misfit(shapes[sample], shapes[other], point, shared=plain[sample] & plain[other])
            for other in others[:: _step(len(others), _SAMPLES_EXAMINED)]
        ]
        if known := [misfit for misfit in against_others if misfit is not None]:
            misfits.append(np.median(known))
    return float(np.median(misfits)) if misfits else None


def _misfit(shape: Array, other: Array, point: int, shared: Array) -> float | None:
    """The RMS difference between two shapes' distances from `point` to their shared points."""
    if np.count_nonzero(shared) < 2:
        return None
    distances = []
    for points in (shape, other):
        radius = np.sqrt(points[shared].var(axis=0).sum())
        if radius == 0:
            return None
        distances.append(np.linalg.norm(points[shared] - points[point], axis=1) / radius)
    return float(np.sqrt(np.mean((distances[0] - distances[1]) ** 2)))


def _step(available: int, wanted: int) -> int:
    return max(1, available // wanted)


def _message(verdict: _Verdict, mark: float, hit: Array, samples: list[Sample]) -> str:
    first = samples[int(hit.any(axis=1).argmax())]
    count = np.count_nonzero(hit)
    where = first.where if count == 1 else f"{first.where} and on ({count} points)"
    place = f"({', '.join([f'{mark:g}'] * first.points.shape[1])})"
    as_mark = f"missing={mark:g} (--missing={mark:g})"
    as_real = "missing=[] (--missing=none)"
    if verdict is _Verdict.MARK:
        return (
            f"{where}: {place} is read as missing: confirm this with {as_mark}, "
            f"or keep it as a real place with {as_real}"
        )
    return (
        f"{where}: {place} is kept as a real place, but may mean 'missing': "
        f"say that it does with {as_mark}, or that it does not with {as_real}"
    )
