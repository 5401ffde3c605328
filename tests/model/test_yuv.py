"""Cameras' YUV frames, read in colour and in place."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import pdmcore
from pdmcore.images import Yuv, as_pixels
from support.programs import ROOT
from support.scenes import mean_distance

LAYOUTS = ["nv12", "nv21", "i420", "yuyv", "uyvy"]


def coded(bgr, layout):
    """The array that OpenCV would have from a camera."""
    if layout in ("yuyv", "uyvy"):
        return cv2.cvtColor(bgr, getattr(cv2, f"COLOR_BGR2YUV_{layout.upper()}"))
    planar = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV_I420)
    if layout != "i420":
        chroma = planar[len(bgr) :].reshape(2, -1)[:: 1 if layout == "nv12" else -1]
        planar[len(bgr) :] = chroma.T.reshape(-1, bgr.shape[1])
    return planar


@pytest.fixture(scope="module")
def hand():
    return cv2.imread(str(Path(ROOT, "tests/ready/hands.png")))[:, :120]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_its_colours_are_those_that_opencv_gives(layout):
    buffer = coded(np.random.default_rng(0).integers(256, size=(6, 38, 3), dtype=np.uint8), layout)
    expected = cv2.cvtColor(buffer, getattr(cv2, f"COLOR_YUV2BGR_{layout.upper()}"))
    assert np.abs(as_pixels(Yuv(buffer, layout)) - expected.astype(int)).max() <= 2


def test_another_matrix_and_range():
    buffer = np.array([[100, 100], [100, 100], [90, 170]], np.uint8)
    red, blue = 100 + 1.5748 * 42, 100 - 1.8556 * 38
    green = (100 - 0.2126 * red - 0.0722 * blue) / 0.7152
    pixels = as_pixels(Yuv(buffer, matrix="bt709", full_range=True))
    np.testing.assert_allclose(pixels[0, 0], (blue, green, red), atol=1)


@pytest.mark.parametrize("zoom", [1, 2.05, 4, 9])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_model_that_reads_colour_fits_as_in_bgr_and_not_as_in_grey(hand, layout, zoom):
    model, picture = pdmcore.load("ready:hand"), cv2.resize(hand, None, fx=zoom, fy=zoom)
    frame = Yuv(coded(picture, layout), layout)
    start = model.find(picture)[0].points
    in_bgr, in_yuv, in_grey = (
        model.fit(one, start=start).points for one in (as_pixels(frame), frame, frame.y)
    )
    assert mean_distance(in_yuv, in_bgr) < min(0.8 * zoom, mean_distance(in_grey, in_bgr))


@pytest.mark.parametrize("layout", ["nv12", "yuyv"])
def test_bytes_and_padded_rows_are_tracked_in_place(hand, layout):
    model, buffer = pdmcore.load("ready:hand"), coded(hand, layout)
    padded = np.pad(buffer.reshape(len(buffer), -1), [(0, 0), (0, 16)], constant_values=255)
    frames = [Yuv(one, layout, width=120) for one in (buffer, buffer.tobytes(), padded)]
    first, *others = (pdmcore.Tracker(model).update(frame)[0].points for frame in frames)
    assert all(np.array_equal(first, other) for other in others)
    assert np.shares_memory(frames[2].u, padded)


@pytest.mark.parametrize(
    ("buffer", "options", "message"),
    [
        (np.zeros((100, 64), np.uint8), {}, "height × 3 / 2"),
        (np.zeros((96, 64, 3), np.uint8), {}, "no YUV frame"),
        (np.zeros((96, 64)), {}, "uint8"),
        (bytes(96 * 64), {}, "needs a width"),
        (bytes(96 * 64), {"width": 62}, "needs a width"),
        (np.zeros((96, 64), np.uint8), {"width": 66}, "width 66"),
        (np.zeros((96, 64), np.uint8), {"layout": "yv12"}, "layout must"),
        ("frame.yuv", {}, "bytes or an array"),
    ],
)
def test_a_buffer_that_is_no_such_frame_is_refused(buffer, options, message):
    with pytest.raises(pdmcore.Error, match=message):
        Yuv(buffer, **options)
