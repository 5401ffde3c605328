// The WebAssembly instance that every model shares, and the memory that is taken from it.

import { pollClock } from "./clock.js";
import createCore from "./core.js";
import { PdmError, reject } from "./errors.js";

// The negative values of pdm_status.
const ERROR_CODES = { "-1": "argument", "-2": "file", "-3": "model", "-4": "memory" };

/** The C API, with an underscore before each name. It is null until `startCore` has finished. */
export let core = null;
let starting = null;
let view = null;

export async function startCore() {
  starting ??= createCore({ pollClock });
  try {
    core = await starting;
  } catch (error) {
    starting = null;
    const message =
      "cannot start core.wasm, which must be served beside core.js, " +
      `to a browser with WebAssembly SIMD: ${error.message}`;
    throw new PdmError("runtime", message, error);
  }
}

/** A view of all the memory. It is good until the next call that allocates. */
export function memory() {
  if (view?.buffer !== core.HEAPU8.buffer) view = new DataView(core.HEAPU8.buffer);
  return view;
}

/** Throws if a pdm_status is an error. */
export function check(status) {
  if (status >= 0) return;
  throw new PdmError(ERROR_CODES[status], core.UTF8ToString(core._pdm_last_error()));
}

export function allocate(size) {
  const pointer = size < 2 ** 31 ? core._malloc(size) : 0;
  if (pointer === 0) throw new PdmError("memory", `there is no memory left for ${size} bytes`);
  return pointer;
}

/** Gives the result of `work(reserve)`. What `reserve(size)` allocates is freed afterwards. */
export function withScratch(work) {
  const blocks = [];
  const reserve = (size) => {
    blocks.push(allocate(size));
    return blocks.at(-1);
  };
  try {
    return work(reserve);
  } finally {
    for (const block of blocks) core._free(block);
  }
}

/** Calls a C function with a place for a pointer, and gives the pointer that it puts there. */
export function receivePointer(reserve, call) {
  const place = reserve(4);
  check(call(place));
  return memory().getUint32(place, true);
}

const collected = new FinalizationRegistry(({ pointer, release }) => release(pointer));

/** Owns something in the core's memory, until `free` is called or the handle is collected. */
export class Handle {
  #what;
  #pointer;
  #release;

  constructor(what, pointer, release) {
    this.#what = what;
    this.#pointer = pointer;
    this.#release = release;
    collected.register(this, { pointer, release }, this);
  }

  get pointer() {
    return this.#pointer || reject(`this ${this.#what} has been freed`);
  }

  free() {
    collected.unregister(this);
    this.#release(this.#pointer);
    this.#pointer = 0;
  }
}
