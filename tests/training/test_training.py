"""Training on sets and with options unlike the fixtures'."""

import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.training.examples.variants import Examples
from pdmcore.training.workers import ONE_THREAD
from support.scenes import mean_distance


def test_left_and_right_hands_at_two_rotations_share_one_model(trained, margin):
    def scenes(seeds):
        return [
            synthetic.hand(s, size=(240, 240), left=s % 2 == 1, rotation=(5, 95)[s % 4 // 2])
            for s in seeds
        ]

    seen = scenes(range(24))
    data = pdmcore.Dataset([s.image for s in seen], [s.points for s in seen])
    model = trained("both hands", pdmcore.Cascade.train, data, quality="fast")
    right_is_mirrored = model.fit(seen[0].image, seen[0].box).pose.mirrored
    errors, sides_told = [], []
    for seed, scene in enumerate(scenes(range(100, 124))):
        for fit in (
            model.fit(scene.image, scene.box),
            model.find(scene.image, min_confidence=0)[0],
        ):
            sides_told.append(fit.pose.mirrored == (seed % 2 != right_is_mirrored))
            errors.append(mean_distance(fit.points, scene.points))
    margin("both hands: share of sides told", np.mean(sides_told), above=0.9)
    # A finger is 15 pixels wide, and each orientation is a quarter of the hands.
    margin("both hands: error of four in five", np.quantile(errors, 0.8), below=1.5)


def test_an_asm_takes_its_modes_limits_and_levels_as_asked(trained, hands, unseen_hands, margin):
    options = {"max_error": 3, "restriction": "observed"}
    model = trained(
        "profiles",
        pdmcore.ASM.train,
        hands,
        descriptor="profile",
        colour=False,
        profile_length=7,
        iterations=[6, 6, 3, 1],
        detector=False,
        **options,
    )
    np.testing.assert_array_equal(
        model.shape_model.limits, pdmcore.ShapeModel.train(hands, **options).limits
    )
    margin("profiles: median error", pdmcore.evaluate(model, unseen_hands).median, below=3.3)
    assert (
        len(model.fit(unseen_hands.image(0), start=unseen_hands.shapes[0], history=True).history)
        <= 17
    )


def test_the_papers_aam_search_and_gauss_newton_each_close_in(trained, hands, unseen_hands, margin):
    model = trained(
        "appearance",
        pdmcore.AAM.train,
        hands,
        search="appearance",
        texture="colour",
        texture_pixels=2000,
        refine=3,
        detector=False,
    )
    histories = [
        model.fit(unseen_hands.image(i), start=shape + 5, history=True).history
        for i, shape in enumerate(unseen_hands.shapes)
    ]
    start, searched, refined = np.median(
        [
            [mean_distance(h[at], shape) for at in (0, -4, -1)]
            for h, shape in zip(histories, unseen_hands.shapes, strict=True)
        ],
        axis=0,
    )
    margin("share of the error that the paper's search leaves", searched / start, below=0.56)
    margin("share of that which Gauss-Newton leaves", refined / searched, below=0.7)


def test_a_warped_mirrored_example_shows_each_landmark_where_its_label_is():
    rng = np.random.default_rng(0)
    shapes = np.array([(60, 50), (190, 55), (130, 120), (85, 190), (170, 185)]) + rng.normal(
        0, 5, (6, 5, 2)
    )
    y, x = np.mgrid[:240, :260]
    images = [
        (250 * sum(np.exp(-((x - a) ** 2 + (y - b) ** 2) / 18) for a, b in shape)).astype(np.uint8)
        for shape in shapes
    ]
    data = pdmcore.Dataset(images, shapes, mirror=[1, 0, 2, 4, 3])
    examples = Examples(data, count=36, colour=False, reflect=None, rng=rng, workers=ONE_THREAD)
    for index in range(len(examples)):
        view = examples.draw(index, scale=rng.uniform(60, 200))
        y, x = np.indices(view.image.shape)
        for point in view.points:
            weights = view.image * (abs(x + 1j * y - point) < 0.1 * abs(view.linear))
            assert abs(np.average(x + 1j * y, weights=weights) - point) < 0.3


@pytest.mark.parametrize(
    ("fitter", "change", "options", "cause"),
    [
        ("Cascade", lambda shapes: shapes[:4], {}, "5 labelled images or more, not 4"),
        ("Cascade", lambda shapes: shapes / 480, {}, "must be in pixels"),
        ("Cascade", lambda shapes: shapes + 5000, {}, "outside its image"),
        ("Cascade", np.copy, {"n_modes": 30}, "have 5"),
        ("Cascade", np.copy, {"stages": 3}, "no option 'stages'"),
        ("Cascade", np.copy, {"quality": "best"}, "fast, balanced, accurate"),
        ("ASM", np.copy, {"descriptor": "profile"}, "need contours"),
        ("ASM", np.copy, {"levels": 2, "iterations": [1, 2, 3]}, "3 iteration counts for 2 levels"),
        ("AAM", lambda shapes: shapes * (1, 0) + (0, 99), {}, "on a line"),
        ("AAM", np.copy, {"texture_variance": 95}, "at most 1"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_cannot_be_trained_is_explained(hands, fitter, change, options, cause):
    shapes = change(hands.shapes[:6])
    with pytest.raises(pdmcore.Error, match=cause):
        getattr(pdmcore, fitter).train(
            pdmcore.Dataset(map(hands.image, range(len(shapes))), shapes), **options
        )
