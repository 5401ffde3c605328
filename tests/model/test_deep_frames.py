"""16-bit and float pictures, which the core reads in place."""

import tracemalloc

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore.images import as_pixels
from pdmcore.images.levels import find_levels
from support.fixtures import ROOT
from support.scenes import box_of, mean_distance

TYPES = {
    "uint16": lambda a: a.astype(np.uint16) * 257,
    "12 bits": lambda a: (a * (4095 / 255)).round().astype(np.uint16),
    "int16": lambda a: (a * (16383 / 255)).round().astype(np.int16),
    "float32": lambda a: a.astype(np.float32) / 255,
    "float64": lambda a: a / 255,
}
LAYOUTS = {
    "BGR": lambda a: a,
    "grey": lambda a: a[..., 1].copy(),
    "one channel of three": lambda a: a[..., 1],
    "BGRA": lambda a: np.dstack([a, a[..., 0]]),
    "planar": lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "columns reversed": lambda a: a[:, ::-1].copy()[:, ::-1],
}


@pytest.fixture(scope="module", params=["cascade_2", "asm"])
def stored(request):
    """A model that reads grey, and one that reads colour."""
    return pdmcore.load(ROOT / "tests" / "stored" / f"{request.param}.pdm")


@pytest.fixture(scope="module")
def scene():
    return synthetic.hand(7, size=(144, 120))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("depth", TYPES)
def test_a_deep_picture_gives_exactly_the_fit_of_its_bytes(stored, scene, depth, layout):
    for zoom in (0.4, 1, 3):
        image = cv2.resize(scene.image, None, fx=zoom, fy=zoom)
        box = box_of(scene.points * zoom)
        deep = LAYOUTS[layout](TYPES[depth](image))
        expected = stored.fit(LAYOUTS[layout](image), box).points
        np.testing.assert_array_equal(stored.fit(deep, box).points, expected)


def test_a_large_deep_picture_is_read_in_place(stored, scene):
    image = cv2.resize(scene.image, None, fx=12, fy=12)
    deep, box = TYPES["uint16"](image), box_of(scene.points * 12)
    tracemalloc.start()
    points = stored.fit(deep, box).points
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < image.size / 100
    np.testing.assert_array_equal(points, stored.fit(image, box).points)


def test_deep_frames_are_found_and_tracked_as_their_bytes_are(stored, scene):
    deep = TYPES["float32"](scene.image)
    np.testing.assert_array_equal(stored.find(deep)[0].points, stored.find(scene.image)[0].points)
    trackers = pdmcore.Tracker(stored), pdmcore.Tracker(stored)
    for shift in range(4):
        one, other = (
            tracker.update(np.roll(frame, shift, axis=1), whole_search=True)
            for tracker, frame in zip(trackers, (deep, scene.image), strict=True)
        )
        np.testing.assert_array_equal(one[0].points, other[0].points)


def test_a_callers_detector_is_given_bytes(stored, scene):
    seen = []
    stored.find(TYPES["uint16"](scene.image), detector=lambda image: seen.append(image) or [])
    np.testing.assert_array_equal(seen[0], scene.image)


def spoilt(image):
    """Pictures whose extremes are not those of what they show."""
    narrow = image.astype(np.float32) + 1000
    padded, glaring, holed = narrow.copy(), narrow.copy(), narrow.copy()
    padded[:, :30] = -9999
    glaring[20:44, 40:64] = 60000
    holed[:, -20:] = np.nan
    return padded, glaring, holed


def test_padding_glare_and_nan_do_not_blind_a_fit(stored, scene):
    for image in spoilt(scene.image):
        expected = stored.fit(as_pixels(image), scene.box).points
        assert mean_distance(stored.fit(image, scene.box).points, expected) < 0.3


def test_a_few_pixels_round_a_box_give_the_whole_pictures_levels(scene):
    noise = np.random.default_rng(0).normal(500, 9, (120, 144))
    blanks = [noise, np.zeros((1, 1)), np.full((9, 9), np.nan)]
    for image in [*(convert(scene.image) for convert in TYPES.values()), *blanks]:
        assert find_levels(image, near=scene.box) == find_levels(image)
