"""What a network learns from, and through which window."""

from dataclasses import replace
from unittest import mock

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore._base.progress import Monitor
from pdmcore.training.examples import crops
from pdmcore.training.examples.augmentation import Picture
from pdmcore.training.examples.backgrounds import central_piece
from pdmcore.training.examples.content import cut_by_edge
from pdmcore.training.examples.decoys import find_decoys
from pdmcore.training.examples.masks import cut_out
from pdmcore.training.examples.sources import (
    Source,
    close_ups,
    needs_whole_image,
    read_sources,
    sampling_weights,
)
from pdmcore.training.examples.splicing import splices
from pdmcore.training.examples.windows import Jitter, WindowSampler
from pdmcore.training.methods.curriculum import window_curriculum
from pdmcore.training.methods.network import NetworkMethod
from pdmcore.training.options import NetworkOptions
from pdmcore.training.workers import ONE_THREAD

CORNERS = np.array([(60, 40), (150, 50), (120, 130), (50, 100)], float)
SIDE = 64


def dots(points):
    """A black picture with a white disc at the first of the points."""
    image = np.zeros((180, 200, 3), np.uint8)
    return cv2.circle(image, np.rint(points[0]).astype(int).tolist(), 7, (255,) * 3, -1)


def dataset(shapes):
    return pdmcore.Dataset([dots(points) for points in shapes], shapes)


def sampler_of(data, *, reflect=False):
    shape = pdmcore.ShapeModel.train(data)
    return WindowSampler(
        sources=read_sources(data, shape, side=SIDE, whole_image=False, workers=ONE_THREAD),
        backgrounds=[np.zeros((80, 80, 3), np.uint8)],
        jitter=Jitter(shift=0.05, zoom=0.12, degrees=15, stretch=0.06, warp=0.05, nudge=0.03),
        augmentations=(),
        mirror=None,
        mirror_turn=1,
        reflect=reflect,
        grows=True,
        side=SIDE,
        planes=1,
    )


def with_objects(batch):
    """The crops that show the object, and its complex points in them."""
    return batch.crops[batch.empty == 0], batch.points[batch.empty == 0] @ [1, 1j]


@pytest.fixture
def shapes():
    return np.rint(CORNERS + np.random.default_rng(0).normal(0, 3, (8, 4, 2)))


@pytest.mark.parametrize("reflect", [False, True])
def test_a_label_stays_on_its_object_through_every_warp(shapes, reflect):
    sampler = sampler_of(dataset(shapes), reflect=reflect)
    images, points = with_objects(sampler.draw(60, np.random.default_rng(1)))
    gaps = []
    for image, place in zip(images[..., 0], points[:, 0], strict=True):
        if max(abs(place.real), abs(place.imag)) < 0.4:
            y, x = np.nonzero(image > (int(image.max()) + np.median(image)) / 2)
            gaps.append(
                abs(complex(x.mean(), y.mean()) - (place * SIDE + (SIDE - 1) * (0.5 + 0.5j)))
            )
    assert len(gaps) > 20
    assert np.median(gaps) < 0.3


def test_a_window_of_the_wrong_handedness_is_the_one_that_a_fit_would_take(shapes):
    data = dataset(shapes)
    mean = pdmcore.ShapeModel.train(data).mean @ [1, 1j]
    _, points = with_objects(sampler_of(data, reflect=True).draw(200, np.random.default_rng(2)))
    # In every window the mean shape, as it is, fits the points best at about no rotation.
    angles = np.degrees(abs(np.angle(points @ mean.conj())))
    assert np.quantile(angles, 0.9) < 45


def test_the_twin_of_a_symmetric_object_lies_as_a_fit_would_see_it():
    pytest.importorskip("jax")
    kite = np.array([(150, 90), (110, 60), (110, 120), (40, 90)], float)
    data = pdmcore.Dataset(
        [dots(kite)] * 8,
        kite + np.random.default_rng(0).normal(0, 2, (8, 4, 2)),
        mirror=[0, 2, 1, 3],
    )
    session = NetworkMethod(NetworkOptions()).session(data, Monitor({}))
    draw = window_curriculum(session, n_examples=0, side=SIDE).everything
    _, points = with_objects(draw(200, np.random.default_rng(2)))
    angles = np.degrees(abs(np.angle(points @ session.basis.mean.conj())))
    assert np.quantile(angles, 0.9) < 45


def test_a_missing_point_is_masked_and_taught_as_out_of_view(shapes):
    shapes[1:, 2] = np.nan
    sampler = sampler_of(dataset(shapes))
    batch = replace(sampler, sources=sampler.sources[1:]).draw(32, np.random.default_rng(0))
    assert not batch.placed[:, 2].any()
    assert not batch.visible[:, 2].any()
    assert batch.placed[:, 0].mean() > 0.7
    assert np.isfinite(batch.points).all()


def test_an_example_with_no_object_is_augmented_as_the_others_are(shapes):
    def whiten(picture, _):
        picture.image[:, : SIDE // 2] = 255

    sampler = replace(sampler_of(dataset(shapes)), augmentations=[whiten])
    batch = sampler.draw(100, np.random.default_rng(0))
    empties = batch.crops[batch.empty == 1, ..., 0]
    assert len(empties) > 2
    assert (empties[:, :, 0] > empties[:, :, -1]).all()
    assert not batch.visible[batch.empty == 1].any()


def test_most_examples_with_no_object_show_what_fooled_an_earlier_model(shapes):
    data = dataset(shapes)
    shape, sampler = pdmcore.ShapeModel.train(data), sampler_of(data)
    upside_down = 170 - shapes[0]
    earlier = mock.Mock(**{"find.side_effect": [[mock.Mock(points=upside_down)], []]})
    backgrounds = [dots(upside_down), dots(shapes[0])]
    decoys = find_decoys(earlier, backgrounds, sampler.sources[0], shape, ONE_THREAD)
    assert len(decoys) == 1

    batch = replace(sampler, decoys=decoys).draw(600, np.random.default_rng(0))
    assert not batch.placed[batch.empty == 1].any()
    assert not batch.visible[batch.empty == 1].any()
    # The window has turned with the guess, so the disc lies where the object's does.
    of_objects, of_empties = (
        batch.crops[batch.empty == one, ..., 0].mean(axis=0) for one in (0, 1)
    )
    assert np.corrcoef(of_objects.ravel(), of_empties.ravel())[0, 1] > 0.7


@pytest.mark.parametrize("has_same_points", [True, False])
def test_only_a_start_with_the_same_points_searches_the_backgrounds(has_same_points):
    pytest.importorskip("jax")
    start = pdmcore.load("ready:hand")
    hands = pdmcore.synthetic.hands(8)
    names = start.point_names if has_same_points else None
    data = pdmcore.Dataset(map(hands.image, range(8)), hands.shapes[:, :42:2], point_names=names)
    # The start is sure to have a guess in these.
    backgrounds = [hands.image(0), hands.image(1)]
    with mock.patch("pdmcore.training.methods.network.Learner.train") as learn:
        learn.side_effect = InterruptedError
        with pytest.raises(InterruptedError):
            pdmcore.Network.train(data, start=start, backgrounds=backgrounds, whole_image=False)
    curriculum, *_ = learn.call_args.args
    assert len(curriculum.everything.__self__.decoys) == (2 if has_same_points else 0)


def test_many_backgrounds_get_more_of_the_examples(shapes):
    few = sampler_of(dataset(shapes))
    many = replace(few, backgrounds=few.backgrounds * 20_000)
    shares = [one.draw(600, np.random.default_rng(0)).empty.mean() for one in (few, many)]
    assert 0 < 1.5 * shares[0] < shares[1] < 0.25


def test_pieces_of_a_background_favour_its_middle_but_reach_its_sides():
    y, x = np.indices((100, 250))
    own_places, rng = np.dstack([x, y, x]).astype(np.uint8), np.random.default_rng(0)
    columns = [central_piece([own_places], SIDE, rng)[SIDE // 2, SIDE // 2, 0] for _ in range(300)]
    offsets = abs(np.array(columns, float) - 125)
    assert np.median(offsets) < 20
    assert offsets.max() > 80


def test_backgrounds_are_thinned_evenly_to_fit_their_memory(monkeypatch):
    monkeypatch.setattr(crops, "_MOST_BACKGROUND_BYTES", 10 * 40 * 40)
    for side, expected in ((20, range(40)), (40, range(0, 40, 4))):
        given = [np.full((side, side), number, np.uint8) for number in range(40)]
        kept = crops.read_backgrounds(given, colour=False, workers=ONE_THREAD)
        assert [one[0, 0] for one in kept] == list(expected)


def test_beyond_an_edge_the_last_pixels_repeat_and_points_are_hidden():
    y, x = np.indices((SIDE, SIDE))
    own_places = np.dstack([x, y, x]).astype(np.uint8)
    points = 32 + 32j + 20 * np.exp(2j * np.pi * np.arange(12) / 12)
    n_hidden = 0
    for seed in range(20):
        picture = Picture(own_places.copy(), points, size=40)
        cut_by_edge(picture, np.random.default_rng(seed))
        shown = picture.image[np.rint(points.imag).astype(int), np.rint(points.real).astype(int)]
        moves = abs(shown[:, :2] @ [1, 1j] - points)
        assert (picture.cover[moves > 1.5] > 0).all()
        assert (picture.cover > 0).sum() < len(points) / 2
        n_hidden += np.count_nonzero(moves > 1.5)
    assert n_hidden > 20


def brightness_at(source, point):
    return source.image[round(point.imag), round(point.real), 0]


def test_a_splice_is_a_new_pose_whose_labels_lie_on_its_parts():
    body = np.array([(80, 120), (120, 120), (80, 150), (120, 150)])
    up, down = np.array([(50, 50), (150, 50)]), np.array([(50, 100), (150, 100)])
    shapes = np.array([np.vstack([arms, body]) for arms in [up, down] * 3], float)
    images = np.zeros((len(shapes), 200, 200, 3), np.uint8)
    for image, points in zip(images, shapes.astype(int).tolist(), strict=True):
        for point in points:
            cv2.circle(image, point, 5, (255,) * 3, -1)
    data = pdmcore.Dataset(list(images), shapes)
    shape = pdmcore.ShapeModel.train(data)
    sources = read_sources(data, shape, side=SIDE, whole_image=False, workers=ONE_THREAD)
    made = splices(sources, shape, tries=40, rng=np.random.default_rng(0))
    assert len(made) >= 5
    for one in made:
        assert sum(one.parents) % 2 == 1  # one with its arms up, and one with them down
        left, right, *_ = one.source.points
        assert abs((left - right).imag) > 0.15 * abs(one.source.linear)
        assert min(brightness_at(one.source, point) for point in one.source.points) > 100


def test_a_cutout_follows_the_outline_and_not_the_hull():
    corner = np.array([(40, 40), (40, 90), (40, 140), (90, 140), (140, 140)])
    image = np.random.default_rng(0).integers(0, 90, (180, 180, 3), np.uint8)
    cv2.polylines(image, [corner], False, (90, 160, 230), 20)
    unused = dict.fromkeys(["visible", "depths", "attributes"])
    source = Source(image=image, points=corner @ [1, 1j], centre=90 + 90j, linear=140, **unused)
    (cutout,) = cut_out([source], ONE_THREAD)
    is_object = image[..., 2] == 230
    assert np.mean((cutout.image[..., 3] > 127) == is_object) > 0.98


def test_a_close_up_is_centred_on_its_point(shapes):
    data = dataset(shapes)
    shape = pdmcore.ShapeModel.train(data)
    sources = read_sources(data, shape, side=SIDE, whole_image=True, workers=ONE_THREAD)
    first = close_ups(sources)[0].source
    assert brightness_at(first, first.centre) == 255
    assert abs(first.linear) < abs(sources[0].linear) / 2


def test_a_rare_pose_is_shown_more_often_than_each_of_many_alike(shapes):
    shapes[0, 0] += (40, 60)
    shares = sampling_weights(sampler_of(dataset(shapes)).sources)
    assert shares[0] > 1.5 * shares[1:].max()


def test_only_parts_that_move_apart_need_the_whole_image(shapes):
    rng = np.random.default_rng(0)
    wandering = dataset(shapes + rng.uniform(-30, 30, (8, 1, 2)))
    apart = shapes.copy()
    apart[:, :2] = rng.uniform(10, 170, (8, 2, 2))
    apart = dataset(apart)
    assert not needs_whole_image(wandering)
    assert needs_whole_image(apart)
