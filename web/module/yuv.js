// Converting a YUV frame to colour, with web/yuv.cpp.

import { core } from "./runtime.js";

const FORMATS = ["NV12", "I420", "I420A"];
const LEAST_WIDTH = 16;
// The shares of red and blue in luma, for each matrix (ITU-T H.273). Cameras use BT.601.
const BT601 = [0.299, 0.114];
const SHARES = { smpte170m: BT601, bt470bg: BT601, bt709: [0.2126, 0.0722] };

export function canConvert({ format, colorSpace, visibleRect: { width, height } }) {
  const hasFittingSize = width >= LEAST_WIDTH && width % 2 === 0 && height % 2 === 0;
  return FORMATS.includes(format) && hasFittingSize && sharesOf(colorSpace) !== undefined;
}

/** Gives a function that converts a copy of the frame's planes, even once the frame is closed. */
export function converterFor({ format, colorSpace, visibleRect: { width, height } }) {
  const settings = [
    width,
    height,
    format === "NV12",
    colorSpace.fullRange,
    ...sharesOf(colorSpace),
  ];
  return (planes, rgba) => core._yuv_to_rgba(planes, ...settings, rgba);
}

function sharesOf({ matrix }) {
  return matrix === null ? BT601 : SHARES[matrix];
}
