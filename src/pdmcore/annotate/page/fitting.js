// Asking the model for a shape, and for the rest of one whose pins have moved.
import { complain } from "./notices.js";
import { call } from "./server.js";
import { onRedraw, redraw, state } from "./state.js";

export function shapeOf({ points, doubt }) {
  return { points, doubt, sight: points.map(() => "visible"), pinned: points.map(() => false) };
}

/** Gives shapes, and the version of the model that proposed them. A `request` is for one. */
export async function proposal(id, request = {}) {
  const answer = await call("POST", `pictures/${id}/proposal`, request);
  return { shapes: [answer, ...answer.others].map(shapeOf), version: answer.version };
}

let waiting = null; // the latest request; those before it are dropped
let running = null;
let movedAt = null; // the time of the pointer's move that the next frame will show the answer to

const isHeld = (shape, index) => shape.pinned[index] && shape.sight[index] !== "absent";

async function serve() {
  while (waiting) {
    const { id, shape, start, since } = waiting;
    waiting = null;
    const points = shape.points.map((point, index) =>
      isHeld(shape, index) ? point : start.points[index],
    );
    const fit = await call("POST", `pictures/${id}/refit`, {
      ...shape,
      points,
      doubt: start.doubt,
    });
    shape.points = shape.points.map((point, index) =>
      isHeld(shape, index) ? point : fit.points[index],
    );
    shape.doubt = fit.doubt;
    movedAt = since;
    redraw();
  }
}

/** Fits a shape's free points again. A drag gives one `start` throughout, so it can be taken back. */
export function refit(shape, { start = { ...shape }, since = null } = {}) {
  if (shape.points.every((_, index) => isHeld(shape, index))) return refitted();
  waiting = { id: state.picture.id, shape, start, since };
  running ??= serve()
    .catch(complain)
    .finally(() => {
      running = null;
    });
  return running;
}

/** Resolves when no fit is on its way. */
export const refitted = () => running ?? Promise.resolve();

// For the browser's performance tools, and the benchmark.
onRedraw(() => {
  if (movedAt === null) return;
  const start = movedAt;
  movedAt = null;
  queueMicrotask(() => {
    performance.measure("drag", { start });
    performance.clearMeasures("drag");
  });
});
