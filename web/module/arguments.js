// Checks of what callers pass. The core checks ranges; these catch what JavaScript would coerce.

import { describe, reject } from "./errors.js";
import { PIN } from "./structs.js";

const MAX_OBJECTS = 64;

/** Gives a checked copy of `given`. `checks` has a function of this file for each option. */
export function readOptions(given, checks) {
  if (typeof given !== "object" || given === null || isList(given)) {
    reject(`options must be an object, not ${describe(given)}`);
  }
  const options = {};
  for (const name of Object.keys(given)) {
    if (!Object.hasOwn(checks, name)) {
      reject(`there is no option "${name}"; choose from ${Object.keys(checks).join(", ")}`);
    }
    if (given[name] !== undefined) options[name] = checks[name](name, given[name]);
  }
  return options;
}

export function asFlag(name, value) {
  if (typeof value !== "boolean") reject(`${name} must be true or false, not ${describe(value)}`);
  return value;
}

export function asNumber(name, value) {
  if (typeof value !== "number" || Number.isNaN(value)) {
    reject(`${name} must be a number, not ${describe(value)}`);
  }
  return value;
}

/** To the C API, a deadline of 0 is none at all. */
export function asDeadline(name, value) {
  return asNumber(name, value) || Number.MIN_VALUE;
}

export function asBox(name, value) {
  if (!isNumbers(value) || value.length !== 4) {
    reject(`${name} must be the numbers [left, top, right, bottom], not ${describe(value)}`);
  }
  return Array.from(value);
}

/** Gives the sides of all the boxes in one array. */
export function asBoxes(name, value) {
  if (!Array.isArray(value)) reject(`${name} must be an array of boxes, not ${describe(value)}`);
  return value.flatMap((box) => asBox(`each of ${name}`, box));
}

export function asPoints(name, value) {
  if (!isNumbers(value) || value.length % 2 !== 0) {
    reject(`${name} must be the numbers [x0, y0, x1, y1, ...], not ${describe(value)}`);
  }
  return Float32Array.from(value);
}

export function asPins(name, value) {
  if (Object(value) !== value || isList(value)) {
    reject(`${name} must map point indices to [x, y], not ${describe(value)}`);
  }
  const entries = value instanceof Map ? Array.from(value) : Object.entries(value);
  return entries.map(([index, place]) => {
    if (!/^\d{1,9}$/.test(index) || !isNumbers(place) || place.length !== 2) {
      reject(`${name} must map point indices to [x, y], not ${index} to ${describe(place)}`);
    }
    return { index: Number(index), x: place[0], y: place[1] };
  });
}

/** The options that `find` and a tracker share. */
export const SEARCH_CHECKS = {
  maxObjects(name, value) {
    if (Number.isInteger(value) && value >= 1 && value <= MAX_OBJECTS) return value;
    reject(`${name} must be a whole number from 1 to ${MAX_OBJECTS}, not ${describe(value)}`);
  },
  rotate: asFlag,
  minSize(name, value) {
    if (asNumber(name, value) > 0) return value;
    reject(`${name} must be a positive number of pixels, not ${value}`);
  },
  minConfidence(name, value) {
    if (asNumber(name, value) >= 0 && value <= 1) return value;
    reject(`${name} must be from 0 to 1, not ${value}`);
  },
};

export function requireBoxOrStart({ box, start }) {
  if ((box === undefined) === (start === undefined)) reject("give either a box or a start");
}

/** The two fields with which a struct of options refers to pins. */
export function writePins(reserve, pinned = []) {
  return { pins: PIN.write(reserve, ...pinned), pinCount: pinned.length };
}

function isList(value) {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && !(value instanceof DataView));
}

function isNumbers(value) {
  return isList(value) && Array.from(value).every((item) => typeof item === "number");
}
