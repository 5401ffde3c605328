"""The interface that the four fitters share."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore.evaluation import start_boxes
from pdmcore.model.file import Contents, encode
from support.scenes import box_of, covered, mean_distance, moved, noisy


def test_unseen_hands_are_fitted_to_about_a_pixel(model, coarseness, unseen_hands):
    report = pdmcore.evaluate(model, unseen_hands)
    assert report.mean < 1.5 * coarseness
    assert 0.5 < model.training["held_out_error"] / report.mean < 2


@pytest.mark.parametrize("degrees", [0, 77, 180])
def test_a_shifted_start_at_any_rotation_is_recovered(model, coarseness, rendered_hand, degrees):
    image, points = moved(rendered_hand.image, rendered_hand.points, degrees=degrees)
    fit = model.fit(image, start=np.add(points, (12, -9)))
    assert (fit.status, fit.confidence > 0.9) == ("ok", True)
    assert mean_distance(fit.points, points) < 1.8 * coarseness


@pytest.mark.parametrize("options", [{"rotate": True}, {"angle": np.radians(130)}])
def test_a_box_serves_a_turned_object_when_asked(model, coarseness, rendered_hand, options):
    image, points = moved(rendered_hand.image, rendered_hand.points, degrees=130)
    assert (
        mean_distance(model.fit(image, box_of(points), **options).points, points) < 1.8 * coarseness
    )


def test_a_start_may_lack_points(cascade, rendered_hand):
    start = np.full((56, 2), np.nan)
    start[[0, 27, 55]] = rendered_hand.points[[0, 27, 55]]
    assert (
        mean_distance(cascade.fit(rendered_hand.image, start=start).points, rendered_hand.points)
        < 1.8
    )


def test_another_detectors_box_gives_much_the_same_fit(model, coarseness, rendered_hand):
    usual = model.fit(rendered_hand.image, rendered_hand.box).points
    centre, side = np.reshape(rendered_hand.box, (2, 2)).mean(axis=0), np.ptp(usual, axis=0).mean()
    for shift, zoom in [((0.15, -0.15), 0.8), ((-0.15, 0.15), 1.25), ((0.15, 0.15), 1)]:
        middle = centre + side * np.array(shift)
        box = (*(middle - zoom * side / 2), *(middle + zoom * side / 2))
        assert mean_distance(model.fit(rendered_hand.image, box).points, usual) < coarseness


def test_steps_of_a_tenth_of_a_pixel_are_followed_in_a_ramp(model, coarseness, rendered_hand):
    shifts = np.arange(21) / 10
    frames = [moved(rendered_hand.image, rendered_hand.points, (shift, 0))[0] for shift in shifts]
    x = np.array([model.fit(frame, rendered_hand.box).points[:, 0].mean() for frame in frames])
    assert np.polyfit(shifts, x, 1)[0] == pytest.approx(1, abs=0.1 * coarseness)
    assert np.std(x - shifts) < 0.08 * coarseness  # whole-pixel stairs would give 0.29


def test_the_points_are_the_shape_models_instance_unless_a_step_has_slack(model, rendered_hand):
    fit = model.fit(rendered_hand.image, rendered_hand.box)
    gap = mean_distance(model.shape_model.instance(fit.parameters, fit.pose), fit.points)
    tensors = model._contents.group("steps")
    if any(name.endswith(".slack") and tensors[name] > 0 for name in tensors):
        assert 0.01 < gap < 1  # pixels, as these hands are close to their model
    else:
        assert gap < 1e-3


def test_the_history_runs_from_the_start_to_the_result(model, coarseness, rendered_hand):
    fit = model.fit(rendered_hand.image, start=rendered_hand.points + 14, history=True)
    errors = [mean_distance(shape, rendered_hand.points) for shape in fit.history]
    assert errors[0] > 15 > 2 * coarseness > errors[-1]
    assert len(errors) > (1 if model.kind == "network" else 3)  # A Network has one step.
    np.testing.assert_array_equal(fit.history[-1], fit.points)
    assert model.fit(rendered_hand.image, rendered_hand.box).history.size == 0


def test_a_fit_passes_through_a_pin_and_its_neighbours_follow(model, rendered_hand):
    free = model.fit(rendered_hand.image, rendered_hand.box).points
    place = free[27] + (0, -6)
    fit = model.fit(rendered_hand.image, rendered_hand.box, pinned={27: place})
    np.testing.assert_allclose(fit.points[27], place, atol=1e-4)
    assert fit.uncertainty[27] == 0
    assert ((fit.points - free)[[26, 28], 1] < -1.5).all()
    # A Network's evidence is softer, so its far points follow the pin's 6 pixels in part.
    assert mean_distance(fit.points[:12], free[:12]) < (5 if model.kind == "network" else 1.5)


def test_confidence_is_low_where_there_is_no_object(model, rendered_hand):
    blank = np.full_like(rendered_hand.image, 120)
    scenes = [
        blank,
        noisy(blank, 40, np.random.default_rng(0)),
        *map(pdmcore.synthetic.background, range(6)),
    ]
    fits = [model.fit(scene, rendered_hand.box) for scene in scenes]
    assert max(fit.confidence for fit in fits) < 0.1
    assert {fit.status for fit in fits} == {"lost"}


def test_five_covered_points_get_the_largest_uncertainty(model, unseen_hands):
    shares = []
    for index, points in enumerate(unseen_hands.shapes):
        tips = list(pdmcore.synthetic.TIPS)
        fit = model.fit(covered(unseen_hands.image(index), points[tips], 12), box_of(points))
        under = np.linalg.norm(points - points[tips, None], axis=-1).min(axis=0) < 12
        shares.append(under[np.argsort(-fit.uncertainty)[:5]].mean())
    assert np.mean(shares) > (0.6 if model.kind == "network" else 0.75)


def test_uncertainty_is_of_the_size_of_the_error(model, unseen_hands):
    shapes = unseen_hands.shapes
    fits = model.fit_many(map(unseen_hands.image, range(len(shapes))), map(box_of, shapes))
    ratio = np.mean([fit.uncertainty for fit in fits]) / mean_distance(
        [fit.points for fit in fits], shapes
    )
    assert 0.5 < ratio < 2.5


def test_a_deadline_gives_the_best_so_far_and_says_so(model, rendered_hand):
    hurried = model.fit(rendered_hand.image, rendered_hand.box, deadline=0)
    assert (hurried.status, hurried.confidence) == ("deadline", 0)
    assert mean_distance(hurried.points, rendered_hand.points) < 60
    relaxed = model.fit(rendered_hand.image, rendered_hand.box, deadline=60)
    np.testing.assert_array_equal(
        relaxed.points, model.fit(rendered_hand.image, rendered_hand.box).points
    )


def test_rgb_is_read_as_rgb_when_told(model, rendered_hand):
    rgb = rendered_hand.image[..., ::-1].copy()
    expected = model.fit(rendered_hand.image, rendered_hand.box).points
    np.testing.assert_array_equal(
        model.fit(rgb, rendered_hand.box, channels="rgb").points, expected
    )


def test_threads_and_batches_give_the_serial_results(model, unseen_hands):
    images = [unseen_hands.image(index) for index in range(len(unseen_hands))] * 4
    boxes = np.tile(start_boxes(unseen_hands.shapes, starts=1)[:, 0], (4, 1))
    serial = [fit.points for fit in map(model.fit, images, boxes)]
    with ThreadPoolExecutor(4) as threads:
        runs = [
            threads.map(model.fit, images, boxes),
            model.fit_many(images, boxes),
            model.fit_many(images, boxes, executor=threads, channels="bgr"),
        ]
        for fits in runs:
            np.testing.assert_array_equal([fit.points for fit in fits], serial)


def test_a_model_and_its_fit_pickle(model, rendered_hand):
    copy = pickle.loads(pickle.dumps(model))
    fit = pickle.loads(pickle.dumps(copy.fit(rendered_hand.image, rendered_hand.box)))
    assert type(copy) is type(model)
    np.testing.assert_array_equal(
        fit.points, model.fit(rendered_hand.image, rendered_hand.box).points
    )


@pytest.mark.parametrize(
    ("restriction", "beyond"),
    [(0, False), (1, False), (2, True)],
    ids=["sigma", "observed", "soft"],
)
def test_the_core_obeys_each_restriction(model, rendered_hand, restriction, beyond):
    contents = Contents(model.to_bytes())
    tensors = contents.group("")
    deviations = np.sqrt(tensors["shape.variances"])
    tensors["shape.limits"] = limits = deviations[:, None] * (-0.1, 0.3)
    tensors["shape.restriction"] = np.array([restriction], np.int32)
    tight = pdmcore.load(encode(tensors, contents.kind, contents.about))
    found = tight.fit(rendered_hand.image, rendered_hand.box).parameters
    excess = abs(found - found.clip(*limits.T)) / deviations
    assert (excess.max() > 0.05) if beyond else (excess.max() < 1e-5)
    assert excess.max() < 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either box= or start="),
        ({"box": (1, 2, 3)}, "left, top, right, bottom"),
        ({"box": (50, 50, 10, 90)}, "inverted"),
        ({"box": (0, 0, np.nan, 9)}, "NaN"),
        ({"start": np.zeros((5, 2))}, r"\(56, 2\)"),
        ({"start": np.zeros((56, 2))}, "distinct points"),
        ({"box": (0, 0, 99, 99), "pinned": {56: (1, 1)}}, "0 to 55"),
        ({"box": (0, 0, 99, 99), "pinned": {1: (np.inf, 1)}}, "infinite"),
        ({"box": (0, 0, 99, 99), "channels": "hsv"}, "bgr"),
        ({"box": (0, 0, 99, 99), "deadline": -1}, "deadline"),
        ({"box": (0, 0, 99, 99), "deadline": "soon"}, "deadline"),
    ],
)
def test_a_bad_argument_is_named(cascade, rendered_hand, arguments, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        cascade.fit(rendered_hand.image, **arguments)
    assert isinstance(raised.value, pdmcore.Error)


BOX = (0, 0, 99, 99)
WRONG_TYPES = {
    "image": lambda model, image: model.fit(7, BOX),
    "box": lambda model, image: model.fit(image, "1299"),
    "a box must": lambda model, image: model.fit(image, (0, 0, 10**400, 9)),
    "start": lambda model, image: model.fit(image, start={"x": 1}),
    "pinned": lambda model, image: model.fit(image, BOX, pinned=np.ones((2, 2))),
    "angle": lambda model, image: model.fit(image, BOX, angle="90"),
    "rotate": lambda model, image: model.fit(image, BOX, rotate="no"),
    "history": lambda model, image: model.fit(image, BOX, history=[]),
    "channels": lambda model, image: model.fit(image, BOX, channels=np.arange(3)),
    "rotate must": lambda model, image: model.find(image, rotate="no"),
    "min_size": lambda model, image: model.find(image, min_size="9"),
    "max_objects": lambda model, image: model.find(image, max_objects=1.5),
    "detector must": lambda model, image: model.find(image, detector=[BOX]),
    "detector's result": lambda model, image: model.find(image, detector=lambda pixels: None),
    "images": lambda model, image: model.fit_many("a.png", [BOX] * 5),
    "boxes": lambda model, image: model.fit_many([image], 4),
    "starts": lambda model, image: model.fit_many([image], starts=4),
    "jobs": lambda model, image: model.fit_many([image], [BOX], jobs="2"),
    "executor": lambda model, image: model.fit_many([image], [BOX], executor=2),
    "no option 'rotated'": lambda model, image: model.fit_many([image], [BOX], rotated=True),
}


@pytest.mark.parametrize("named", WRONG_TYPES)
def test_an_argument_of_the_wrong_type_is_named(cascade, rendered_hand, named):
    with pytest.raises(pdmcore.Error, match=named):
        WRONG_TYPES[named](cascade, rendered_hand.image)


def test_loading_fitting_and_tracking_import_no_heavy_library(aam, tmp_path):
    aam.save(tmp_path / "model.pdm")
    program = """
import sys, numpy, pdmcore
model, image = pdmcore.load(sys.argv[1]), numpy.zeros((99, 99), "uint16")
model.fit(image, box=(9, 9, 80, 80)).pose, model.find(image), pdmcore.Tracker(model).update(image)
print(sorted({"cv2", "scipy", "numba", "matplotlib", "PIL"} & sys.modules.keys()))
"""
    assert (
        subprocess.check_output([sys.executable, "-c", program, tmp_path / "model.pdm"]).strip()
        == b"[]"
    )


@pytest.mark.parametrize("zoom", [0.5, 1, 3, 7])
def test_a_fit_reads_nothing_that_an_earlier_image_left(model, rendered_hand, zoom):
    """Pixels and cells are made only where they are read, in memory that is never cleared."""
    rng = np.random.default_rng(0)
    enlarged = cv2.resize(rendered_hand.image, None, fx=zoom, fy=zoom)
    for degrees in range(0, 360, 37):
        shift = rng.uniform(-90, 90, 2) * zoom
        image, points = moved(enlarged, rendered_hand.points * zoom, shift, degrees=degrees)
        start = points + rng.normal(0, 6 * zoom, 2)
        fits = []
        for earlier in (np.zeros_like(image), rng.integers(0, 256, image.shape, np.uint8)):
            model.fit(earlier, start=start)
            fits.append(model.fit(image, start=start))
        np.testing.assert_array_equal(fits[0].points, fits[1].points)
        np.testing.assert_array_equal(fits[0].uncertainty, fits[1].uncertainty)
