import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pdmcore import Dataset, ShapeModel, cross_validate, evaluate
from pdmcore.errors import InputError, InputTypeError, MissingFileError
from pdmcore.evaluation import bounding_box, start_boxes
from tests.shape.shapes import linear_shapes

SHAPES = linear_shapes(20, noise=0.5)[0] + 100


def numbered(shapes=SHAPES, **options):
    """Samples whose one-pixel images hold their own numbers, so that a fitter can cheat."""
    images = [np.full((1, 1), index, np.uint8) for index in range(len(shapes))]
    return Dataset(images, shapes, **options)


def off_by_its_number(image, box):
    return SHAPES[image.item()] + image.item() * np.array([0.6, 0.8])


def test_every_figure_is_right_for_known_errors():
    report = evaluate(off_by_its_number, numbered(), starts=2, fails_above=14.5)
    assert_allclose(report.errors, np.repeat(range(20), 2), atol=1e-9)
    for figures in (report.of_fits, report.of_points):
        assert_allclose(list(vars(figures).values()), [0, 19, 9.5, 9.5, np.std(range(20))])
    assert report.failure_rate == 0.25
    assert_allclose(report.point_errors, 9.5)
    errors, shares = report.cumulative_curve()
    grid = np.linspace(0, 14.5, 10_000)
    assert report.auc == pytest.approx(shares[errors.searchsorted(grid, "right") - 1].mean(), 1e-3)
    assert list(report.samples[report.worst(2)]) == [19, 18]
    assert report.model_error is None
    assert "25.0%" in str(report)


def test_errors_can_be_relative_to_two_named_points():
    data = numbered(point_names=list("abcdefghijklmnopqrst"))
    report = evaluate(off_by_its_number, data, starts=1, relative_to=("b", 4))
    lengths = np.linalg.norm(SHAPES[:, 1] - SHAPES[:, 4], axis=1)
    assert_allclose(report.errors, 100 * np.arange(20) / lengths)
    assert report.unit == "%"


def test_missing_labels_are_left_out_and_a_fit_with_no_points_fails():
    shapes = SHAPES.copy()
    shapes[:, 3] = np.nan
    report = evaluate(
        lambda image, box: SHAPES[image.item()] + (0, 1) if image.item() else None, numbered(shapes)
    )
    assert (report.mean, report.failure_rate) == pytest.approx((1, 0.05))
    figures = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert figures["point_errors"][3] is figures["errors"][0]["error"] is None
    assert "3 fits gave no points" in str(report)


def test_given_boxes_reach_the_fitter_in_every_form():
    one, two = (0, 0, 5, 6), (1, 2, 3, 4)
    data, seen = numbered(SHAPES[:2], names=["a", "b"]), []

    def fitter(image, box):
        seen.append((image.item(), box))
        return SHAPES[0]

    for boxes, expected in (
        (np.array([one, two]), [(0, one), (1, two)]),
        ([[one, two], [one]], [(0, one), (0, two), (1, one)]),
        ({"b": [two, one]}, [(1, two), (1, one)]),
    ):
        seen.clear()
        evaluate(fitter, data, boxes=boxes)
        assert seen == expected


def test_default_boxes_are_seeded_and_fill_their_stated_range():
    boxes, exact = start_boxes(SHAPES[0], starts=2000), bounding_box(SHAPES[0])
    size = exact[2:] - exact[:2]
    shifts = ((boxes[:, :2] + boxes[:, 2:]) - (exact[:2] + exact[2:])) / 2 / size
    assert_allclose(abs(shifts).max(axis=0), 0.08, rtol=0.01)
    assert_allclose(abs((boxes[:, 2:] - boxes[:, :2]) / size - 1).max(axis=0), 0.1, rtol=0.01)
    assert (start_boxes(SHAPES) == start_boxes(SHAPES)).all()
    assert (start_boxes(SHAPES) != start_boxes(SHAPES, seed=1)).all()


def test_the_error_is_blamed_on_the_model_or_on_the_search():
    stiff, ample = (ShapeModel.train(SHAPES, n_modes=k) for k in (1, 10))
    perfect = evaluate(lambda i, _: stiff.project(SHAPES[i.item()]), numbered(), shape_model=stiff)
    assert perfect.fitting_error == pytest.approx(0, abs=1e-9)
    assert "shape model's" in perfect.blame
    sloppy = evaluate(off_by_its_number, numbered(), shape_model=ample)
    assert sloppy.model_error < 1
    assert sloppy.model_error + sloppy.fitting_error == pytest.approx(sloppy.mean)
    assert "search's" in sloppy.blame


@pytest.mark.parametrize("folds", [3, 50, [[0, 1], [7]]])
def test_cross_validation_never_trains_on_a_tested_subject(folds):
    def train(data, *, shift):
        def fitter(image, box):
            assert image.item() // 4 not in data.groups
            return SHAPES[image.item()] + shift

        return fitter

    data = numbered(groups=np.arange(20) // 4)
    report = cross_validate(train, data, folds=folds, starts=1, shift=(3, 4))
    assert list(report.samples) == ([0, 1, 7] if isinstance(folds, list) else list(range(20)))
    assert report.mean == pytest.approx(5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"boxes": [(0, 0, 1, 1)]}, "1 entries of boxes for 20"),
        ({"boxes": {"nobody": (0, 0, 1, 1)}}, "nobody"),
        ({"boxes": {"3": (5, 5, 1, 1)}}, "box of 3 is empty or inverted"),
        ({"boxes": {"3": (5, 5, 1)}}, "four numbers"),
        ({"relative_to": ("eye", 2)}, "two points"),
        ({"relative_to": (2, 2)}, "coincide"),
        ({"fails_above": 0}, "positive"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(off_by_its_number, numbered(), **options)


def test_a_bad_fitter_or_labels_without_images_are_named():
    with pytest.raises(InputError, match=r"gave \(5, 2\)"):
        evaluate(lambda image, box: np.zeros((5, 2)), numbered())
    with pytest.raises(InputTypeError, match="trained model"):
        evaluate("hand.pdm", numbered())
    with pytest.raises(MissingFileError, match="no image"):
        evaluate(off_by_its_number, Dataset(None, SHAPES))
