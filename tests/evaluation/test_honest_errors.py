"""What keeps a reported error true of the job that a user has: no box, and new pictures."""

import copy
import json
from functools import partial

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose

import pdmcore
from pdmcore import Dataset, ShapeModel, cross_validate, evaluate
from pdmcore.evaluation import bounding_box, start_boxes
from pdmcore.shape.scenes import scene_folds
from tests.evaluation.mean_fitter import MeanFitter
from tests.shape.shapes import linear_shapes
from tests.shape.test_scenes import PHOTOS, dataset, resaved, video


def test_a_model_is_measured_with_no_box_first(cascade, unseen_hands):
    images = [unseen_hands.image(index) for index in range(4)]
    images[3] = np.zeros_like(images[3])
    labels = unseen_hands.shapes[:4]
    report = evaluate(cascade, Dataset(images, labels), starts=2)
    points = np.array([cascade.find(image)[0].points for image in images[:3]])
    finds = report.finds
    assert finds.found.tolist() == [True, True, True, False]
    assert finds.mean == pytest.approx(np.linalg.norm(points - labels[:3], axis=2).mean())
    assert str(report).startswith("With no box: found 3 of 4 objects (75.0%), with a mean error")
    figures = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert (figures["finds"]["share_found"], figures["fits"]) == (0.75, 8)


def test_finds_go_to_the_objects_of_their_picture_and_the_rest_are_counted(cascade, unseen_hands):
    image = np.hstack([unseen_hands.image(0), unseen_hands.image(1)])
    labels = unseen_hands.shapes[:2] + np.array([[(0, 0)], [(image.shape[1] // 2, 0)]])
    both = evaluate(cascade, Dataset([image, image], labels), starts=1).finds
    assert (both.share_found, both.others, both.failure_rate) == (1, 0, 0)
    one = evaluate(cascade, Dataset([image], labels[1:]), starts=1).finds
    assert (one.share_found, one.others) == (1, 1)


def test_a_crowded_picture_is_searched_for_all_its_objects(cascade, unseen_hands, monkeypatch):
    monkeypatch.setattr("pdmcore.evaluation.running.USUAL_MOST_OBJECTS", 1)
    image = np.hstack([unseen_hands.image(0), unseen_hands.image(1)])
    finds = evaluate(cascade, Dataset([image], unseen_hands.shapes[:1]), starts=1).finds
    assert (finds.share_found, finds.others) == (1, 1)


def test_a_function_has_only_the_figures_from_boxes():
    report = evaluate(lambda image, box: PHOTOS[0][1], dataset(PHOTOS))
    assert report.finds is report.trained_on is report.scaled is None
    assert str(report).startswith("From boxes round the labels: 36 fits of 12 samples")


@pytest.mark.parametrize("relative_to", [None, (0, 1)])
def test_errors_are_also_in_each_samples_physical_unit(relative_to):
    data = dataset(PHOTOS[:2], scales=[0.1, 0.3], units=["mm", "mm"])
    report = evaluate(lambda *_: PHOTOS[0][1] + (3, 4), data, relative_to=relative_to)
    assert (report.scaled.minimum, report.scaled.maximum) == pytest.approx((0.5, 1.5))
    assert report.to_dict()["scaled"]["unit"] == "mm"
    assert "(1 mm)" in report.headlines[0]


def test_missing_points_do_not_shrink_the_start_box():
    whole, _ = linear_shapes(30, noise=0.01)
    partial = whole.copy()
    partial[0, whole[0, :, 0] > np.median(whole[0, :, 0])] = np.nan
    exact = start_boxes(whole)
    assert abs(bounding_box(partial[0]) - bounding_box(whole[0])).max() > 20
    assert_allclose(start_boxes(partial), exact, atol=1)
    blank = [np.zeros((1, 1), np.uint8)]
    report = cross_validate(lambda _: lambda *_: None, Dataset(blank * 30, partial))
    assert_allclose(report.boxes, exact.reshape(-1, 4), atol=1)
    model = ShapeModel.train(whole[1:], variance=1.0)
    alone = evaluate(lambda *_: None, Dataset(blank, partial[:1]), shape_model=model)
    assert_allclose(alone.boxes, exact[0], atol=1)


def test_a_folds_boxes_take_in_missing_points_where_its_model_expects_them():
    shapes, _ = linear_shapes(12, noise=0.5)
    shapes[0, :10] = np.nan
    fitter = MeanFitter(ShapeModel.train(shapes[1:], n_modes=0))
    data = Dataset([np.zeros((1, 1), np.uint8)] * 12, shapes)
    report = cross_validate(lambda _: fitter, data, folds=[[0]])
    assert_allclose(report.boxes, start_boxes(fitter.shape_model.complete(shapes[0])))


def test_evaluate_says_which_pictures_the_model_was_trained_on(cascade, hands, unseen_hands):
    model = copy.copy(cascade)
    model.training = cascade.training | scene_folds(hands.subset(range(4)), folds=2).record()
    half = cv2.resize(hands.image(2), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    data = Dataset(
        [unseen_hands.image(0), hands.image(1), half],
        [unseen_hands.shapes[0], hands.shapes[1], hands.shapes[2] / 2 - 0.25],
        names=["new", "renamed", "smaller"],
    )
    with pytest.warns(UserWarning, match="trained on 2 of 3 samples.*the first is renamed"):
        report = evaluate(model, data, starts=1)
    assert report.to_dict()["trained_on"] == [1, 2]
    assert report.overlap in str(report)
    assert evaluate(model, data.subset([0]), starts=1).cautions == []


def memoriser(data):
    """A method that is right on the pictures that it has seen, and 5 px off on any other."""
    seen = [data.image(index).reshape(192, 192, -1)[..., 0] for index in range(len(data))]

    def fitter(image, box):
        grey = image.reshape(192, 192, -1)[..., 0]
        is_known = any(cv2.absdiff(grey, other).mean() < 20 for other in seen)
        return PHOTOS[0][1] if is_known else PHOTOS[0][1] + (3, 4)

    return fitter


@pytest.mark.parametrize("folds", [5, 24, [[0, 1], [14]]])
def test_cross_validation_never_trains_on_a_copy_of_a_tested_picture(folds):
    data = dataset(PHOTOS + [resaved(*photo) for photo in PHOTOS])
    assert evaluate(memoriser(data.subset(range(12))), data).mean == 0
    report = cross_validate(memoriser, data, folds=folds, starts=1)
    assert_allclose(report.errors, 5)
    assert not report.one_scene


def test_cross_validation_of_one_video_says_that_it_describes_one_scene():
    with pytest.warns(UserWarning, match="one scene"):
        report = cross_validate(memoriser, dataset(video(1)), starts=1)
    assert report.to_dict()["one_scene"] is True
    assert "one scene" in str(report)


def test_groups_that_are_given_reach_the_training_and_two_are_enough():
    seen = []

    def train(data):
        seen.append(set(data.groups))
        return lambda *_: None

    cross_validate(train, dataset(PHOTOS), groups=list("ab" * 6))
    assert sorted(seen, key=min) == [{"a"}, {"b"}]


def test_a_real_fitter_is_cross_validated_with_no_box(training_seed, margin):
    small = pdmcore.synthetic.hands(40, seed=3, size=(144, 120))
    data = Dataset([small.image(index) for index in range(40)], small.shapes[:, ::5])
    tested = [*range(4), *range(16, 40)]
    train = partial(pdmcore.Cascade.train, quality="fast", seed=training_seed)
    report = cross_validate(train, data, folds=[tested])
    assert report.finds.samples.tolist() == tested
    margin("cross-validated: share found", report.finds.share_found, above=0.85)
    margin("cross-validated: mean error", max(report.finds.mean, report.mean), below=1.8)
