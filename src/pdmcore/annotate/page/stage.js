// The canvases. The picture has its own, which is painted only when it has moved.
import { byId } from "./dom.js";
import { paintShapes, paintSights } from "./painting.js";
import { activeShape, onRedraw, state } from "./state.js";
import { View, view } from "./view.js";

const MAGNIFIER_SIDE = 200; // as in the style sheet
const MAGNIFICATION = 3.5;
const KEEP_CLEAR = 270; // pixels; the magnifier changes corners if its subject comes this near

/** A canvas's context, cleared, in the units of CSS. */
function cleared(id, size) {
  const canvas = byId(id);
  const [width, height] = size.map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, ...size);
  return context;
}

let painted = [];

function paintPhoto() {
  const wanted = [
    state.imagery,
    state.tilesLoaded,
    view.scale,
    ...view.middle,
    ...view.size,
    devicePixelRatio,
  ];
  if (wanted.every((value, at) => value === painted[at])) return;
  painted = wanted;
  const context = cleared("photo", view.size);
  state.imagery?.draw(context, view);
}

/** What the magnifier looks at: the point in hand, or else what is under the pointer. */
function subject() {
  const selected = activeShape()?.points[state.selected];
  if (state.dragging) return selected;
  return state.pointer ?? selected;
}

function paintMagnifier() {
  const magnifier = byId("magnifier");
  const middle = state.options.magnifier && state.imagery && !state.playing && subject();
  magnifier.hidden = !middle;
  if (!middle) return;
  const [x, y] = view.toScreen(middle);
  if (y < KEEP_CLEAR && x > view.size[0] - KEEP_CLEAR) magnifier.classList.add("left");
  else if (x < view.size[0] / 2) magnifier.classList.remove("left");
  const near = new View([MAGNIFIER_SIDE, MAGNIFIER_SIDE], middle, view.scale * MAGNIFICATION);
  state.imagery.draw(cleared("near-photo", near.size), near);
  paintSights(cleared("near-overlay", near.size), near);
}

onRedraw(() => {
  paintPhoto();
  paintShapes(cleared("overlay", view.size), view);
  paintMagnifier();
  const isDrawing = state.tool === "place" || state.tool === "trace" || state.measuring;
  const cursor = state.hovered ? "pointer" : isDrawing ? "crosshair" : "grab";
  byId("stage").style.cursor = state.dragging ? "none" : cursor;
});
