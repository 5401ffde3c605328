// The browser's side of test_browser.py. Times are in seconds.

import { Model, Picture, Tracker } from "./pdmcore/pdmcore.js";

const READS = 200;

export async function prepare({ width, height, boxes }) {
  const model = await Model.load("model.pdm");
  const pixels = await (await fetch("frames")).arrayBuffer();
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
  const sources = { ImageData: images.at(-1), VideoFrame: asI420(images.at(-1)) };

  return {
    async timeJob(name, calls) {
      let result = null;
      const seconds = await timeEach(calls, async (call) => {
        result = await jobs[name](call % frames.length);
      });
      return [seconds, Array.from(result.points)];
    },
    async timeReading(name) {
      const seconds = await timeEach(READS, async () => (await Picture.from(sources[name])).free());
      const fit = await model.fit(sources[name], { box: boxes.at(-1) });
      return [seconds, Array.from(fit.points)];
    },
  };
}

// A frame as a camera gives it, in BT.601's full range.
function asI420({ data, width, height }) {
  const count = width * height;
  const planes = new Uint8ClampedArray(1.5 * count);
  for (let i = 0; i < count; i++) {
    const [red, green, blue] = data.subarray(4 * i);
    planes[i] = 0.299 * red + 0.587 * green + 0.114 * blue;
    const chroma = count + ((i / width) >> 1) * (width / 2) + ((i % width) >> 1);
    planes[chroma] = 128 + 0.564 * (blue - planes[i]);
    planes[chroma + count / 4] = 128 + 0.713 * (red - planes[i]);
  }
  return new VideoFrame(planes, {
    format: "I420",
    codedWidth: width,
    codedHeight: height,
    timestamp: 0,
    colorSpace: { matrix: "smpte170m", fullRange: true },
  });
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
