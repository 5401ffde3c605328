"""The draft, its proposals, and the order in which pictures are offered."""

from dataclasses import replace

import numpy as np
import pytest

import pdmcore
from pdmcore.annotate.learner import Label, Learner, Lesson
from pdmcore.annotate.ordering import most_instructive, spread_order
from pdmcore.annotate.records import Scheme, Shape
from support.programs import ROOT


def label(path, points, visible=True):
    shape = Shape.of_label(points, np.broadcast_to(visible, len(points)))
    return Label(path=path, shape=shape, longer_side=200)


def learn(labels, start=None, **scheme):
    lesson = Lesson(scheme=Scheme(**scheme), labels=labels)
    return {name: value for news in Learner(start).learn(lesson) for name, value in news.items()}


def labels_of(photos, count):
    return list(map(label, photos.image_paths[:count], photos.shapes))


def error(points, truth):
    return np.linalg.norm(points - truth, axis=1).mean()


@pytest.fixture(scope="module")
def after_one(photos):
    return learn(labels_of(photos, 1), contours=tuple(photos.contours))["proposer"]


def test_one_label_finds_its_object_elsewhere_with_no_box(photos, after_one):
    wider = np.pad(photos.image(0), [(30, 10), (150, 0), (0, 0)], mode="edge")
    assert error(after_one.propose(wider).points, photos.shapes[0] + (150, 30)) < 2


def test_another_proposal_goes_to_another_object(photos, after_one):
    twice = np.hstack([photos.image(0)] * 2)
    first = after_one.propose(twice).points
    second = after_one.propose(twice, beside=[first]).points
    assert abs(second - first).mean(axis=0) == pytest.approx([200, 0], abs=3)


def test_three_pins_bring_back_a_shape_that_is_upside_down(photos, after_one):
    truth = (199, 159) - photos.shapes[0]
    pins = {at: truth[at] for at in (0, 6, 10)}
    assert (
        error(after_one.refit(photos.image(0)[::-1, ::-1], photos.shapes[0], pins).points, truth)
        < 3
    )


def test_the_held_out_error_is_of_labels_that_the_draft_has_not_seen(photos):
    # Nothing in one of these labels foretells the other's zigzag.
    zigzag = np.resize([(6, 0), (-6, 0)], photos.shapes[0].shape)
    labels = [label(photos.image_paths[at], photos.shapes[at] + at * zigzag) for at in (0, 1)]
    news = learn(labels)
    proposed = news["proposer"].propose(photos.image(1)).points
    assert error(proposed, labels[1].shape.points) < 2.5
    assert news["held_out"][0] == 2
    assert news["held_out"][1] > 4
    assert news["advice"] is None


def test_the_study_says_what_more_labels_should_bring(photos):
    advice = learn(labels_of(photos, 10))["advice"]
    assert advice["more"] == 5
    assert 0 < advice["estimate"] <= advice["high"] <= advice["error"]


def test_a_given_model_proposes_until_the_draft_does_better(photos):
    start = pdmcore.load(ROOT / "tests" / "stored" / "cascade.pdm")
    assert learn(labels_of(photos, 2), start)["proposer"].model is start
    # These labels follow another convention, which only the draft knows.
    shifted = [label(photos.image_paths[0], photos.shapes[0] + (8 + at / 10, 0)) for at in range(2)]
    assert learn(shifted, start)["proposer"].model is not start


@pytest.mark.parametrize(
    "points",
    [
        [(20, 20), (60, 20), (100, 20)],
        [(50, 50), (51, 50), (50, 51)],
        [(-500, -500), (-400, -500), (-450, -300)],
        [(20, 20), (20, 20), (90, 70), (np.nan, np.nan)],
    ],
    ids=["collinear", "tiny", "outside", "coincident and absent"],
)
def test_awkward_labels_still_give_a_proposal(photos, points):
    labels = [label(path, np.array(points, float)) for path in photos.image_paths[:2]]
    order = (1, 0, *range(2, len(points)))
    news = learn(labels, contours=(pdmcore.Contour(range(3)),), mirror=order)
    assert np.isfinite(news["proposer"].propose(photos.image(3)).points).all()
    assert np.isfinite(news["held_out"][1])


def test_a_label_whose_picture_has_gone_is_named_and_passed_over(photos):
    (kept,) = labels_of(photos, 1)
    news = learn([kept, replace(kept, path=kept.path.with_name("gone.png"))])
    assert "gone.png" in news["trouble"]
    assert "proposer" in news


def test_the_order_takes_one_of_each_new_kind_before_a_freak_or_a_repeat():
    places = [0.1] * 5 + [5.0, 5.1, 5.2, 5.3] + [-4.0, -4.1, -4.2] + [13.0]
    looks = [np.array([place]) for place in places]
    order = most_instructive(looks, [1] * len(looks), known=[np.zeros(1)])
    assert sorted(order) == list(range(len(looks)))
    assert [round(places[at]) for at in order[:3]] == [5, -4, 13]
    doubts = [10 if place < 0 else 1 for place in places]
    assert round(places[most_instructive(looks, doubts, known=[np.zeros(1)])[0]]) == -4


@pytest.mark.parametrize("count", [0, 1, 2, 7, 100])
def test_the_spread_order_has_every_picture_and_halves_the_gaps(count):
    order = spread_order(count)
    assert sorted(order) == list(range(count))
    assert count < 100 or order[:4] == [0, 50, 25, 75]
