// Defining the points: placing and naming them, joining them and pairing them.
import { select } from "./correcting.js";
import { byId } from "./dom.js";
import { centre, clamp, distance, minus, plus, rounded, spacedEvenly } from "./geometry.js";
import { beginEdit, endEdit } from "./history.js";
import { tell } from "./notices.js";
import { activeShape, change, state } from "./state.js";
import { view } from "./view.js";

const CLOSES_WITHIN = 18; // pixels on the screen, between the two ends of a traced line
const FIELDS = ["points", "sight", "pinned", "doubt"];
const traceCount = byId("trace-count");

let lastTrace = null; // while its number of points can still be changed

function editScheme(alter) {
  lastTrace = null;
  beginEdit({ ofScheme: true });
  const values = alter(state.scheme);
  endEdit(values);
}

export const useTool = (tool) => change({ tool, selected: null });

/** Adds points to the active shape, and alike to any other. Gives their indices. */
function append(places) {
  const { scheme } = state;
  const first = scheme.names.length;
  const shifts = state.shapes.map((shape) =>
    first > 0 ? minus(centre(shape.points), centre(activeShape().points)) : [0, 0],
  );
  for (const place of places) {
    scheme.mirror?.push(scheme.names.length);
    scheme.names.push("");
    for (const [at, shape] of state.shapes.entries()) {
      shape.points.push(rounded(plus(place, shifts[at])));
      shape.sight.push("visible");
      shape.pinned.push(true);
      shape.doubt.push(0);
    }
  }
  return places.map((_, index) => first + index);
}

function remove(index) {
  const { scheme } = state;
  const renumbered = (point) => (point > index ? point - 1 : point);
  unpair(index);
  for (const list of [scheme.names, scheme.mirror]) list?.splice(index, 1);
  for (const shape of state.shapes) for (const field of FIELDS) shape[field].splice(index, 1);
  scheme.mirror &&= scheme.mirror.map(renumbered);
  scheme.contours = scheme.contours
    .map(({ points, closed }) => {
      const kept = points.filter((point) => point !== index).map(renumbered);
      return { points: kept, closed: closed && kept.length > 2 };
    })
    .filter(({ points }) => points.length > 1);
}

export const placePoint = (place) => editScheme(() => ({ selected: append([place])[0] }));

export const removePoint = () =>
  editScheme(() => {
    remove(state.selected);
    return { selected: null, hovered: null };
  });

function addContour(line, closed) {
  const count = clamp(
    Math.round(traceCount.valueAsNumber) || 0,
    closed ? 3 : 2,
    Number(traceCount.max),
  );
  const points = append(spacedEvenly(line, count, closed));
  state.scheme.contours.push({ points, closed });
  return { line, closed, points, scheme: state.scheme };
}

/** Makes a contour of a line that was drawn. */
export function trace(line) {
  const isNear = (point) => distance(point, line[0]) * view.scale < CLOSES_WITHIN;
  if (line.every(isNear)) return;
  editScheme(() => {
    lastTrace = addContour(line, isNear(line.at(-1)));
  });
}

traceCount.addEventListener("change", () => {
  const traced = lastTrace;
  // An undo, or another picture, has a scheme of its own.
  if (traced?.scheme !== state.scheme || state.countIsFixed || state.busy) return;
  editScheme(() => {
    for (const index of traced.points.toReversed()) remove(index);
    lastTrace = addContour(traced.line, traced.closed);
    return { selected: null, hovered: null };
  });
});

export function changeTraceCount(by) {
  traceCount.stepUp(by);
  traceCount.dispatchEvent(new Event("change"));
}

/** Links the selected point to this one. A contour grows at its end, and closes at its start. */
export function join(index) {
  const from = state.selected;
  if (from === null || from === index) return select(from === null ? index : null);
  editScheme(({ contours }) => {
    const growing = contours.findLast(({ points, closed }) => !closed && points.at(-1) === from);
    if (growing?.points[0] === index && growing.points.length > 2) {
      growing.closed = true;
      return { selected: null };
    }
    if (growing && !growing.points.includes(index)) growing.points.push(index);
    else contours.push({ points: [from, index], closed: false });
    return { selected: index };
  });
}

export const joinAll = () =>
  editScheme((scheme) => {
    scheme.contours = [{ points: [...scheme.names.keys()], closed: false }];
  });

export const selectedContour = () =>
  state.scheme.contours.findLast(({ points }) => points.includes(state.selected));

export function unjoin() {
  const contour = selectedContour();
  editScheme((scheme) => {
    scheme.contours = scheme.contours.filter((other) => other !== contour);
  });
}

export function spaceEvenly() {
  const { points, closed } = selectedContour();
  const shape = activeShape();
  beginEdit();
  const places = spacedEvenly(
    points.map((index) => shape.points[index]),
    points.length,
    closed,
  );
  for (const [at, index] of points.entries()) shape.points[index] = places[at];
  endEdit();
}

function unpair(index) {
  const { mirror } = state.scheme;
  if (!mirror) return;
  const twin = mirror[index];
  mirror[twin] = twin;
  mirror[index] = index;
  if (mirror.every((other, at) => other === at)) state.scheme.mirror = null;
}

/** Pairs the selected point with this one. A point that is paired with itself has no twin. */
export function pair(index) {
  const from = state.selected;
  if (from === null) return select(index);
  editScheme((scheme) => {
    unpair(from);
    unpair(index);
    if (from !== index) {
      scheme.mirror ??= [...scheme.names.keys()];
      scheme.mirror[from] = index;
      scheme.mirror[index] = from;
    }
    return { selected: null };
  });
}

export function rename(index, name) {
  if (name === state.scheme.names[index]) return;
  if (name && state.scheme.names.includes(name)) {
    tell(`Another point is called ${name}.`, { warning: true });
    return change();
  }
  editScheme((scheme) => {
    scheme.names[index] = name;
  });
}
