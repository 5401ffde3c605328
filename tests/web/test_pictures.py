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


@pytest.mark.parametrize("layout", ["I420", "NV12"])
def test_the_core_reads_a_yuv_frame_in_colour_by_its_own_matrix(layout, javascript):
    in_rgb, in_yuv, in_grey, miscoded = javascript(f"""
      const model = await Model.load("network_2.pdm");
      const colorSpace = {{ matrix: "bt709", fullRange: true }};
      OffscreenCanvasRenderingContext2D.prototype.drawImage = null;
      const pictures = [
        hand,
        yuvFrame(hand, "{layout}"),
        await Picture.from(yuvFrame(hand, "{layout}"), {{ colour: false }}),
        yuvFrame(hand, "{layout}", {{ colorSpace }}),
      ];
      const fits = [];
      for (const picture of pictures) fits.push((await model.fit(picture, {{ box }})).points);
      return fits;""")
    off = [np.abs(np.subtract(one, in_rgb)).mean() for one in (in_yuv, in_grey)]
    assert off[0] < min(0.3, off[1])
    assert miscoded != in_yuv


def test_a_tracker_tells_objects_apart_by_colour_though_its_model_reads_none(javascript):
    assert javascript("""
      const model = await Model.load("model.pdm");
      const other = await (async (frame) => {
        const bytes = new Uint8Array(frame.allocationSize());
        await frame.copyTo(bytes);
        const { codedWidth, codedHeight } = frame;
        for (let i = codedWidth * codedHeight; i < bytes.length; i++) bytes[i] = 255 - bytes[i];
        return new VideoFrame(bytes, { format: "I420", codedWidth, codedHeight, timestamp: 0 });
      })(yuvFrame(hand, "I420"));
      const ids = [];
      for (const options of [{}, { colour: false }]) {
        const tracker = new Tracker(model, options);
        const frames = [...Array(10).fill(yuvFrame(hand, "I420")), ...Array(5).fill(other)];
        let tracks;
        for (const [at, one] of frames.entries()) {
          tracks = await tracker.update(one, { time: at / 30 });
        }
        ids.push(tracks.map((track) => track.id));
      }
      return [model.usesColour, ids];""") == [False, [[1], [0]]]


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
