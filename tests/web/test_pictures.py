"""Every kind of picture is read as it is shown."""

import numpy as np
import pytest

from support.scenes import mean_distance

SOURCES = {
    "I420": 'yuvFrame(hand, "I420")',
    "NV12": 'yuvFrame(hand, "NV12")',
    "RGBX": 'new VideoFrame(hand.data, { format: "RGBX", ...size })',
    "BGRA": """new VideoFrame(hand.data.map((_, i) => hand.data[i % 2 ? i : i ^ 2]),
                              { format: "BGRA", ...size })""",
    "cropped": """yuvFrame(placed(200, 160, [20, 10]), "I420",
                           { visibleRect: { x: 20, y: 10, width: 144, height: 120 } })""",
    "turned": """(() => {
        const turned = new ImageData(hand.data.slice(), hand.width);
        new Uint32Array(turned.data.buffer).reverse();
        return yuvFrame(turned, "I420", { rotation: 180 });
      })()""",
    "stretched": """new VideoFrame(
        await createImageBitmap(hand, { resizeWidth: 288, resizeHeight: 120 }),
        { timestamp: 0, displayWidth: 144, displayHeight: 120 })""",
    "bitmap": "await createImageBitmap(hand)",
    "image": """await (async () => {
        const image = Object.assign(new Image(20, 20), { src: "hand.png" });
        await image.decode();
        return image;
      })()""",
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_source_gives_the_fit_that_its_pixels_do(source, javascript):
    fits = javascript(f"""
      const size = {{ codedWidth: 144, codedHeight: 120, timestamp: 0 }};
      const source = {SOURCES[source]};
      const fits = [];
      for (const name of ["cascade.pdm", "aam_appearance.pdm"]) {{
        const model = await Model.load(name);
        fits.push([await model.fit(hand, {{ box }}), await model.fit(source, {{ box }})]);
      }}
      return fits;""")
    for pair in fits:
        assert mean_distance(*(np.reshape(fit["points"], (-1, 2)) for fit in pair)) < 0.5


def test_a_yuv_frame_is_converted_only_for_a_model_that_reads_colour(javascript):
    assert javascript("""
      const models = await Promise.all(["cascade.pdm", "aam_appearance.pdm"].map(Model.load));
      const { core } = await import("./pdmcore/runtime.js");
      const frame = yuvFrame(hand, "NV12");
      const convert = core._yuv_to_rgba;
      let conversions = 0;
      core._yuv_to_rgba = (...values) => {
        conversions += 1;
        convert(...values);
      };
      OffscreenCanvasRenderingContext2D.prototype.drawImage = null;
      const counts = [];
      for (const model of models) {
        await new Tracker(model).update(frame);
        counts.push(conversions);
      }
      return counts;""") == [0, 1]


@pytest.mark.parametrize(
    ("layout", "matrix", "red", "blue", "full"),
    [("I420", "smpte170m", 0.299, 0.114, False), ("NV12", "bt709", 0.2126, 0.0722, True)],
)
def test_colours_are_converted_by_the_frames_matrix(layout, matrix, red, blue, full, javascript):
    rng = np.random.default_rng(0)
    luma, chroma = rng.integers(0, 256, (6, 38)), rng.integers(0, 256, (3, 19, 2))
    stored = chroma if layout == "NV12" else chroma.transpose(2, 0, 1)
    pixels = javascript(f"""
      const frame = new VideoFrame(Uint8Array.from({np.append(luma, stored).tolist()}), {{
        format: "{layout}", codedWidth: 38, codedHeight: 6, timestamp: 0,
        colorSpace: {{ matrix: "{matrix}", fullRange: {str(full).lower()} }},
      }});
      const picture = await Picture.from(frame);
      const {{ writeImage }} = await import("./pdmcore/picture.js");
      const {{ core, allocate }} = await import("./pdmcore/runtime.js");
      const {{ IMAGE }} = await import("./pdmcore/structs.js");
      const {{ pixels }} = IMAGE.read(writeImage(allocate, picture));
      return core.HEAPU8.slice(pixels, pixels + 4 * 38 * 6);""")
    y = luma if full else (luma - 16) * 255 / 219
    u, v = np.moveaxis(chroma.repeat(2, 0).repeat(2, 1) - 128, 2, 0) * (1 if full else 255 / 224)
    r = y + 2 * (1 - red) * v
    b = y + 2 * (1 - blue) * u
    g = (y - red * r - blue * b) / (1 - red - blue)
    expected = np.dstack([r, g, b]).clip(0, 255)
    np.testing.assert_allclose(np.reshape(pixels, (6, 38, 4))[..., :3], expected, atol=0.6)


def test_a_frames_timestamp_is_the_trackers_time(javascript):
    assert javascript("""
      const tracker = new Tracker(await Model.load("model.pdm"));
      const show = (image, seconds) =>
        tracker.update(yuvFrame(image, "I420", { timestamp: 1e6 * seconds }));
      await show(hand, 0);
      const hidden = [];
      for (const seconds of [2, 4]) {
        await show(placed(144, 120), seconds);
        hidden.push(tracker.hidden.length);
      }
      return hidden;""") == [1, 0]


def test_a_frame_survives_the_memory_growing_while_it_is_copied(javascript):
    assert (
        javascript("""
      const model = await Model.load("model.pdm");
      const frame = yuvFrame(hand, "I420");
      let grown = false;
      frame.copyTo = async (destination) => {
        if (grown) return VideoFrame.prototype.copyTo.call(frame, destination);
        grown = true;
        await Picture.from(new ImageData(4000, 4000));
      };
      return (await model.fit(frame, { box })).status;""")
        == "ok"
    )
