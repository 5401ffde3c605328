export class PdmError extends Error {
  name = "PdmError";

  constructor(code, message, cause) {
    super(message, cause === undefined ? {} : { cause });
    this.code = code;
  }
}

/** Refuses a caller's argument. */
export function reject(message) {
  throw new PdmError("argument", message);
}

/** A short description of a value, for a message. */
export function describe(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `an array of ${value.length}`;
  if (Object(value) === value) return `an instance of ${value.constructor?.name ?? "Object"}`;
  return String(value);
}
