"""The links between points that a file lists by their numbers."""

from collections.abc import Sequence

from pdmcore._base.warnings import warn


def links_within(
    links: Sequence[Sequence[int]], n_points: int, *, first: int, where: object
) -> list[tuple[int, int]]:
    """The links as pairs of indices from 0. One to a point that is not there is dropped.

    `first` is the number that the file gives to its first point.
    """
    numbers = range(first, first + n_points)
    kept = [(a - first, b - first) for a, b in links if a in numbers and b in numbers]
    stray = [f"{a}-{b}" for a, b in links if a not in numbers or b not in numbers]
    if stray:
        what = "one link is" if len(stray) == 1 else f"{len(stray)} links are"
        warn(
            f"{where}: {what} dropped from the skeleton ({', '.join(stray[:5])}), as the points "
            f"are {numbers.start} to {numbers.stop - 1}"
        )
    return kept
