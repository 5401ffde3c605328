// The browser's side of web.py. Times are in seconds.

import { Model, Picture, Tracker } from "./pdmcore/pdmcore.js";

const READS = 200;

export async function prepare({ width, height, boxes }) {
  const model = await Model.load("model.pdm");
  const pixels = await (await fetch("frames.rgba")).arrayBuffer();
  const size = 4 * width * height;
  const images = boxes.map(
    (_, i) => new ImageData(new Uint8ClampedArray(pixels, i * size, size), width),
  );
  const frames = await Promise.all(images.map((image) => Picture.from(image)));
  const tracker = new Tracker(model);
  await tracker.start(frames[0], { box: boxes[0] });
  const jobs = {
    fit: (i) => model.fit(frames[i], { box: boxes[i] }),
    track: async (i) => (await tracker.update(frames[i]))[0],
    find: async (i) => (await model.find(frames[i]))[0],
  };

  // Reading takes as long whatever the frame shows.
  const yuv = new VideoFrame(pixels, {
    format: "I420",
    codedWidth: width,
    codedHeight: height,
    timestamp: 0,
  });
  const readers = {
    ImageData: () => Picture.from(images[0]),
    "I420 VideoFrame, grey": () => Picture.from(yuv, { colour: false }),
    "I420 VideoFrame, colour": () => Picture.from(yuv),
  };

  return {
    readers,
    async timeJob(name, calls) {
      let result = null;
      const seconds = await timeEach(calls, async (call) => {
        result = await jobs[name](call % frames.length);
      });
      return [seconds, Array.from(result.points)];
    },
    timeReading: (name) => timeEach(READS, async () => (await readers[name]()).free()),
  };
}

async function timeEach(calls, work) {
  const seconds = [];
  for (let call = 0; call < calls; call++) {
    const begun = performance.now();
    await work(call);
    seconds.push((performance.now() - begun) / 1000);
  }
  return seconds;
}
