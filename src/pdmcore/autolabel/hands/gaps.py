"""Choosing, of all the notches in an outline, the four that are the gaps between the digits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.autolabel.hands.proportions import departures, misfit
from pdmcore.autolabel.hands.seams import Notch
from pdmcore.autolabel.hands.silhouette import RADIUS
from pdmcore.errors import LabelError

NOT_APART = "the fingers cannot be told apart"
_MOST_SKIPPED = 6  # notches within one finger, such as nails and rings leave
_LONGEST_SIDE = round(3.5 * RADIUS)  # samples from a valley to a little past its digit's tip
_PAST_THE_TIP = 0.08 * RADIUS  # how far the outline must come back for a digit to have ended
_NAIL = round(0.4 * RADIUS)  # samples searched past a digit's end, which may be a nail's notch
_SHORTEST_FINGER = 0.5 * RADIUS  # from either valley; a usual finger is about three times this
_DETOUR = 1.5 * RADIUS  # a longer way round a finger passes over a whole other one
_MOST_MISFIT = 32.0  # a hand with a finger folded at its middle joint has over twice this
_THUMB_LEAD = 10.0  # by which the misfit must rise if the thumb and little finger are exchanged
_DEEPER = 0.2 * RADIUS  # in the distances to two tips, summed: less is the raggedness of a valley
_SHALLOW_COST = 12.0  # of passing over a deeper notch, which is right only if it is a ring's bite
_SETTLED = 6  # how many of the best choices have their seams' ends optimised
_ROUNDS = 2  # of coordinate descent over the four seams
_EVIDENCE_WEIGHT = 2.0  # the misfit that is worth one unit of a seam's evidence
_ALONG = 0.82  # the cosine of the widest angle, 35°, between a seam and the digits that it parts


def choose_gaps(outline: Array, notches: Sequence[Notch]) -> tuple[list[Notch], bool]:
    """The four gaps that give the best proportions, in the outline's order, each with its seam's
    end settled; and whether the thumb's is the first of them.

    Raises `LabelError` if no four make a hand, or if either end of it could be the thumb.
    """
    runs, tips = _choices(outline, notches)
    zones = np.empty((len(runs), 9, 2))
    zones[:, ::2] = outline[tips]
    zones[:, 1::2] = np.array([notch.valley for notch in notches])[runs]
    likely = np.argsort(np.minimum(_rough(zones), _rough(zones[:, ::-1])))[:_SETTLED]
    runs, tips, zones = runs[likely], tips[likely], zones[likely]
    both_ways = np.vstack([zones, zones[:, ::-1]]), np.vstack([runs, runs[:, ::-1]])
    costs, ends = _settle(*both_ways, notches)
    mouths = np.array([notch.mouth for notch in notches])
    costs += _SHALLOW_COST * np.tile(_shallow(zones, tips, outline, mouths), 2)
    best = int(costs.argmin())
    if costs[best] > _MOST_MISFIT:
        raise LabelError(f"{NOT_APART}: one is bent or hidden")
    if costs[best - len(runs)] < costs[best] + _THUMB_LEAD:
        raise LabelError(f"{NOT_APART}: the thumb is too like the little finger")
    chosen = zip(both_ways[1][best].tolist(), ends[best].tolist(), strict=True)
    gaps = [replace(notches[notch], end=end) for notch, end in chosen]
    return (gaps, True) if best < len(runs) else (gaps[::-1], False)


def digit_length(reach: Array) -> int:
    """How many points of the outline, from a valley outwards, lead past the tip of an outer
    digit; 0 if there is none. `reach` (n,) is each point's distance from the valley."""
    reach = reach[:_LONGEST_SIDE]
    past = reach < np.maximum.accumulate(reach) - _PAST_THE_TIP
    return min(int(past.argmax()) + _NAIL, len(reach) - 1) if past.any() else 0


def _choices(outline: Array, notches: Sequence[Notch]) -> tuple[Array, Array]:
    """Each run (n, 4) of notches that has five digits round it, and their tips' indices (n, 5)."""
    count = len(notches)
    if count < 4:
        raise LabelError(f"{NOT_APART}: show all five")
    valleys = np.array([notch.valley for notch in notches])
    # Twice round, so that any stretch is a slice.
    ring = np.tile(outline @ (1, 1j), 2)
    reaches = np.abs(ring - (valleys @ (1, 1j))[:, None])
    mouths = [notch.mouth + lap for lap in (0, len(outline)) for notch in notches]
    before, after, between = np.full(count, -1), np.full(count, -1), np.full((count, count), -1)
    for first, reach in enumerate(reaches):
        start, lapped = mouths[first], mouths[first + count]
        if length := digit_length(reach[lapped::-1]):
            before[first] = lapped - reach[lapped::-1][:length].argmax()
        if length := digit_length(reach[start:]):
            after[first] = start + reach[start:][:length].argmax()
        for second in range(first + 1, first + min(count, _MOST_SKIPPED + 2)):
            stop = mouths[second]
            tip = start + int((reach[start:stop] + reaches[second % count, start:stop]).argmax())
            if stop - start > abs(ring[tip] - ring[start]) + abs(ring[tip] - ring[stop]) + _DETOUR:
                break
            if min(reach[tip], reaches[second % count, tip]) > _SHORTEST_FINGER:
                between[first, second % count] = tip
    runs = _runs(between >= 0)
    runs = runs[(before[runs[:, 0]] >= 0) & (after[runs[:, 3]] >= 0)]
    if not len(runs):
        raise LabelError(f"{NOT_APART}: show all five")
    tips = np.c_[before[runs[:, 0]], between[runs[:, :-1], runs[:, 1:]], after[runs[:, 3]]]
    return runs, tips % len(outline)


def _rough(zones: Array) -> Array:
    """A misfit (n,) that forgives a seam of the wrong length, which spoils several proportions."""
    return np.asarray(np.log1p((departures(zones) / 2) ** 2).sum(axis=1))


def _shallow(zones: Array, tips: Array, outline: Array, mouths: Array) -> Array:
    """Marks (n,) the choices in which another notch between two tips is deeper than their valley.

    `tips` (n, 5) and `mouths` are indices on the `outline`.
    """
    places = zones @ (1, 1j)
    first, second, valleys = places[:, :-2:2, None], places[:, 2::2, None], places[:, 1::2, None]
    rivals = outline[mouths] @ (1, 1j)
    own, others = (np.abs(one - first) + np.abs(one - second) for one in (valleys, rivals))
    among = (mouths - tips[:, :-1, None]) % len(outline) < np.diff(tips)[..., None] % len(outline)
    return np.asarray((among & (others > own + _DEEPER)).any(axis=(1, 2)))


def _runs(fingers: Array) -> Array:
    """Every chain (n, 4) of notches, given which pairs (count, count) have a finger between."""
    runs = np.argwhere(fingers)
    for _ in range(2):
        chains, following = np.nonzero(fingers[runs[:, -1]])
        runs = np.column_stack([runs[chains], following])
    turns = (np.diff(runs) % len(fingers)).sum(axis=1)
    return np.asarray(runs[turns < len(fingers)])


def _settle(zones: Array, runs: Array, notches: Sequence[Notch]) -> tuple[Array, Array]:
    """Moves each seam's end in turn to where its evidence and the proportions agree best.

    For each of the `runs` (n, 4), returns the misfit plus the evidence given up, and the ends.
    """
    paths = np.array([notch.path for notch in notches])[runs]
    evidence = np.array([notch.evidence for notch in notches])[runs]
    given_up = _EVIDENCE_WEIGHT * (evidence.max(axis=2, keepdims=True) - evidence)
    creases = ~(_runs_along(paths, zones[:, :-2:2]) & _runs_along(paths, zones[:, 2::2]))
    given_up[creases] = np.inf
    given_up[creases, 0] = 0
    each = np.arange(len(runs))
    ends = np.zeros_like(runs)
    for gap in _ROUNDS * list(range(4)):
        trials = np.repeat(zones[:, None], paths.shape[2], axis=1)
        trials[:, :, 2 * gap + 1] = paths[:, gap]
        ends[:, gap] = (misfit(trials) + given_up[:, gap]).argmin(axis=1)
        zones = trials[each, ends[:, gap]]
    return misfit(zones) + np.take_along_axis(given_up, ends[..., None], 2).sum(axis=(1, 2)), ends


def _runs_along(paths: Array, tips: Array) -> Array:
    """Whether each of `paths` (..., n, 2) leads away from its tip, as a seam and no crease does."""
    headings = paths[..., -1, :] - paths[..., 0, :]
    digits = paths[..., paths.shape[-2] // 2, :] - tips
    lengths = np.linalg.norm(headings, axis=-1) * np.linalg.norm(digits, axis=-1)
    return np.asarray((headings * digits).sum(axis=-1) > _ALONG * lengths)
