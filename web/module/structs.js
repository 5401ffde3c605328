// The structs of pdmcore.h, as WebAssembly lays them out. A nested struct is given field by field.

import { core, memory } from "./runtime.js";

const INT = {
  size: 4,
  get: (view, at) => view.getInt32(at, true),
  set: (view, at, value) => view.setInt32(at, value, true),
};
const LONG = {
  size: 8,
  get: (view, at) => Number(view.getBigInt64(at, true)),
  set: (view, at, value) => view.setBigInt64(at, BigInt(value), true),
};
const FLOAT = {
  size: 4,
  get: (view, at) => view.getFloat32(at, true),
  set: (view, at, value) => view.setFloat32(at, value, true),
};
const DOUBLE = {
  size: 8,
  get: (view, at) => view.getFloat64(at, true),
  set: (view, at, value) => view.setFloat64(at, value, true),
};
// The memory never grows beyond 2 GiB.
const POINTER = INT;
const SIZE = INT;

class Struct {
  #fields = [];
  size = 0;

  /** Each field is aligned to its own size, and none of these structs ends in padding. */
  constructor(types) {
    for (const [name, type] of Object.entries(types)) {
      const offset = Math.ceil(this.size / type.size) * type.size;
      this.#fields.push({ name, type, offset });
      this.size = offset + type.size;
    }
  }

  read(pointer) {
    const view = memory();
    const values = {};
    for (const { name, type, offset } of this.#fields) {
      values[name] = type.get(view, pointer + offset);
    }
    return values;
  }

  /** Writes an array of these, and gives its address. A field that is left out is zero. */
  write(reserve, ...items) {
    if (items.length === 0) return 0;
    const first = reserve(items.length * this.size);
    const view = memory();
    items.forEach((values, index) => {
      for (const { name, type, offset } of this.#fields) {
        const value = name === "structSize" ? this.size : (values[name] ?? 0);
        type.set(view, first + index * this.size + offset, value);
      }
    });
    return first;
  }
}

export const PIN = new Struct({ index: INT, x: FLOAT, y: FLOAT });

export const IMAGE = new Struct({
  structSize: SIZE,
  pixels: POINTER,
  width: INT,
  height: INT,
  format: INT,
  rowStride: SIZE,
  depth: INT,
  black: DOUBLE,
  white: DOUBLE,
  matrix: INT,
  fullRange: INT,
  u: POINTER,
  v: POINTER,
  chromaRowStride: SIZE,
  chromaPixelStride: SIZE,
});

export const FIT_OPTIONS = new Struct({
  structSize: SIZE,
  pins: POINTER,
  pinCount: SIZE,
  deadline: DOUBLE,
  rotate: INT,
  unused: INT,
  hasAngle: INT,
  angle: FLOAT,
});

export const SEARCH_OPTIONS = new Struct({
  structSize: SIZE,
  maxObjects: INT,
  rotate: INT,
  minSize: FLOAT,
  smoothing: FLOAT,
  startOnly: INT,
  memory: DOUBLE,
  hasMinConfidence: INT,
  minConfidence: FLOAT,
  hasSmoothing: INT,
  hasMemory: INT,
  objects: LONG,
  deadline: DOUBLE,
});

export const FRAME_OPTIONS = new Struct({
  structSize: SIZE,
  hasTime: INT,
  time: DOUBLE,
  pins: POINTER,
  pinCount: SIZE,
  deadline: DOUBLE,
  wholeSearch: LONG,
  candidates: POINTER,
  candidateCount: SIZE,
});

export const RESULT = new Struct({
  status: INT,
  confidence: FLOAT,
  pointCount: SIZE,
  points: POINTER,
  rawPoints: POINTER,
  uncertainty: POINTER,
  parameterCount: SIZE,
  parameters: POINTER,
  scale: FLOAT,
  angle: FLOAT,
  x: FLOAT,
  y: FLOAT,
  mirrored: INT,
  id: LONG,
  visibility: POINTER,
  depth: POINTER,
  attributeCount: SIZE,
  attributes: POINTER,
});

export const RESULTS = new Struct({ count: SIZE, items: POINTER });

/** Writes points or boxes, which are nothing but floats, and gives their address. */
export function writeFloats(reserve, values) {
  if (values.length === 0) return 0;
  const pointer = reserve(values.length * FLOAT.size);
  new Float32Array(core.HEAPU8.buffer, pointer, values.length).set(values);
  return pointer;
}

export function readFloats(pointer, count) {
  return new Float32Array(core.HEAPU8.buffer, pointer, count).slice();
}

export function readPointers(pointer, count) {
  return Array.from(new Uint32Array(core.HEAPU8.buffer, pointer, count));
}
