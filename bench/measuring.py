"""Ways to give work to pytest-benchmark, so that each round is one call of a user's."""

from itertools import cycle

import numpy as np
import pytest


def time_each(benchmark, work, calls, passes=10):
    """Times passes over the calls, and gives the answers of one more that comes first.

    A pass goes over many pictures, so that none is timed while still in the nearest cache.
    """
    answers, queue = [work(*call) for call in calls], cycle(calls)
    benchmark.pedantic(work, setup=lambda: (next(queue), {}), rounds=passes * len(calls))
    return answers


def time_once(benchmark, work, *arguments, rounds=1, **options):
    """For work that takes a second or more."""
    return benchmark.pedantic(work, arguments, options, rounds=rounds)


def note(benchmark, answer):
    """Puts what was checked beside the time."""
    benchmark.extra_info["answer"] = answer


def check_share(benchmark, outcomes, least, word="held"):
    note(benchmark, f"{np.mean(outcomes):.0%} {word}")
    assert np.mean(outcomes) >= least


class _ReportedClock:
    """Stands still, except when it is told how long something took in another process."""

    __name__ = "reported"
    seconds = 0.0

    def __call__(self):
        return self.seconds

    def advance(self, seconds):
        self.seconds += seconds


_CLOCK = _ReportedClock()
timed_elsewhere = pytest.mark.benchmark(timer=_CLOCK)


def report(benchmark, seconds):
    """Records the calls that another process has timed. The test must be `timed_elsewhere`."""
    queue = iter(seconds)
    benchmark.pedantic(_CLOCK.advance, setup=lambda: ((next(queue),), {}), rounds=len(seconds))
