// Copies results out of the core, so that they are plain objects which stay valid.

import { check } from "./runtime.js";
import { RESULT, RESULTS, readFloats, readPointers } from "./structs.js";

const STATUSES = ["ok", "lost", "deadline"];

export function readFit(pointer, attributeNames) {
  return asFit(RESULT.read(pointer), attributeNames);
}

export function readTrack(pointer, attributeNames) {
  const result = RESULT.read(pointer);
  const track = asFit(result, attributeNames);
  track.id = result.id;
  track.rawPoints = readFloats(result.rawPoints, 2 * result.pointCount);
  return track;
}

/** Calls a C function with a place for a pdm_results, and gives the address of each result. */
export function receiveResults(reserve, call) {
  const place = reserve(RESULTS.size);
  check(call(place));
  const { items, count } = RESULTS.read(place);
  return readPointers(items, count);
}

function asFit(result, attributeNames) {
  const { pointCount, scale, angle, x, y } = result;
  const values = readFloats(result.attributes, result.attributeCount);
  return {
    status: STATUSES[result.status],
    confidence: result.confidence,
    points: readFloats(result.points, 2 * pointCount),
    uncertainty: readFloats(result.uncertainty, pointCount),
    visibility: readFloats(result.visibility, pointCount),
    depth: result.depth === 0 ? null : readFloats(result.depth, pointCount),
    attributes: Object.fromEntries(attributeNames.map((name, index) => [name, values[index]])),
    parameters: readFloats(result.parameters, result.parameterCount),
    pose: { scale, angle, x, y, mirrored: result.mirrored !== 0 },
  };
}
