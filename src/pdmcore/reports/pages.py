"""Self-contained HTML pages: every picture is inside the file, and nothing is fetched."""

import base64
import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from pdmcore._base.arrays import Array, PathLike
from pdmcore._base.files import refuse_overwrite, write_file
from pdmcore.data.contour import Contour
from pdmcore.data.dataset import Dataset
from pdmcore.evaluation.fits import Fits, NoBoxFits
from pdmcore.evaluation.report import Report
from pdmcore.fitters import AAM
from pdmcore.model.model import Model
from pdmcore.reports import plots, shape_plots
from pdmcore.reports.model_facts import fact_lines, model_facts
from pdmcore.reports.review import Review
from pdmcore.reports.scatter import specimens
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.quality import specificity

__all__ = ["write_evaluation_page", "write_model_page", "write_modes_page"]

# Sizes in inches.
CHART = (5.4, 3.4)
SMALL_CHART = (3.9, 2.6)
DRAWING = (2.8, 2.8)
# Twice a screen's 96 dots an inch.
DPI = 192
MOST_HISTOGRAMS = 12
MOST_APPEARANCE_MODES = 6
WORST_FITS = 8
# The longer side of a slider's drawing, in SVG units.
SLIDER_SIDE = 1000
# The margin round a slider's drawing, in SVG units.
SLIDER_MARGIN = 20
# How far a slider goes, in standard deviations.
SLIDER_SIGMAS = 3


def write_modes_page(path: PathLike, review: Review, *, title: str = "Shape model") -> None:
    """Writes the page of `pdmcore modes`.

    It shows the error curves, a scatter of the samples, each mode with a slider and a histogram,
    the suspect samples and the gaps.

    Args:
        review: such as `Review.of(data, max_error=3)`.
    """
    data, study, model, advice = review.data, review.study, review.model, review.advice
    refuse_overwrite(path, [*data.sources, *data.image_paths])
    limits = {advice.measure: advice.limit} if advice else {}
    style: dict[str, Any] = {"contours": data.contours, "y_up": data.y_up}
    _write(
        path,
        "modes.html",
        title=title,
        review=review,
        scatter=specimens(data),
        curves=[
            _picture(CHART, plots.plot_error_curves, study, measure=name, limit=limits.get(name))
            for name in ("max", "mean")
        ],
        differences=_picture(
            CHART, plots.plot_differences, study, measure=advice.measure if advice else "max"
        ),
        limit_cost=_picture(CHART, plots.plot_limit_cost, study),
        compactness=_picture(CHART, plots.plot_by_modes, review.compactness, "share of variance"),
        specificity=_picture(
            CHART, plots.plot_by_modes, specificity(data), "distance to the nearest real shape"
        ),
        suspects=[
            (one, _picture(DRAWING, shape_plots.plot_suspect, data, one)) for one in review.suspects
        ],
        gaps=[
            (gap, _picture(DRAWING, shape_plots.plot_gap, model, gap, **style))
            for gap in review.gaps
        ],
        **_shape_sections(model, **style),
    )


def write_evaluation_page(
    path: PathLike, report: Report, data: Dataset, *, title: str = "Evaluation"
) -> None:
    """Writes the page of `pdmcore evaluate`: the errors, their curves and the worst fits.

    Args:
        report: from `pdmcore.evaluate` or `pdmcore.cross_validate`.
        data: the set that was evaluated, on whose images the fits are drawn.
    """
    refuse_overwrite(path, [*data.sources, *data.image_paths])
    worst = {"from boxes": _worst_fits(report, data)}
    if report.finds is not None:
        worst = {"with no box": _worst_fits(report.finds, data), **worst}
    _write(
        path,
        "evaluation.html",
        title=title,
        report=report,
        cumulative=_picture(CHART, _plot_both_cumulative, report),
        by_point=_picture(CHART, plots.plot_point_errors, report),
        worst=worst,
    )


def _plot_both_cumulative(report: Report, *, ax: Axes) -> None:
    if report.finds is not None:
        plots.plot_cumulative_error(report.finds, label="with no box", ax=ax)
    plots.plot_cumulative_error(report, label="from boxes", ax=ax)


def _worst_fits(fits: Fits, data: Dataset) -> list[tuple[str, str, str]]:
    """For each of the worst fits: the sample's name, what became of it, and a picture."""
    rows = fits.worst(WORST_FITS)
    if isinstance(fits, NoBoxFits):
        # Objects that were missed leave room for the worst of those that were found.
        ranked = fits.worst(len(fits.samples))
        missed = [row for row in ranked if not fits.found[row]]
        found = [row for row in ranked if fits.found[row]]
        room = max(WORST_FITS // 2, WORST_FITS - len(found))
        rows = (missed[:room] + found)[:WORST_FITS]
    shown = []
    for row in rows:
        error = fits.errors[row]
        outcome = f"{error:.2f} {fits.unit}" if np.isfinite(error) else "not found"
        if isinstance(fits, Report) and fits.lost[row]:
            outcome += ", reported lost"
        picture = _picture(DRAWING, shape_plots.plot_fit, fits, data, row, kind="jpeg")
        shown.append((fits.names[row], outcome, picture))
    return shown


def write_model_page(path: PathLike, model: Model, *, title: str = "Model") -> None:
    """Writes the page of `pdmcore info`.

    It shows a trained model's description and shape modes, and an AAM's texture and appearance
    modes.
    """
    strips = {}
    if isinstance(model, AAM):
        strips["Texture"] = _strips(model.render_texture, model.appearance.texture_variances)
        strips["Appearance"] = _strips(model.render, model.appearance.variances)
    _write(
        path,
        "model.html",
        title=title,
        facts=list(fact_lines(model_facts(model))),
        strips=strips,
        **_shape_sections(model.shape_model, contours=model.contours, y_up=False),
    )


def _shape_sections(model: ShapeModel, contours: Sequence[Contour], y_up: bool) -> dict[str, Any]:
    """What the sliders and the histograms of `shape.html` are made from."""
    steps = model.modes * np.sqrt(model.variances)[:, None, None]
    # Wide enough for a slider at its end, in one frame for all the modes.
    reach = SLIDER_SIGMAS * abs(steps).max(axis=0, initial=0.0)
    frame = np.array([model.mean, model.mean - reach, model.mean + reach])
    flat = shape_plots.flatten(np.concatenate([frame, model.mean + steps]), y_up=y_up)
    flat -= flat[: len(frame)].min(axis=(0, 1))
    flat *= SLIDER_SIDE / flat[: len(frame)].max()
    width, height = flat[: len(frame)].max(axis=(0, 1)) + 2 * SLIDER_MARGIN
    mean = flat[0]
    return {
        "sliders": {
            "mean": mean.round(1).tolist(),
            "steps": (flat[len(frame) :] - mean).round(2).tolist(),
            "paths": shape_plots.paths(contours, *model.mean.shape),
        },
        "view_box": f"{-SLIDER_MARGIN} {-SLIDER_MARGIN} {width:.0f} {height:.0f}",
        "shares": np.diff(model.compactness),
        "histograms": [
            _picture(SMALL_CHART, plots.plot_histogram, model.distribution, mode)
            for mode in range(min(model.n_modes, MOST_HISTOGRAMS))
        ],
        "ranges": _picture(CHART, plots.plot_ranges, model.distribution) if model.n_modes else None,
    }


def _strips(render: Callable[[Array], Array], variances: Array) -> list[list[str]]:
    """Each of the first modes rendered at -2, 0 and 2 standard deviations."""
    strips = []
    for mode, variance in enumerate(variances[:MOST_APPEARANCE_MODES]):
        strip = []
        for sigmas in (-2, 0, 2):
            pixels = render(np.append(np.zeros(mode), sigmas * variance**0.5))
            file = io.BytesIO()
            Image.fromarray(pixels[..., ::-1]).save(file, "png")
            strip.append(_data_url(file, "png"))
        strips.append(strip)
    return strips


def _picture(
    size: tuple[float, float],
    plot: Callable[..., object],
    *args: object,
    kind: str = "png",
    **more: object,
) -> str:
    figure = Figure(size, layout="constrained")
    file = io.BytesIO()
    plot(*args, ax=figure.subplots(), **more)
    figure.savefig(file, format=kind, dpi=DPI)
    return _data_url(file, kind)


def _data_url(file: io.BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _write(path: PathLike, template: str, **values: object) -> None:
    pages = Environment(
        loader=PackageLoader("pdmcore.reports"), autoescape=True, undefined=StrictUndefined
    )
    text = pages.get_template(template).render(values)
    write_file(path, text.encode("utf-8", errors="replace"))
