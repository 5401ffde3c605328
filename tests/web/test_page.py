"""The exported page, in a browser whose camera shows the stored hand moving from side to side."""

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import pdmcore
from pdmcore.cli import main
from support.browser import launch
from support.scenes import mean_distance, moved

SIZE = (640, 480)
ZOOM = 3
SHIFT = np.array([250, 180])
SWAY = 50
TRACK_COLOUR = [0x4E, 0xE0, 0x8A]

expect.set_options(timeout=30_000)

WATCH = "async (count) => (await import('./watching.js')).watch(count)"
DROP = "async (file) => (await import('./watching.js')).drop(...file)"
PINCH = "async (gaps) => (await import('/watching.js')).pinch(gaps)"


@pytest.fixture(scope="module")
def with_camera(playwright, hand, truth, tmp_path_factory):
    clip = tmp_path_factory.mktemp("camera") / "clip.y4m"
    with clip.open("wb") as file:
        file.write(b"YUV4MPEG2 W%d H%d F15:1 Ip A1:1 C420jpeg\n" % SIZE)
        for turn in np.linspace(0, 2 * np.pi, 30, endpoint=False):
            shift = SHIFT + np.array([SWAY * np.sin(turn), 0])
            frame, _ = moved(hand, truth, shift, zoom=ZOOM, size=SIZE)
            file.write(b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_BGR2YUV_I420).tobytes())
    flags = (
        "--use-fake-ui-for-media-stream",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-video-capture={clip}",
    )
    with launch(playwright, *flags) as browser:
        yield browser


@pytest.fixture
def demo(with_camera, address):
    """A page that must raise no error and ask no other server for anything."""
    with with_camera.new_context(base_url=address) as context:
        page = context.new_page()
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert errors == []
    assert all(url.startswith((address, "data:")) for url in requests)


def test_the_page_follows_the_hand_draws_it_and_shows_its_time(demo, hand, truth):
    demo.goto("/")
    expect(demo.locator("#held")).to_have_text("1")
    rows, colours = demo.evaluate(WATCH, 40)
    _, centred = moved(hand, truth, SHIFT, zoom=ZOOM)
    shapes = np.reshape(rows, (len(rows), -1, 2))
    sways = (shapes - centred)[..., 0].mean(axis=1)
    errors = [
        mean_distance(shape, centred + np.array([sway, 0]))
        for shape, sway in zip(shapes, sways, strict=True)
    ]
    assert np.median(errors) < 2.5 * ZOOM
    assert sways.min() < -SWAY / 2 < SWAY / 2 < sways.max()
    assert colours.count(TRACK_COLOUR) > len(colours) / 2
    assert float(demo.locator("#tracking-time").inner_text()) > 0
    assert float(demo.locator("#rate").inner_text()) > 0
    expect(demo.locator("#notice")).to_be_hidden()


def test_a_dropped_model_takes_over_and_a_bad_file_does_not(demo):
    demo.goto("/")
    expect(demo.locator("#model-facts")).to_have_text("Cascade, 13 points")
    demo.evaluate(DROP, ["network_2.pdm", "<b>mine.pdm"])
    expect(demo.locator("#model-name")).to_have_text("<b>mine.pdm")
    demo.evaluate(DROP, ["hand.png", "<i>photo.png"])
    expect(demo.locator("#model-error")).to_contain_text("<i>photo.png: ")
    expect(demo.locator("#model-facts")).to_have_text("Network, 13 points")
    demo.get_by_label("Most objects").select_option("2")
    rows, _ = demo.evaluate(WATCH, 3)
    assert np.shape(rows) == (3, 26)


def test_the_page_begins_with_the_ready_face_and_offers_each_ready_model(demo, site):
    assert main(["export", "-o", str(site / "demo")]) == 0
    demo.goto("/demo/")
    expect(demo.locator("#model-name")).to_have_text("ready:face")
    expect(demo.locator("#model-facts")).to_contain_text("68 points")
    expect(demo.locator("#choices button")).to_have_text(pdmcore.ready.names())
    expect(demo.locator("#tracking-time")).not_to_have_text("–")


def test_a_button_changes_the_model(demo):
    listing = [
        {"name": "stiff", "file": "cascade_2.pdm"},
        {"name": "supple", "file": "network_2.pdm"},
    ]
    demo.route("**/models.json", lambda route: route.fulfill(json=listing))
    demo.goto("/")
    pressed = demo.locator('#choices button[aria-pressed="true"]')
    expect(pressed).to_have_text("stiff")
    demo.get_by_role("button", name="supple").click()
    expect(demo.locator("#model-facts")).to_have_text("Network, 13 points")
    expect(pressed).to_have_text("supple")
    demo.evaluate(DROP, ["asm.pdm", "mine.pdm"])
    expect(demo.locator("#model-name")).to_have_text("mine.pdm")
    expect(pressed).to_have_count(0)


def test_with_no_model_the_page_asks_for_one_and_takes_one_that_cannot_search(demo, site):
    demo.route("**/models.json", lambda route: route.fulfill(status=404))
    demo.route("**/model.pdm", lambda route: route.fulfill(status=404))
    demo.goto("/")
    expect(demo.locator("#message")).to_contain_text("Drop a model file")
    with demo.expect_file_chooser() as chooser:
        demo.get_by_role("button", name="Choose a model").click()
    chooser.value.set_files(site / "no_detector.pdm")
    expect(demo.locator("#model-facts")).to_contain_text("hold the object in the box")
    expect(demo.locator("#held")).to_have_text("1")


def test_a_refused_camera_is_explained_and_can_be_tried_again(demo):
    demo.add_init_script("""
      navigator.mediaDevices.getUserMedia = async () => {
        delete navigator.mediaDevices.getUserMedia;
        throw new DOMException("Permission denied", "NotAllowedError");
      };""")
    demo.goto("/")
    expect(demo.locator("#message")).to_contain_text("may not use the camera")
    demo.get_by_role("button", name="Try the camera again").click()
    expect(demo.locator("#held")).to_have_text("1")


def test_only_the_hand_offers_to_draw_and_a_wavering_pinch_is_one_stroke(demo, site):
    assert main(["export", "-o", str(site / "drawing")]) == 0
    demo.goto("/drawing/")
    expect(demo.locator("#model-name")).to_have_text("ready:face")
    expect(demo.get_by_label("Draw by pinching")).to_be_hidden()
    demo.get_by_role("button", name="ready:hand").click()
    demo.get_by_label("Draw by pinching").check()
    gaps = [1, 0.4, 0.2, 0.4, 0.2, 0.6, 0.4, 0.1, None, 0.4, 0.1, 0.1]
    assert demo.evaluate(PINCH, gaps) == [3, 1, 2]
