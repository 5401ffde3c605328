import {
  asBox,
  asBoxes,
  asDeadline,
  asFlag,
  asNumber,
  asPins,
  asPoints,
  readOptions,
  requireBoxOrStart,
  SEARCH_CHECKS,
  writePins,
} from "./arguments.js";
import { Pace } from "./clock.js";
import { describe, PdmError, reject } from "./errors.js";
import { readDescription, readFile } from "./model_file.js";
import { withPicture, writeImage } from "./picture.js";
import { readFit, receiveResults } from "./results.js";
import { core, Handle, receivePointer, startCore, withScratch } from "./runtime.js";
import { FIT_OPTIONS, SEARCH_OPTIONS, writeFloats } from "./structs.js";

const FIT_CHECKS = {
  box: asBox,
  start: asPoints,
  pinned: asPins,
  angle: asNumber,
  rotate: asFlag,
  deadline: asDeadline,
};
const FIND_CHECKS = { ...SEARCH_CHECKS, candidates: asBoxes, deadline: asDeadline };

/** Each model's pdm_model, which callers of the module cannot reach. */
const handles = new WeakMap();

export class Model {
  #fitter;
  #pace = new Pace();

  static async load(source) {
    const [{ name, bytes }] = await Promise.all([readFile(source), startCore()]);
    try {
      return new Model(bytes);
    } catch (error) {
      throw name ? new PdmError(error.code, `${name}: ${error.message}`) : error;
    }
  }

  constructor(bytes) {
    if (core === null || !(bytes instanceof Uint8Array)) reject("use await Model.load(source)");
    const handle = new Handle("model", parseModel(bytes), core._pdm_model_free);
    const model = handle.pointer;
    handles.set(this, handle);
    try {
      this.pointCount = core._pdm_model_point_count(model);
      this.hasDetector = core._pdm_model_has_detector(model) !== 0;
      this.usesColour = core._pdm_model_uses_colour(model) !== 0;
      this.hasDepth = core._pdm_model_has_depth(model) !== 0;
      this.attributeNames = readAttributeNames(model);
      Object.assign(this, readDescription(bytes, this.pointCount));
      this.#fitter = new Handle("model", makeFitter(model), core._pdm_fitter_free);
    } catch (error) {
      handle.free();
      throw error;
    }
  }

  async fit(source, options = {}) {
    const given = readOptions(options, FIT_CHECKS);
    requireBoxOrStart(given);
    if (given.start && (given.angle !== undefined || given.rotate)) {
      reject("angle and rotate go with a box; a start has its own rotation");
    }
    return withPicture(source, this.usesColour, (picture) =>
      withScratch((reserve) => this.#fit(reserve, writeImage(reserve, picture), given)),
    );
  }

  async find(source, options = {}) {
    const given = readOptions(options, FIND_CHECKS);
    return withPicture(source, this.usesColour, (picture) =>
      withScratch((reserve) => this.#find(reserve, writeImage(reserve, picture), given)),
    );
  }

  free() {
    this.#fitter.free();
    handles.get(this).free();
  }

  #fit(reserve, image, { box, start, pinned, angle, rotate, deadline }) {
    const fitter = this.#fitter.pointer;
    const place = writeFloats(reserve, box ?? start);
    const { pins, pinCount } = writePins(reserve, pinned);
    const hasAngle = angle !== undefined;
    const options = FIT_OPTIONS.write(reserve, {
      pins,
      pinCount,
      deadline,
      rotate,
      hasAngle,
      angle,
    });
    const fit = (result) =>
      box
        ? core._pdm_fit_box(fitter, image, place, options, result)
        : core._pdm_fit_points(fitter, image, place, start.length / 2, options, result);
    const result = this.#pace.run(deadline, () => receivePointer(reserve, fit));
    return readFit(result, this.attributeNames);
  }

  #find(reserve, image, given) {
    const fitter = this.#fitter.pointer;
    const hasMinConfidence = given.minConfidence !== undefined;
    const options = SEARCH_OPTIONS.write(reserve, { ...given, hasMinConfidence });
    const { candidates } = given;
    const boxes = writeFloats(reserve, candidates ?? []);
    const find = (results) =>
      candidates
        ? core._pdm_confirm(fitter, image, boxes, candidates.length / 4, options, results)
        : core._pdm_find(fitter, image, options, results);
    const found = this.#pace.run(given.deadline, () => receiveResults(reserve, find));
    const fits = found.map((fit) => readFit(fit, this.attributeNames));
    fits.truncated = core._pdm_find_truncated(fitter) !== 0;
    return fits;
  }
}

/** The address of a model's pdm_model. */
export function modelPointer(model) {
  if (!handles.has(model)) reject(`a tracker needs a Model, not ${describe(model)}`);
  return handles.get(model).pointer;
}

function parseModel(bytes) {
  return withScratch((reserve) => {
    const file = reserve(bytes.length);
    core.HEAPU8.set(bytes, file);
    return receivePointer(reserve, (made) => core._pdm_model_from_memory(file, bytes.length, made));
  });
}

function readAttributeNames(model) {
  const nameOf = (_, index) => core.UTF8ToString(core._pdm_model_attribute_name(model, index));
  return Object.freeze(Array.from({ length: core._pdm_model_attribute_count(model) }, nameOf));
}

function makeFitter(model) {
  return withScratch((reserve) =>
    receivePointer(reserve, (made) => core._pdm_fitter_new(model, made)),
  );
}
