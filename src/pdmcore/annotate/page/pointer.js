// The mouse, a pen or a finger on the stage. A gesture has `move`, and `end` or `click`.
import { pinAt, proposeAt, putSelected, select } from "./correcting.js";
import { join, pair, placePoint, trace } from "./designing.js";
import { byId } from "./dom.js";
import { refit, refitted } from "./fitting.js";
import { distance, minus, plus, rounded } from "./geometry.js";
import { beginEdit, endEdit } from "./history.js";
import { complain } from "./notices.js";
import { addPoint } from "./rearranging.js";
import { measuring } from "./ruler.js";
import { activeShape, change, redraw, state } from "./state.js";
import { pan, view, zoom } from "./view.js";

const GRAB_RADIUS = 11; // pixels on the screen
const PLACING_RADIUS = 4; // less while placing, as the next point may lie close to the last
const CLICK_RADIUS = 3; // a press that moves less than this is a click
const LEAST_BOX = 12;
const ZOOM_PER_PIXEL = 0.002; // of a wheel's scrolling
const PINCH_GAIN = 5;
const PIXELS_PER_LINE = 30;
const [MAIN_BUTTON, MIDDLE_BUTTON] = [0, 1];

const stage = byId("stage");
let pressed = null;

function placeOf(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

const canEdit = () => !state.busy && !state.playing && state.imagery !== null;

/** The nearest point within reach. Of those that lie together, the selected one. */
function pointAt(place) {
  if (!canEdit() || state.options.hidden) return null;
  let nearest = null;
  let least = state.tool === "place" ? PLACING_RADIUS : GRAB_RADIUS;
  for (const [shape, { points }] of state.shapes.entries()) {
    for (const [point, position] of points.entries()) {
      const isFavoured = shape === state.active && point === state.selected && !state.tool;
      const gap = distance(view.toScreen(position), place) - (isFavoured ? CLICK_RADIUS : 0);
      if (gap < least) [nearest, least] = [{ shape, point }, gap];
    }
  }
  return nearest;
}

function draggingPoint({ shape: number, point }, from) {
  const shape = state.shapes[number];
  const start = { points: [...shape.points], doubt: shape.doubt };
  return {
    begin() {
      select(point, number);
      beginEdit();
      change({ dragging: true });
    },
    move(to, event) {
      pinAt(shape, point, plus(start.points[point], minus(to, from)));
      if (!event.altKey) refit(shape, { start, since: event.timeStamp });
    },
    async end() {
      change({ dragging: false });
      await refitted();
      endEdit();
    },
    click() {
      if (state.tool === "join") join(point);
      else if (state.tool === "pair") pair(point);
      else select(point, number);
    },
  };
}

function draggingShape({ shape: number }, from) {
  const shape = state.shapes[number];
  const start = shape.points;
  return {
    begin() {
      select(null, number);
      beginEdit();
    },
    move(to) {
      shape.points = start.map((point) => rounded(plus(point, minus(to, from))));
      shape.doubt = shape.doubt.map(() => 0); // What was known of its old place no longer holds.
    },
    end: () => refit(shape).then(() => endEdit()),
  };
}

function drawingBox(from) {
  return {
    move(to) {
      state.sketch = { box: [from, to] };
    },
    async end(to) {
      const isLarge = minus(to, from).every((side) => Math.abs(side) * view.scale > LEAST_BOX);
      if (isLarge) await proposeAt(state.active, [from, to]);
    },
  };
}

function tracing(from) {
  const line = [from];
  return {
    move(to) {
      line.push(to);
      state.sketch = { line };
    },
    end: () => trace(line),
  };
}

function panning(from, event) {
  return {
    move: (_, moved) => pan(minus(placeOf(moved), view.toScreen(from))),
    click() {
      if (event.button !== MAIN_BUTTON || !canEdit()) return;
      if (state.tool === "place") return state.countIsFixed ? addPoint(from) : placePoint(from);
      change({ selected: null });
    },
  };
}

function gestureFor(event, place) {
  const from = view.toPicture(place);
  if (event.button === MIDDLE_BUTTON || !canEdit()) return panning(from, event);
  if (state.measuring) return measuring(from);
  const hit = event.altKey && state.tool === "place" ? null : pointAt(place);
  if (event.shiftKey && hit) return draggingShape(hit, from);
  if (event.shiftKey && state.scheme.names.length > 2) return drawingBox(from);
  if (hit) return draggingPoint(hit, from);
  return state.tool === "trace" ? tracing(from) : panning(from, event);
}

export const isPressed = () => pressed !== null;

stage.addEventListener("pointerdown", (event) => {
  if (pressed || event.button > MIDDLE_BUTTON) return;
  const place = placeOf(event);
  stage.setPointerCapture(event.pointerId);
  state.proposedBy = null;
  pressed = { id: event.pointerId, place, gesture: gestureFor(event, place), hasMoved: false };
});

function follow(event) {
  const place = placeOf(event);
  if (!pressed) {
    state.hovered = pointAt(place);
  } else if (pressed.id === event.pointerId) {
    if (!pressed.hasMoved && distance(place, pressed.place) >= CLICK_RADIUS) {
      pressed.hasMoved = true;
      pressed.gesture.begin?.();
    }
    if (pressed.hasMoved) pressed.gesture.move(view.toPicture(place), event);
  }
  state.pointer = view.toPicture(place);
  redraw();
}

// A plain move waits for the next frame. A raw one does not, so its fit can be in that very frame.
stage.addEventListener("onpointerrawupdate" in stage ? "pointerrawupdate" : "pointermove", follow);

async function release(event) {
  if (pressed?.id !== event.pointerId) return;
  const { gesture, hasMoved } = pressed;
  pressed = null;
  change({ sketch: null });
  if (hasMoved) await gesture.end?.(state.pointer);
  else if (event.type === "pointerup") await gesture.click?.();
}

for (const type of ["pointerup", "pointercancel"]) {
  stage.addEventListener(type, (event) => release(event).catch(complain));
}

stage.addEventListener("pointerleave", () => change({ pointer: null, hovered: null }));

stage.addEventListener("contextmenu", (event) => {
  event.preventDefault();
  if (canEdit() && activeShape()?.points[state.selected])
    putSelected(view.toPicture(placeOf(event)));
});

stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels =
      event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE);
    const gain = event.ctrlKey ? PINCH_GAIN : 1; // A pinch on a touchpad comes as this.
    zoom(Math.exp(-pixels * gain * ZOOM_PER_PIXEL), view.toPicture(placeOf(event)));
  },
  { passive: false },
);
