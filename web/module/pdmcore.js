// The browser module. pdmcore.d.ts is its reference.

export { PdmError } from "./errors.js";
export { Model } from "./model.js";
export { Picture } from "./picture.js";
export { Tracker } from "./tracker.js";
