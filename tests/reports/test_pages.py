import re

import numpy as np
import pytest
from matplotlib.figure import Figure

from pdmcore import Dataset, ShapeModel, estimate_model_error, evaluate
from pdmcore.reports import pages, plots, shape_plots
from pdmcore.reports.review import Review
from tests.shape.shapes import linear_shapes

HOSTILE = "<script>alert(1)</script>$\\x{"


def assert_self_contained_and_escaped(page):
    assert "<script>alert" not in page
    assert "&lt;script&gt;alert" in page
    assert all(url.startswith("data:") for url in re.findall(r'(?:src|href)="([^"]*)', page))


@pytest.mark.parametrize(("dims", "n_modes"), [(3, 2), (2, 0)])
def test_the_modes_page_has_a_slider_a_mode_and_keeps_names_as_text(dims, n_modes, tmp_path):
    shapes, _ = linear_shapes(6, deviations=(9, 7), noise=0.01, dims=dims)
    shapes[0, 0] = np.nan
    data = Dataset(None, shapes, names=[f"{HOSTILE}{i}" for i in range(6)])
    review = Review.of(data, max_error=0.5 if n_modes else 100, splits=2)
    pages.write_modes_page(tmp_path / "page.html", review, title=HOSTILE)
    page = (tmp_path / "page.html").read_text()
    assert page.count('type="range"') == n_modes
    assert_self_contained_and_escaped(page)


def test_the_evaluation_page_shows_the_worst_fits_of_grey_and_colour_images(tmp_path):
    shapes = linear_shapes(3)[0] + 100
    images = [np.zeros(size, np.uint8) for size in ((200, 200), (200, 200, 4), (1, 1, 3))]
    data = Dataset(images, shapes, names=[HOSTILE, "b", "c"])
    report = evaluate(lambda image, box: shapes[0] if len(image) > 1 else None, data)
    pages.write_evaluation_page(tmp_path / "page.html", report, data)
    page = (tmp_path / "page.html").read_text()
    assert re.findall("<b>(.)</b>", page) == ["c", "b"]
    assert_self_contained_and_escaped(page)


def test_the_evaluation_page_leads_with_no_box_and_shows_what_was_missed(
    cascade, unseen_hands, tmp_path
):
    images = [unseen_hands.image(0), np.zeros_like(unseen_hands.image(1))]
    data = Dataset(images, unseen_hands.shapes[:2], names=["hand", "blank"])
    pages.write_evaluation_page(tmp_path / "page.html", evaluate(cascade, data, starts=1), data)
    page = (tmp_path / "page.html").read_text()
    assert page.index("With no box: found 1 of 2") < page.index("From boxes")
    assert "<b>blank</b>: not found" in page


def test_plots_draw_their_figures_on_the_given_axes():
    shapes, _ = linear_shapes(30, noise=0.3)
    study, model = estimate_model_error(shapes, splits=2), ShapeModel.train(shapes)
    curves, histogram, mode = Figure().subplots(3)
    assert plots.plot_error_curves(study, measure="mean", ax=curves) is curves
    assert (curves.lines[-1].get_ydata() == study.mean_error[-1]).all()
    plots.plot_histogram(study.distribution, 1, ax=histogram)
    limits = [segment[0, 0] for segment in histogram.collections[-1].get_segments()]
    assert limits == pytest.approx(study.distribution.limits()[1])
    shape_plots.plot_mode(model, 0, ax=mode)
    assert mode.lines[-1].get_xydata() == pytest.approx(
        model.instance(2 * model.variances[:1] ** 0.5)
    )
