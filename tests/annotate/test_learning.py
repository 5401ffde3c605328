"""The draft, its proposals, and the order in which pictures are offered."""

from dataclasses import replace

import numpy as np
import pytest

import pdmcore
from pdmcore.annotate.learner import DraftRequest, Label, Learner
from pdmcore.annotate.ordering import most_instructive, spread_order
from pdmcore.annotate.records import Scheme, Shape
from pdmcore.images import write_image
from support.programs import ROOT


def label(path, points, visible=True):
    shape = Shape.of_label(points, np.broadcast_to(visible, len(points)))
    return Label(path=path, shape=shape, longer_side=200)


def learn(labels, start=None, final=None, **scheme):
    """The latest value of each field that the updates have set."""
    request = DraftRequest(
        scheme=Scheme(**scheme), labels=labels, n_labels=len(labels), start=start, final=final
    )
    updates = Learner().learn(request)
    fields = (field for update in updates for field in vars(update).items())
    return {name: value for name, value in fields if value is not None}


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
    assert error(after_one.refit(photos.image(0)[::-1, ::-1], photos.shapes[0], pins)[0], truth) < 3


def test_the_held_out_error_is_of_labels_that_the_draft_has_not_seen(photos):
    # Nothing in one of these labels foretells the other's zigzag.
    zigzag = np.resize([(6, 0), (-6, 0)], photos.shapes[0].shape)
    labels = [label(photos.image_paths[at], photos.shapes[at] + at * zigzag) for at in (0, 1)]
    learned = learn(labels)
    proposed = learned["proposer"].propose(photos.image(1)).points
    assert error(proposed, labels[1].shape.points) < 2.5
    assert learned["held_out"][0] == 2
    assert learned["held_out"][1] > 4


def test_doubts_are_as_large_as_the_errors_on_new_pictures(photos):
    # The labels stray from what the pictures show, which the model's own doubts cannot know.
    shapes = photos.shapes + np.random.default_rng(0).normal(0, 3, photos.shapes.shape)
    proposer = learn(list(map(label, photos.image_paths[:6], shapes)))["proposer"]
    fits = [proposer.propose(photos.image(at)) for at in range(6, 10)]
    errors = [error(fit.points, truth) for fit, truth in zip(fits, shapes[6:], strict=True)]
    assert np.mean(list(map(proposer.doubt, fits))) == pytest.approx(np.median(errors), rel=0.5)


def test_as_many_objects_are_proposed_as_the_labels_have(photos, after_one):
    twice = np.hstack([photos.image(0)] * 2)
    places = sorted(fit.points[0, 0] for fit in after_one.propose_all(twice, [2, 2]))
    assert places == pytest.approx(photos.shapes[0, 0, 0] + np.array([0, 200]), abs=3)
    assert len(after_one.propose_all(twice, [1, 1])) == 1
    assert len(after_one.propose_all(twice, [1, 1, 2])) == 2
    assert len(after_one.propose_all(photos.image(0), [1, 1, 2])) == 1


def test_a_drag_leaves_the_points_that_were_sure(photos, after_one):
    fit = after_one.propose(photos.image(0))
    start = fit.points.astype(float)
    start[3] += (-25, -10)

    def moves(doubt):
        points, _ = after_one.refit(photos.image(0), start, {3: start[3]}, doubt)
        return np.linalg.norm(points - start, axis=1)

    assert moves(None).max() > 3
    assert moves(after_one.doubt(fit)).max() < moves(None).max() / 2


def test_the_final_model_proposes_once_it_is_the_better(photos):
    final = pdmcore.load(ROOT / "tests" / "stored" / "cascade_3.pdm")
    stated = final.training["held_out_error"]
    zigzag = np.resize([(4 * stated, 0), (-4 * stated, 0)], photos.shapes[0].shape)
    hard = [label(photos.image_paths[at], photos.shapes[at] + at * zigzag) for at in (0, 1)]
    learned = learn(hard, final=final)
    assert (learned["proposer"].name, learned["held_out"][1]) == ("final model", stated)
    easy = [label(photos.image_paths[0], photos.shapes[0] + at / 100) for at in range(4)]
    assert learn(easy, final=final)["proposer"].name == "draft"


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
        [(20, 20), (90, 70), (np.nan, np.nan)],
    ],
    ids=["collinear", "tiny", "outside", "coincident and absent", "two placed"],
)
def test_awkward_labels_still_give_a_proposal(photos, points):
    labels = [label(path, np.array(points, float)) for path in photos.image_paths[:2]]
    order = (1, 0, *range(2, len(points)))
    learned = learn(labels, contours=(pdmcore.Contour(range(3)),), mirror=order)
    assert np.isfinite(learned["proposer"].propose(photos.image(3)).points).all()
    assert np.isfinite(learned["held_out"][1])


@pytest.mark.parametrize("hidden", [[3, 4], slice(None)], ids=["two", "all"])
def test_one_label_with_covered_points_gives_a_proposal(photos, hidden):
    visible = np.ones(len(photos.shapes[0]), bool)
    visible[hidden] = False
    learned = learn([label(photos.image_paths[0], photos.shapes[0], visible)])
    assert error(learned["proposer"].propose(photos.image(0)).points, photos.shapes[0]) < 2
    assert "held_out" not in learned


def test_errors_are_in_the_pictures_own_pixels(photos, tmp_path):
    def held_out_error(zoom):
        labels = []
        for at in range(3):
            path = tmp_path / f"{zoom}_{at}.png"
            write_image(path, photos.image(at).repeat(zoom, axis=0).repeat(zoom, axis=1))
            labels.append(label(path, (photos.shapes[at] + 0.5) * zoom - 0.5))
        return learn(labels)["held_out"][1]

    # Both are reduced to the same working size.
    assert held_out_error(12) == pytest.approx(3 * held_out_error(4), rel=0.3)


def test_a_label_whose_picture_has_gone_is_named_and_passed_over(photos):
    (kept,) = labels_of(photos, 1)
    learned = learn([kept, replace(kept, path=kept.path.with_name("gone.png"))])
    assert "gone.png" in learned["trouble"]
    assert "proposer" in learned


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
