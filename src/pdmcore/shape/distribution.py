"""The distribution of each shape parameter (Thimm and Luettin, sections 6 and 7).

Everything here is in standard deviations: a parameter divided by the root of its mode's variance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError

BIN_WIDTH = 0.1  # the paper's
# Twice the farthest parameter that the paper saw. Anything beyond is counted in the last bin.
FARTHEST = 30.0
# The paper's "slightly bigger" interval, as a share of the observed range, on each side.
MARGIN = 0.05
# Standard deviations of empty bins on each side, for the tails of a fitted Gaussian.
GAUSSIAN_PADDING = 5
# Standard deviations of empty bins on each side, for the tails of the smoothing kernel.
KERNEL_PADDING = 4
# A Gaussian's width is chosen among this many, which lie 0.4% apart.
TRIED_WIDTHS = 2000
# A Gaussian's interquartile range, in standard deviations.
INTERQUARTILE_RANGE = 1.34


@dataclass(frozen=True, eq=False, repr=False)
class Distribution:
    """The histograms of k shape parameters, each in standard deviations of its mode.

    Attributes:
        histograms: (k, bins), the share of shapes in each bin of width 0.1 about `centres`.
        ranges: (k, 2), the lowest and highest value seen.
        n_shapes: how many different shapes were counted.
    """

    histograms: Array
    ranges: Array
    n_shapes: int

    @classmethod
    def of(cls, scores: Sequence[Array], n_shapes: int) -> "Distribution":
        """The distribution of `scores`, which hold one array of values for each mode."""
        ranges = np.reshape([(values.min(), values.max()) for values in scores], (-1, 2))
        half = int(np.ceil(min(abs(ranges).max(initial=0.0), FARTHEST) / BIN_WIDTH))
        histograms = np.zeros((len(scores), 2 * half + 1), dtype=np.float32)
        for histogram, values in zip(histograms, scores, strict=True):
            bins = np.clip(np.rint(values / BIN_WIDTH), -half, half).astype(int) + half
            histogram[:] = np.bincount(bins, minlength=len(histogram)) / len(values)
        return cls(histograms, ranges, n_shapes)

    @property
    def centres(self) -> Array:
        """The middle of each bin, (bins,)."""
        return _centres(self.histograms.shape[1])

    @property
    def skewness(self) -> Array:
        """Each histogram's skewness, (k,). It is 0 for a symmetric one."""
        offsets = self.centres - (self.histograms @ self.centres)[:, None]
        second, third = ((self.histograms * offsets**power).sum(axis=1) for power in (2, 3))
        return np.asarray(third / np.maximum(second, 1e-12) ** 1.5)

    @cached_property
    def gaussians(self) -> Array:
        """The height and deviation (k, 2) of each histogram's best-fit Gaussian of mean 0."""
        padding = round(GAUSSIAN_PADDING / BIN_WIDTH)
        histograms = np.pad(self.histograms, [(0, 0), (padding, padding)])
        widths = np.geomspace(BIN_WIDTH / 4, FARTHEST, TRIED_WIDTHS)
        curves = np.exp(-0.5 * (_centres(histograms.shape[1])[:, None] / widths) ** 2)
        overlaps = histograms @ curves
        energies = (curves**2).sum(axis=0)
        best = (overlaps**2 / energies).argmax(axis=1)
        heights = overlaps[np.arange(len(best)), best] / energies[best]
        return np.column_stack([heights, widths[best]])

    def first(self, count: int) -> "Distribution":
        """The distribution of the first `count` modes alone."""
        ranges = self.ranges[:count]
        half = int(np.ceil(abs(ranges).max(initial=0.0) / BIN_WIDTH))
        bins = self.histograms.shape[1]
        empty = max(bins // 2 - half, 0)  # on each side
        histograms = self.histograms[:count, empty : bins - empty].copy()
        return Distribution(histograms, ranges, self.n_shapes)

    def limits(self, *, margin: float = MARGIN) -> Array:
        """The observed ranges (k, 2), each side widened by `margin` times the range."""
        return np.asarray(self.ranges + np.diff(self.ranges) * [-margin, margin])

    def log_density(self, scores: Array) -> float | Array:
        """The log of the product of the smoothed densities at `scores` (..., k)."""
        centres, densities = self._smoothed
        # As if one more shape had been seen, anywhere: a Cauchy tail, so nothing is impossible.
        unseen = 1 / (self.n_shapes + 1)
        total = np.zeros(scores.shape[:-1])
        for mode, density in enumerate(densities):
            score = scores[..., mode]
            seen = np.interp(score, centres, density, left=0.0, right=0.0)
            tail = np.log(unseen / np.pi) - 2 * np.log(np.hypot(1, score))
            with np.errstate(divide="ignore"):
                total += np.logaddexp(np.log((1 - unseen) * seen), tail)
        return total if total.ndim else float(total)

    def sample(self, n: int, *, seed: int = 0, limits: Array | None = None) -> Array:
        """Independent draws (n, k) from the smoothed histograms.

        They lie within `limits` (k, 2), which are by default those of the method `limits`.
        """
        if n < 0:
            raise InputError(f"cannot draw {n} samples")
        centres, densities = self._smoothed
        edges = np.append(centres, centres[-1] + BIN_WIDTH) - BIN_WIDTH / 2
        limits = self.limits() if limits is None else limits
        draws = np.random.default_rng(seed).random((n, len(densities)))
        for mode, density in enumerate(densities):
            cumulative = np.append(0.0, density.cumsum())
            low, high = np.interp(limits[mode], edges, cumulative)
            draws[:, mode] = np.interp(low + draws[:, mode] * (high - low), cumulative, edges)
        return np.clip(draws, limits[:, 0], limits[:, 1])

    @cached_property
    def _smoothed(self) -> tuple[Array, Array]:
        """Positions, and a kernel density (k, positions) with each histogram's own variance."""
        positions = _centres(self.histograms.shape[1] + 2 * round(KERNEL_PADDING / BIN_WIDTH))
        densities = np.zeros((len(self.histograms), len(positions)))
        for density, histogram in zip(densities, self.histograms, strict=True):
            mean = histogram @ self.centres
            deviation = max(np.sqrt(histogram @ (self.centres - mean) ** 2), BIN_WIDTH)
            first, third = self.centres[histogram.cumsum().searchsorted([0.25, 0.75])]
            # Silverman's rule of thumb.
            spread = min(deviation, (third - first) / INTERQUARTILE_RANGE)
            width = max(0.9 * spread * self.n_shapes**-0.2, BIN_WIDTH / 2)
            # Drawing the bins towards the mean makes up for the variance that the kernel adds.
            sources = mean + (self.centres - mean) * np.sqrt(1 - (width / deviation) ** 2)
            density[:] = np.exp(-0.5 * ((positions[:, None] - sources) / width) ** 2) @ histogram
            density /= density.sum() * BIN_WIDTH
        return positions, densities


def _centres(bins: int) -> Array:
    return (np.arange(bins) - bins // 2) * BIN_WIDTH
