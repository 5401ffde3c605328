// Undo and redo, for each picture by itself.
import { markEdited, save } from "./saving.js";
import { change, state } from "./state.js";

const MOST_STEPS = 200;
const histories = new Map();

function stacks() {
  const { id } = state.picture;
  if (!histories.has(id)) histories.set(id, { undo: [], redo: [] });
  return histories.get(id);
}

const snapshot = (withScheme) =>
  structuredClone({ shapes: state.shapes, ...(withScheme && { scheme: state.scheme }) });

/** Comes before each edit. Only a step that changes the scheme takes the scheme back. */
export function beginEdit({ ofScheme = false } = {}) {
  const own = stacks();
  own.undo = [...own.undo.slice(-MOST_STEPS), snapshot(ofScheme)];
  own.redo = [];
  state.proposedBy = null;
  markEdited();
}

/** For when every picture's points have changed. */
export const forgetHistory = () => histories.clear();

/** Comes after an edit. */
export function endEdit(values) {
  markEdited();
  change(values);
  return save();
}

/** Whether there is a step to "undo" or "redo". None may change a number of points that is fixed. */
export function canStep(direction) {
  const step = state.picture && stacks()[direction].at(-1);
  if (!step) return false;
  const count = (step.scheme ?? state.scheme).names.length;
  if (state.countIsFixed && count !== state.scheme.names.length) return false;
  return step.shapes.every((shape) => shape.points.length === count);
}

export function step(direction) {
  const own = stacks();
  const restored = own[direction].pop();
  own[direction === "undo" ? "redo" : "undo"].push(snapshot("scheme" in restored));
  const active = Math.max(0, Math.min(state.active, restored.shapes.length - 1));
  const selected = restored.shapes[active]?.points[state.selected] ? state.selected : null;
  return endEdit({ ...restored, active, selected, hovered: null, proposedBy: null });
}
