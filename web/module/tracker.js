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
import { PdmError, reject } from "./errors.js";
import { modelPointer } from "./model.js";
import { withPicture, writeImage } from "./picture.js";
import { readTrack, receiveResults } from "./results.js";
import { check, core, Handle, receivePointer, withScratch } from "./runtime.js";
import { FRAME_OPTIONS, SEARCH_OPTIONS, writeFloats } from "./structs.js";

const TRACKER_CHECKS = {
  ...SEARCH_CHECKS,
  smoothing: asNumber,
  memory: asNumber,
  search: asFlag,
  colour: asFlag,
};
const START_CHECKS = { box: asBox, start: asPoints };
const FRAME_CHECKS = {
  time: asNumber,
  pinned: asPins,
  deadline: asDeadline,
  candidates: asBoxes,
  wholeSearch: asFlag,
};

export class Tracker {
  #handle;
  #colour;
  #readTrack;
  #pace = new Pace();
  #isBusy = false;

  constructor(model, options = {}) {
    const given = readOptions(options, TRACKER_CHECKS);
    const pointer = modelPointer(model);
    if (given.search !== false && !model.hasDetector) {
      reject("this model has no detector: pass search: false, then call start or give candidates");
    }
    const tracker = withScratch((reserve) => {
      const settings = SEARCH_OPTIONS.write(reserve, {
        ...given,
        startOnly: given.search === false,
        hasMinConfidence: given.minConfidence !== undefined,
        hasSmoothing: given.smoothing !== undefined,
        hasMemory: given.memory !== undefined,
      });
      return receivePointer(reserve, (made) => core._pdm_tracker_new(pointer, settings, made));
    });
    this.#handle = new Handle("tracker", tracker, core._pdm_tracker_free);
    this.#colour = given.colour ?? model.usesColour;
    const { attributeNames } = model;
    this.#readTrack = (track) => readTrack(track, attributeNames);
  }

  async start(source, options = {}) {
    const given = readOptions(options, START_CHECKS);
    requireBoxOrStart(given);
    return this.#withFrame(source, (reserve, picture) => this.#start(reserve, picture, given));
  }

  async update(source, options = {}) {
    const given = readOptions(options, FRAME_CHECKS);
    return this.#withFrame(source, (reserve, picture) => this.#update(reserve, picture, given));
  }

  get hidden() {
    const list = (results) => core._pdm_tracker_hidden(this.#handle.pointer, results);
    return withScratch((reserve) => receiveResults(reserve, list).map(this.#readTrack));
  }

  get searching() {
    return core._pdm_tracker_searching(this.#handle.pointer) !== 0;
  }

  get wantsCandidates() {
    return core._pdm_tracker_wants_candidates(this.#handle.pointer) !== 0;
  }

  reset() {
    this.#refuseIfBusy();
    check(core._pdm_tracker_reset(this.#handle.pointer));
  }

  free() {
    this.#handle.free();
  }

  /** Frames take varying times to read, so calls that overlapped could change places. */
  #refuseIfBusy() {
    if (this.#isBusy) throw new PdmError("busy", "await the tracker's last call before the next");
  }

  async #withFrame(source, work) {
    this.#refuseIfBusy();
    this.#isBusy = true;
    try {
      return await withPicture(source, this.#colour, (picture) =>
        withScratch((reserve) => work(reserve, picture)),
      );
    } finally {
      this.#isBusy = false;
    }
  }

  #start(reserve, picture, { box, start }) {
    const tracker = this.#handle.pointer;
    const image = writeImage(reserve, picture);
    const place = writeFloats(reserve, box ?? start);
    const track = receivePointer(reserve, (result) =>
      box
        ? core._pdm_tracker_start_box(tracker, image, place, result)
        : core._pdm_tracker_start_points(tracker, image, place, start.length / 2, result),
    );
    return track === 0 ? null : this.#readTrack(track);
  }

  #update(
    reserve,
    picture,
    { time = picture.time, pinned, deadline, candidates = [], wholeSearch },
  ) {
    const tracker = this.#handle.pointer;
    const image = writeImage(reserve, picture);
    const { pins, pinCount } = writePins(reserve, pinned);
    const options = FRAME_OPTIONS.write(reserve, {
      hasTime: time !== undefined,
      time,
      pins,
      pinCount,
      deadline,
      wholeSearch,
      candidates: writeFloats(reserve, candidates),
      candidateCount: candidates.length / 4,
    });
    const update = (results) => core._pdm_tracker_update(tracker, image, options, results);
    return this.#pace.run(deadline, () => receiveResults(reserve, update)).map(this.#readTrack);
  }
}
