"""Self-contained HTML pages: every picture is inside the file, and nothing is fetched."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from PIL import Image

from pdmcore.arrays import Array, PathLike
from pdmcore.contour import Contour
from pdmcore.dataset import Dataset
from pdmcore.evaluation.report import Report
from pdmcore.files import refuse_overwrite, whole_file
from pdmcore.reports import plots, shape_plots
from pdmcore.reports.model_facts import fact_lines, model_facts
from pdmcore.reports.review import Review
from pdmcore.shape.model import ShapeModel
from pdmcore.shape.quality import specificity

# Sizes in inches, at twice a screen's 96 dots an inch.
CHART, SMALL_CHART, DRAWING, DPI = (5.4, 3.4), (3.9, 2.6), (2.8, 2.8), 192
MOST_HISTOGRAMS, MOST_APPEARANCE_MODES, WORST_FITS = 12, 6, 8


def write_modes_page(path: PathLike, review: Review, *, title: str = "Shape model") -> None:
    """The error curves, histograms, modes, suspect samples and gaps of a set of labels."""
    data, study, model, advice = review.data, review.study, review.model, review.advice
    refuse_overwrite(path, data.sources)
    limits = {advice.measure: advice.limit} if advice else {}
    style: dict[str, Any] = {"contours": data.contours, "y_up": data.y_up}
    _write(
        path,
        "modes.html",
        title=title,
        review=review,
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
    """A report's figures, its cumulative error curve, and its worst fits on `data`'s images."""
    refuse_overwrite(path, [*data.sources, *filter(None, data.image_paths)])
    _write(
        path,
        "evaluation.html",
        title=title,
        report=report,
        n_samples=len(np.unique(report.samples)),
        n_empty=int(np.isinf(report.errors).sum()),
        rows={"of a fit": asdict(report.of_fits), "of a point": asdict(report.of_points)},
        cumulative=_picture(CHART, plots.plot_cumulative_error, report),
        by_point=_picture(CHART, plots.plot_point_errors, report),
        worst=[
            (row, _picture(DRAWING, shape_plots.plot_fit, report, data, row, kind="jpeg"))
            for row in report.worst(WORST_FITS)
        ],
    )


def write_model_page(path: PathLike, model: Any, *, title: str = "Model") -> None:
    """A trained model's facts and shape modes, and an AAM's texture and appearance modes."""
    strips = {}
    if model.kind == "aam":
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
    reach = 3 * abs(steps).max(axis=0, initial=0.0)
    shapes = model.mean + np.concatenate([[0 * reach, -reach, reach], steps])
    flat = shape_plots.flatten(shapes, y_up=y_up)
    low, high = flat[:3].min(axis=(0, 1)), flat[:3].max(axis=(0, 1))
    size = (high - low).max()
    flat = (flat - low) * 1000 / size
    return {
        "sliders": {
            "mean": flat[0].round(1).tolist(),
            "steps": (flat[3:] - flat[0]).round(2).tolist(),
            "paths": shape_plots.paths(contours, *model.mean.shape),
        },
        "view_box": "-20 -20 {:.0f} {:.0f}".format(*(high - low) * 1000 / size + 40),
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
            pixels, file = render(np.append(np.zeros(mode), sigmas * variance**0.5)), io.BytesIO()
            Image.fromarray(pixels[..., ::-1]).save(file, "png")
            strip.append(_data_url(file, "png"))
        strips.append(strip)
    return strips


def _picture(
    size: tuple[float, float], plot: Callable[..., Any], *args: Any, kind: str = "png", **more: Any
) -> str:
    figure, file = Figure(size, layout="constrained"), io.BytesIO()
    plot(*args, ax=figure.subplots(), **more)
    figure.savefig(file, format=kind, dpi=DPI)
    return _data_url(file, kind)


def _data_url(file: io.BytesIO, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def _write(path: PathLike, template: str, **values: Any) -> None:
    pages = Environment(
        loader=PackageLoader("pdmcore.reports"), autoescape=True, undefined=StrictUndefined
    )
    with whole_file(path) as draft:
        text = pages.get_template(template).render(values)
        draft.write_text(text, encoding="utf-8", errors="replace")
