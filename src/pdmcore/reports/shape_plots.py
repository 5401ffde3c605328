"""Matplotlib drawings of shapes.

Each function draws on `ax`, by default pyplot's current axes, and returns those axes.
`contours` are the curves to draw through the points, such as `data.contours`.
`y_up` says that the shapes' y runs upwards. A 3-D shape is drawn twice: x-y beside z-y.
"""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_boxes
from pdmcore.data.contour import Contour
from pdmcore.data.dataset import Dataset
from pdmcore.errors import InputError
from pdmcore.evaluation.fits import Fits
from pdmcore.reports.plots import BLUE, GREY, ORANGE, axes_or_current
from pdmcore.shape.gaps import Gap
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.suspects import Suspect

__all__ = ["plot_fit", "plot_gap", "plot_mode", "plot_shapes", "plot_suspect"]

# Bright, to show on a photograph.
LABEL_COLOUR = "#00e5ff"
FIT_COLOUR = "#ffb000"
# The gap between the two views of a 3-D shape, as a share of its height.
VIEW_GAP = 0.15
# A fit is shown in a square of this many times the labels' longer side.
FIT_WINDOW = 1.4


def flatten(shapes: Array, *, y_up: bool = False) -> Array:
    """(m, points, dims) as drawn, y down. A 3-D shape becomes two views: x-y beside z-y."""
    if shapes.shape[2] == 2:
        return np.asarray(shapes * (1, -1 if y_up else 1))
    front = shapes[..., [0, 1]] * (1, -1)
    side = shapes[..., [2, 1]] * (1, -1)
    gap = VIEW_GAP * (np.nanmax(front[..., 1]) - np.nanmin(front[..., 1]))
    side[..., 0] += np.nanmax(front[..., 0]) - np.nanmin(side[..., 0]) + gap
    return np.concatenate([front, side], axis=1)


def paths(contours: Sequence[Contour], n_points: int, dims: int) -> list[list[int]]:
    """The indices into a flattened shape along each line to draw."""
    return [
        [point + view * n_points for point in contour.path]
        for view in range(dims - 1)
        for contour in contours
    ]


def plot_shapes(
    shapes: Sequence[Array],
    colours: Sequence[str],
    *,
    contours: Sequence[Contour] = (),
    links: bool = False,
    y_up: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Several shapes over one another.

    Args:
        shapes: each (points, dims).
        colours: a Matplotlib colour for each shape.
        links: whether a grey line joins each point's positions in the shapes.
    """
    ax = axes_or_current(ax)
    flat = flatten(np.array(shapes), y_up=y_up)
    if links:
        ax.plot(flat[..., 0], flat[..., 1], color=GREY, linewidth=0.6)
    for points, colour in zip(flat, colours, strict=True):
        for path in paths(contours, *shapes[0].shape):
            ax.plot(*points[path].T, color=colour, linewidth=1)
        ax.plot(*points.T, ".", color=colour, markersize=3 if contours else 5)
    ax.set_aspect("equal")
    ax.yaxis.set_inverted(True)
    ax.set_axis_off()
    return ax


def plot_mode(
    model: ShapeModel,
    mode: int,
    *,
    sigmas: float = 2.0,
    contours: Sequence[Contour] = (),
    y_up: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """The mean shape moved both ways along one mode: back in blue, and forwards in orange.

    Args:
        mode: counted from 0.
        sigmas: how far it is moved, in standard deviations.
    """
    if not 0 <= mode < model.n_modes:
        raise InputError(f"there is no mode {mode} among {model.n_modes}")
    step = sigmas * np.sqrt(model.variances[mode]) * model.modes[mode]
    ends = [model.mean - step, model.mean + step]
    return plot_shapes(ends, [BLUE, ORANGE], contours=contours, links=True, y_up=y_up, ax=ax)


def plot_gap(
    model: ShapeModel,
    gap: Gap,
    *,
    contours: Sequence[Contour] = (),
    y_up: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """The shape that would fill a gap in the labels, in orange, over the mean shape.

    Args:
        gap: one of `pdmcore.shape.gaps.find_gaps(model)`.
    """
    shapes = [model.mean, gap.shape]
    return plot_shapes(shapes, [GREY, ORANGE], contours=contours, links=True, y_up=y_up, ax=ax)


def plot_suspect(data: Dataset, suspect: Suspect, *, ax: Axes | None = None) -> Axes:
    """A suspect sample's labels, in orange, over the expected shape. Its worst point is ringed.

    Args:
        suspect: one of `pdmcore.shape.suspects.find_suspects(data)`.
    """
    shapes = [suspect.expected, data.shapes[suspect.index]]
    ax = plot_shapes(
        shapes, [GREY, ORANGE], contours=data.contours, links=True, y_up=data.y_up, ax=ax
    )
    worst = flatten(np.array(shapes), y_up=data.y_up)[1, suspect.point :: len(suspect.expected)]
    ax.plot(*worst.T, "o", color="black", fillstyle="none", markersize=11)
    return ax


def plot_fit(report: Fits, data: Dataset, row: int, *, ax: Axes | None = None) -> Axes:
    """One fit of an evaluation on its image: the labels in blue, and the fit in orange.

    Args:
        report: a report, or its `finds`.
        data: the set that was evaluated.
        row: which of the report's fits, such as one of `report.worst()`.
    """
    ax = axes_or_current(ax)
    labels = data.shapes[report.samples[row]]
    image = data.image(report.samples[row])
    box = bounding_boxes(labels)
    centre = (box[:2] + box[2:]) / 2
    half = FIT_WINDOW * (box[2:] - box[:2]).max() / 2
    # Only the part on show is drawn: the photograph may be huge.
    left, top = np.maximum(centre - half, 0).astype(int)
    right, bottom = np.maximum(centre + half + 2, 0).astype(int)
    crop = image[top:bottom, left:right]
    if crop.size:
        extent = (left - 0.5, left + crop.shape[1] - 0.5, top + crop.shape[0] - 0.5, top - 0.5)
        pixels = crop if crop.ndim == 2 else crop[..., 2::-1]
        ax.imshow(pixels, cmap="gray", vmin=0, vmax=255, extent=extent)
    shapes = [labels, report.points[row]]
    plot_shapes(shapes, [LABEL_COLOUR, FIT_COLOUR], contours=data.contours, ax=ax)
    ax.set(xlim=(centre[0] - half, centre[0] + half), ylim=(centre[1] + half, centre[1] - half))
    return ax
