// Pixels in the core's memory, where it can read them.

import { asFlag, readOptions } from "./arguments.js";
import { describe, PdmError, reject } from "./errors.js";
import { allocate, core, Handle, startCore } from "./runtime.js";
import { IMAGE } from "./structs.js";

// The pixel formats of pdmcore.h.
const GREY = 0;
const BGRA = 4;
const RGBA = 5;
const NV12 = 6;
const I420 = 8;

// The formats of a VideoFrame that the core reads as they are.
const PACKED_FORMATS = { RGBA, RGBX: RGBA, BGRA, BGRX: BGRA };
const YUV_FORMATS = { NV12, I420, I420A: I420 };
// Of these it reads only the first plane, which is grey.
const GREY_FORMATS = [...Object.keys(YUV_FORMATS), "I422", "I422A", "I444", "I444A"];
// The matrices of pdmcore.h. A frame that states none has the first.
const MATRICES = { smpte170m: 0, bt470bg: 0, bt709: 1 };

// HTMLMediaElement.HAVE_CURRENT_DATA, which a worker does not have.
const HAVE_CURRENT_DATA = 2;

/** Each picture's memory and its pdm_image, which callers of the module cannot reach. */
const contents = new WeakMap();
let drawingContext = null;

export class Picture {
  static async from(source, options = {}) {
    const { colour = true } = readOptions(options, { colour: asFlag });
    if (core === null) await startCore();
    try {
      if (source instanceof ImageData) return fromImageData(source);
      if (isA(source, "VideoFrame")) return await fromVideoFrame(source, colour);
      if (isA(source, "HTMLVideoElement")) return await fromVideo(source, colour);
      return byDrawing(
        source,
        source?.naturalWidth ?? source?.width,
        source?.naturalHeight ?? source?.height,
      );
    } catch (error) {
      if (error instanceof PdmError) throw error;
      throw new PdmError("argument", `cannot read the picture: ${error.message}`, error);
    }
  }

  free() {
    contents.get(this).handle.free();
  }
}

/** Gives the result of `work(picture)`, where the picture is `source` or a passing copy of it. */
export async function withPicture(source, colour, work) {
  if (contents.has(source)) return work(source);
  const picture = await Picture.from(source, { colour });
  try {
    return work(picture);
  } finally {
    picture.free();
  }
}

/** Writes a picture's pdm_image, and gives its address. */
export function writeImage(reserve, picture) {
  const { handle, coding } = contents.get(picture);
  const { width, height } = picture;
  return IMAGE.write(reserve, { pixels: handle.pointer, width, height, ...coding });
}

/** A page has no VideoFrame in some browsers, and a worker has no elements. */
function isA(source, className) {
  return className in globalThis && source instanceof globalThis[className];
}

function reservePixels(size) {
  return new Handle("picture", allocate(size), core._free);
}

function makePicture(handle, { width, height, coding, time }) {
  const picture = Object.freeze(Object.assign(new Picture(), { width, height, time }));
  contents.set(picture, { handle, coding });
  return picture;
}

function fromImageData({ data, width, height }, time) {
  if (!(data instanceof Uint8ClampedArray)) reject("an ImageData must have 8 bits a channel");
  if (data.length === 0) reject("this ImageData's pixels have been transferred");
  const handle = reservePixels(data.length);
  core.HEAPU8.set(data, handle.pointer);
  return makePicture(handle, { width, height, coding: { format: RGBA }, time });
}

async function fromVideo(video, colour) {
  if (video.readyState < HAVE_CURRENT_DATA) reject("this video has no frame to show yet");
  if (!("VideoFrame" in globalThis)) {
    return byDrawing(video, video.videoWidth, video.videoHeight, video.currentTime);
  }
  const frame = new VideoFrame(video);
  try {
    return await fromVideoFrame(frame, colour);
  } finally {
    frame.close();
  }
}

async function fromVideoFrame(frame, colour) {
  if (frame.visibleRect === null) reject("this VideoFrame has been closed");
  const { displayWidth: width, displayHeight: height, visibleRect } = frame;
  const time = frame.timestamp / 1e6;
  // Points are given in the frame as it is shown, which may be turned or stretched.
  const isStoredAsShown =
    !frame.rotation && !frame.flip && visibleRect.width === width && visibleRect.height === height;
  const coding = codingOf(frame, colour);
  if (!isStoredAsShown || coding === null) return byDrawing(frame, width, height, time);

  const handle = reservePixels(frame.allocationSize());
  try {
    await copyFrame(frame, handle.pointer, frame.allocationSize());
  } catch (error) {
    handle.free();
    throw error;
  }
  return makePicture(handle, { width, height, coding, time });
}

/** The fields of a pdm_image that say how to read a frame, or null if the core cannot. */
function codingOf({ format, colorSpace }, colour) {
  if (format in PACKED_FORMATS) return { format: PACKED_FORMATS[format] };
  if (!colour && GREY_FORMATS.includes(format)) return { format: GREY };
  const matrix = MATRICES[colorSpace.matrix ?? "smpte170m"];
  if (!(format in YUV_FORMATS) || matrix === undefined) return null;
  return { format: YUV_FORMATS[format], matrix, fullRange: colorSpace.fullRange };
}

/** Copies the planes, with no padding. If the memory grows meanwhile, that copy may be lost. */
async function copyFrame(frame, pointer, size) {
  for (;;) {
    const heap = core.HEAPU8;
    await frame.copyTo(heap.subarray(pointer, pointer + size));
    if (heap === core.HEAPU8) return;
  }
}

/** Lets the browser convert whatever it can draw. */
function byDrawing(source, width, height, time) {
  if (typeof width !== "number" || typeof height !== "number") {
    reject(
      `a picture must be an ImageData, a VideoFrame, a video, an image or a canvas, not ${describe(source)}`,
    );
  }
  if (width === 0 || height === 0) reject("the picture is empty, or has not loaded yet");
  if (drawingContext?.canvas.width !== width || drawingContext.canvas.height !== height) {
    const canvas = new OffscreenCanvas(width, height);
    drawingContext = canvas.getContext("2d", { willReadFrequently: true });
    drawingContext.globalCompositeOperation = "copy";
  }
  try {
    drawingContext.drawImage(source, 0, 0, width, height);
    return fromImageData(drawingContext.getImageData(0, 0, width, height), time);
  } catch (error) {
    drawingContext = null; // a picture from another origin leaves a canvas unreadable for good
    throw error;
  }
}
