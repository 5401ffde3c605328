// What the tests' scripts share.

const bitmap = await createImageBitmap(await (await fetch("hand.png")).blob());

/** A grey ImageData with the stored picture at each [left, top]. */
export function placed(width, height, ...corners) {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.fillStyle = "rgb(90 90 90)";
  context.fillRect(0, 0, width, height);
  for (const [left, top] of corners) context.drawImage(bitmap, left, top);
  return context.getImageData(0, 0, width, height);
}

export const hand = placed(bitmap.width, bitmap.height, [0, 0]);

/** An ImageData as a camera would give it: I420 or NV12, in the limited range of BT.601. */
export function yuvFrame({ data, width, height }, format, options = {}) {
  const area = width * height;
  const planes = new Float32Array(1.5 * area);
  for (let i = 0; i < area; i++) {
    const [red, green, blue] = data.subarray(4 * i);
    planes[i] = 16 + 0.257 * red + 0.504 * green + 0.098 * blue;
    const block = (Math.floor(i / width) >> 1) * (width / 2) + ((i % width) >> 1);
    const [u, v] = format === "NV12" ? [2 * block, 2 * block + 1] : [block, block + area / 4];
    planes[area + u] += (128 - 0.148 * red - 0.291 * green + 0.439 * blue) / 4;
    planes[area + v] += (128 + 0.439 * red - 0.368 * green - 0.071 * blue) / 4;
  }
  const colorSpace = {
    matrix: "smpte170m",
    primaries: "bt709",
    transfer: "iec61966-2-1",
    fullRange: false,
  };
  const size = { codedWidth: width, codedHeight: height };
  const bytes = Uint8ClampedArray.from(planes);
  return new VideoFrame(bytes, { format, ...size, colorSpace, timestamp: 0, ...options });
}

/** What `work` throws, as text, or null. */
export async function failure(work) {
  try {
    await work();
    return null;
  } catch (error) {
    return `${error.name} ${error.code}: ${error.message}`;
  }
}

export function plain(value) {
  const asArray = (_, item) => (ArrayBuffer.isView(item) ? Array.from(item) : item);
  return JSON.parse(JSON.stringify(value, asArray));
}
