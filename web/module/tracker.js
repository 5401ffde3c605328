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
  objects: SEARCH_CHECKS.maxObjects,
  smoothing: asNumber,
  memory: asNumber,
  search: asFlag,
  colour: asFlag,
};
const START_CHECKS = { box: asBox, start: asPoints, deadline: asDeadline };
const FRAME_CHECKS = {
  time: asNumber,
  pinned: asPins,
  deadline: asDeadline,
  candidates: asBoxes,
  wholeSearch: asFlag,
};

// Times are plainly milliseconds if the first few lie as far apart as frames of 14 to 125 a second
// would, unless that is one of the round numbers of seconds which a time-lapse has.
const TIMES_CHECKED = 5;
const MILLISECONDS_APART = [8, 70];
const TIME_LAPSES = [10, 15, 20, 30, 45, 60];

function checkUnit(firstTimes, time) {
  if (firstTimes.length === TIMES_CHECKED || firstTimes.push(time) < TIMES_CHECKED) return;
  const step = (time - firstTimes[0]) / (TIMES_CHECKED - 1);
  const [least, most] = MILLISECONDS_APART;
  if (step < least || step > most || TIME_LAPSES.includes(step)) return;
  console.warn(
    `pdmcore: frames are ${step.toFixed(1)} apart, as milliseconds would be. Give seconds.`,
  );
}

export class Tracker {
  #handle;
  #colour;
  #readTrack;
  #pace = new Pace();
  #isBusy = false;
  #firstTimes = [];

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
    this.#colour = given.colour ?? true;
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
    if (given.time !== undefined) checkUnit(this.#firstTimes, given.time);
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

  #start(reserve, picture, { box, start, deadline }) {
    const tracker = this.#handle.pointer;
    const image = writeImage(reserve, picture);
    const place = writeFloats(reserve, box ?? start);
    const seconds = deadline ?? 0;
    const count = start?.length / 2;
    const begin = (result) =>
      box
        ? core._pdm_tracker_start_box_within(tracker, image, place, seconds, result)
        : core._pdm_tracker_start_points_within(tracker, image, place, count, seconds, result);
    const track = this.#pace.run(deadline, () => receivePointer(reserve, begin));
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
