// Zoom and pan: where the picture's pixels fall on the stage.
import { byId } from "./dom.js";
import { between, clamp, corners, minus } from "./geometry.js";
import { redraw, state } from "./state.js";

const MOST_ZOOM = 64;
const LEAST_SHARE = 0.3; // of the zoom that shows the whole picture
const WHOLE_FILL = 0.97; // of the stage
const OBJECT_FILL = 0.8;
const EDGE = 60; // pixels; a point nearer than this to the stage's edge is brought into view

export class View {
  /** `middle` is the point of the picture that lies in the middle of a window of this size. */
  constructor(size, middle, scale) {
    Object.assign(this, { size, middle, scale });
  }

  toScreen(point) {
    return minus(point, this.middle).map(
      (offset, axis) => offset * this.scale + this.size[axis] / 2,
    );
  }

  toPicture(place) {
    return place.map(
      (value, axis) => (value - this.size[axis] / 2) / this.scale + this.middle[axis],
    );
  }
}

export const view = new View([1, 1], [0, 0], 1);
let showsWhole = true;

const scaleFor = (sides) => Math.min(view.size[0] / sides[0], view.size[1] / sides[1]);

function moveTo(middle, scale) {
  if (!state.imagery) return;
  const { size } = state.imagery;
  view.scale = clamp(scale, Math.min(1, LEAST_SHARE * scaleFor(size)), MOST_ZOOM);
  view.middle = middle.map((value, axis) => clamp(value, -size[axis] / 2, size[axis] * 1.5));
  showsWhole = false;
  redraw();
}

export function showWhole() {
  if (!state.imagery) return;
  const { size } = state.imagery;
  moveTo(between([-1, -1], size, 0.5), WHOLE_FILL * scaleFor(size));
  showsWhole = true;
}

export function showPoints(points) {
  const [low, high] = corners(points);
  moveTo(between(low, high, 0.5), OBJECT_FILL * scaleFor(minus(high, low)));
}

/** Zooms, and keeps the point `about` where it is on the screen. */
export function zoom(factor, about = view.middle) {
  const before = view.scale;
  moveTo(view.middle, before * factor);
  moveTo(between(about, view.middle, before / view.scale), view.scale);
}

/** Moves the picture by so many of the screen's pixels. */
export function pan(shift) {
  moveTo(
    view.middle.map((value, axis) => value - shift[axis] / view.scale),
    view.scale,
  );
}

export function bringIntoView(point) {
  const isNearEdge = (value, axis) => value < EDGE || value > view.size[axis] - EDGE;
  if (!showsWhole && view.toScreen(point).some(isNearEdge)) moveTo(point, view.scale);
}

new ResizeObserver(([{ contentRect }]) => {
  view.size = [Math.max(contentRect.width, 1), Math.max(contentRect.height, 1)];
  if (showsWhole) showWhole();
  redraw();
}).observe(byId("stage"));
