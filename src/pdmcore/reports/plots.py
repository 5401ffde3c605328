"""Matplotlib charts of a model-size study and of an evaluation.

Each function draws on `ax`, by default pyplot's current axes, and returns those axes.
A `study` comes from `pdmcore.estimate_model_error`, and a `report` from `pdmcore.evaluate`.
"""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.evaluation.fits import Fits
from pdmcore.shape.distribution import BIN_WIDTH, Distribution
from pdmcore.shape.study import ModelErrorStudy

__all__ = [
    "plot_by_modes",
    "plot_cumulative_error",
    "plot_differences",
    "plot_error_curves",
    "plot_histogram",
    "plot_limit_cost",
    "plot_point_errors",
    "plot_ranges",
]

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
GREY = "#777777"
_NAMES = {"mean": "mean model error", "max": "maximal model error"}


def axes_or_current(ax: Axes | None) -> Axes:
    """`ax`, or pyplot's current axes."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.gca()


def plot_error_curves(
    study: ModelErrorStudy,
    *,
    measure: str = "max",
    limit: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The error against the number of modes, with its confidence band, for each training size.

    Args:
        measure: "max" for the error of each shape's worst point, or "mean" for its mean error.
        limit: an acceptable error, which is drawn as a dashed line.
    """
    ax = _chart(ax, "modes", _NAMES.get(measure, ""))
    for size, curve, half, colour in zip(
        study.train_sizes,
        study.error(measure),
        study.interval(measure),
        _shades(study),
        strict=True,
    ):
        counts = np.arange(min(size, len(curve)))
        ax.plot(counts, curve[counts], color=colour, label=str(size))
        band = (curve - half)[counts], (curve + half)[counts]
        ax.fill_between(counts, *band, color=colour, alpha=0.15, linewidth=0)
    if limit is not None:
        ax.axhline(limit, color=ORANGE, linestyle="--", linewidth=1)
    ax.set_ylim(bottom=0)
    ax.legend(title="training shapes", frameon=False, ncols=2)
    return ax


def plot_differences(
    study: ModelErrorStudy, *, measure: str = "max", ax: Axes | None = None
) -> Axes:
    """Each training size's error less that of the largest. Curves that meet need no more labels.

    Args:
        measure: "max" or "mean", as for `plot_error_curves`.
    """
    ax = _chart(ax, "modes", f"error above that of {study.train_sizes[-1]} shapes")
    for size, curve, colour in zip(
        study.train_sizes, study.differences(measure), _shades(study), strict=True
    ):
        ax.plot(curve[:size], color=colour, label=str(size))
    ax.set_ylim(top=1.3 * ax.get_ylim()[1])  # room for the legend
    ax.legend(title="training shapes", frameon=False, fontsize="small", ncols=3, loc="upper right")
    return ax


def plot_limit_cost(study: ModelErrorStudy, *, ax: Axes | None = None) -> Axes:
    """The error that limits of ±3σ add over the observed limits, for each number of modes."""
    ax = _chart(ax, "modes", "error added by ±3σ limits")
    for measure, colour in (("max", BLUE), ("mean", GREEN)):
        ax.plot(study.limit_cost(measure), color=colour, label=_NAMES[measure])
    ax.legend(frameon=False)
    return ax


def plot_histogram(distribution: Distribution, mode: int, *, ax: Axes | None = None) -> Axes:
    """The histogram of one mode's parameter, with its Gaussian, ±3σ and the observed limits.

    Args:
        distribution: `study.distribution`, or that of a `ShapeModel`.
        mode: counted from 0. The chart's label counts from 1.
    """
    if not 0 <= mode < len(distribution.histograms):
        raise InputError(f"there is no mode {mode} among {len(distribution.histograms)}")
    ax = _chart(ax, f"mode {mode + 1} (standard deviations)", "share of shapes")
    centres = distribution.centres
    edges = np.append(centres, centres[-1] + BIN_WIDTH) - BIN_WIDTH / 2
    ax.stairs(distribution.histograms[mode], edges, fill=True, color=BLUE, alpha=0.6)
    low, high = distribution.limits()[mode]
    positions = np.linspace(min(low, -3) - 0.3, max(high, 3) + 0.3, 300)
    height, width = distribution.gaussians[mode]
    ax.plot(positions, height * np.exp(-0.5 * (positions / width) ** 2), "k:", label="Gaussian")
    top = 1.05 * distribution.histograms[mode].max()
    ax.vlines([-3, 3], 0, top, GREY, "dashed", label="±3σ", linewidth=1)
    ax.vlines([low, high], 0, top, ORANGE, label="observed limits")
    ax.set(xlim=positions[[0, -1]], ylim=(0, 1.22 * top))
    ax.legend(loc="upper center", ncols=3, frameon=False, fontsize="small", columnspacing=1)
    return ax


def plot_ranges(distribution: Distribution, *, ax: Axes | None = None) -> Axes:
    """The lowest and highest value seen of each mode's parameter, beside ±3σ.

    Args:
        distribution: `study.distribution`, or that of a `ShapeModel`.
    """
    ax = _chart(ax, "mode", "observed range (σ)")
    ax.use_sticky_edges = False
    low, high = distribution.ranges.T
    ax.bar(np.arange(len(low)) + 1, high - low, bottom=low, width=0.6, color=BLUE)
    for limit in (-3, 3):
        ax.axhline(limit, color=GREY, linestyle="--", linewidth=1)
    return ax


def plot_by_modes(curve: Array, label: str, *, ax: Axes | None = None) -> Axes:
    """Any curve over the number of modes, such as compactness or specificity.

    Args:
        curve: its values for 0, 1, 2... modes.
        label: the title of the vertical axis.
    """
    ax = _chart(ax, "modes", label)
    ax.plot(curve, color=BLUE)
    ax.set_ylim(0, 1.05 * curve.max() or 1)
    return ax


def plot_cumulative_error(report: Fits, *, label: str = "", ax: Axes | None = None) -> Axes:
    """The share of fits within each error, up to `report.fails_above`.

    To compare several reports, call it for each on the same axes.

    Args:
        report: a report, for its fits from boxes; or `report.finds`, for those with no box.
        label: the curve's name in the legend.
    """
    ax = _chart(ax, f"error of a fit ({report.unit})", "share of fits")
    errors, shares = (np.append(0.0, values) for values in report.cumulative_curve())
    end = max(errors[-1], report.fails_above)
    ax.step(np.append(errors, end), np.append(shares, shares[-1]), where="post", label=label)
    ax.set(xlim=(0, report.fails_above), ylim=(0, 1.02))
    ax.xaxis.set_major_locator(MaxNLocator())
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    if label:
        ax.legend(frameon=False)
    return ax


def plot_point_errors(report: Fits, *, ax: Axes | None = None) -> Axes:
    """The mean error at each point, of a report or of its `finds`."""
    ax = _chart(ax, "point", f"mean error ({report.unit})")
    ax.bar(np.arange(len(report.point_errors)), report.point_errors, color=BLUE)
    return ax


def _chart(ax: Axes | None, across: str, up: str) -> Axes:
    ax = axes_or_current(ax)
    ax.set(xlabel=across, ylabel=up)
    ax.spines[["top", "right"]].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return ax


def _shades(study: ModelErrorStudy) -> Array:
    """From light for the smallest training size to dark for the largest."""
    return np.asarray(colormaps["viridis"](np.linspace(0, 0.85, len(study.train_sizes))))[::-1]
