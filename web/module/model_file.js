// Getting a model file's bytes, and reading what the core leaves unread.

import { describe, PdmError, reject } from "./errors.js";

// The file begins with the length of its header, in this many bytes.
const LENGTH_BYTES = 8;
// Python writes NaN and Infinity, which JSON lacks. The first choice passes over strings.
const STRING_OR_NOT_FINITE = /("(?:[^"\\]|\\.)*")|NaN|-?Infinity/g;

/** Gives the `bytes` of a source, and its `name` if it has one. */
export async function readFile(source) {
  if (source instanceof ArrayBuffer) return { bytes: new Uint8Array(source) };
  if (ArrayBuffer.isView(source)) {
    return { bytes: new Uint8Array(source.buffer, source.byteOffset, source.byteLength) };
  }
  const isAddress = typeof source === "string" || source instanceof URL;
  if (!isAddress && !(source instanceof Blob)) {
    reject(`a model comes from a URL, a Blob or bytes, not ${describe(source)}`);
  }
  const name = isAddress ? String(source) : source.name;
  try {
    const file = isAddress ? await download(source) : source;
    return { name, bytes: new Uint8Array(await file.arrayBuffer()) };
  } catch (error) {
    throw new PdmError("file", `cannot read ${name ?? "the model"}: ${error.message}`, error);
  }
}

/** The kind, contours and point names of a file that the core has accepted. */
export function readDescription(bytes, pointCount) {
  try {
    const length = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
    const header = new TextDecoder().decode(bytes.slice(LENGTH_BYTES, LENGTH_BYTES + length));
    const { kind, about } = JSON.parse(header).__metadata__;
    const facts = JSON.parse(about.replace(STRING_OR_NOT_FINITE, (_, text) => text ?? "null"));
    const contours = facts.contours.map(([points, closed]) => ({ points, closed }));
    const isPoint = (index) => Number.isInteger(index) && index >= 0 && index < pointCount;
    if (!contours.every(({ points }) => points.every(isPoint))) {
      throw new RangeError("a contour has a point that the model lacks");
    }
    return { kind, contours, pointNames: facts.point_names ?? null };
  } catch (error) {
    throw new PdmError("model", `the model file's description is damaged: ${error.message}`, error);
  }
}

async function download(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response;
}
