// Drawing shapes, and whatever is being sketched, over the picture.
import { clamp, corners, longerSide, minus } from "./geometry.js";
import { state } from "./state.js";

// A point's expected error, as a share of the object's size, at which it is green and red.
// The server makes every model's expected errors as large as its real ones.
const SURE = 0.015;
const LOST = 0.12;
const GREEN_HUE = 155;
const RED_HUE = -8;
const RADIUS = 3.5; // pixels; a doubtful point is larger too, for those who cannot tell the colours
const DOUBT_RADIUS = 2;
const SHADOW = "#0008";
const CONTOUR = "#a8d4ff";
const PAIR = "#d9a6ff";
const UNKNOWN = "#8b95a3";
// Okabe and Ito's colours, which most colour-blind people tell apart. Further objects get hues.
const OBJECTS = ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00"];
const GOLDEN_ANGLE = 137.5;

export const objectColour = (column) => OBJECTS[column] ?? `hsl(${column * GOLDEN_ANGLE} 80% 65%)`;

/** Each point's doubt, from 0 to 1. */
export function doubtLevels(shape) {
  const size = longerSide(shape.points) || 1;
  const level = (doubt) => clamp(Math.log(doubt / size / SURE) / Math.log(LOST / SURE), 0, 1);
  return shape.doubt.map((doubt, index) => (shape.pinned[index] ? 0 : level(doubt)));
}

export function colourOf(shape, index, level) {
  if (shape.sight[index] === "absent") return UNKNOWN;
  if (state.playing) return objectColour(shape.column);
  if (shape.pinned[index]) return "#fff";
  if (!shape.doubt[index]) return UNKNOWN;
  return `hsl(${GREEN_HUE + (RED_HUE - GREEN_HUE) * level} 95% 58%)`;
}

/** Strokes the path over a dark edge, so that it shows on any picture. */
function stroke(context, colour, width) {
  for (const [style, extra] of [
    [SHADOW, 1.5],
    [colour, 0],
  ]) {
    Object.assign(context, { strokeStyle: style, lineWidth: width + extra });
    context.stroke();
  }
}

function line(context, places, colour, dashes = []) {
  context.beginPath();
  for (const place of places) context.lineTo(...place);
  context.setLineDash(dashes);
  stroke(context, colour, 1.4);
  context.setLineDash([]);
}

function ring(context, [x, y], radius) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
}

function cross(context, [x, y], radius) {
  context.beginPath();
  for (const slope of [1, -1]) {
    context.moveTo(x - radius, y - slope * radius);
    context.lineTo(x + radius, y + slope * radius);
  }
}

function paintPoint(context, place, sight, colour, radius) {
  if (sight === "absent") cross(context, place, radius);
  else ring(context, place, sight === "covered" ? radius + 1.5 : radius);
  stroke(context, colour, sight === "visible" ? 0.5 : 1.5);
  context.fillStyle = colour;
  if (sight === "visible") context.fill();
}

function paintName(context, [x, y], text, colour = "#fff") {
  Object.assign(context, {
    font: "12px system-ui",
    lineWidth: 3,
    strokeStyle: SHADOW,
    fillStyle: colour,
  });
  context.strokeText(text, x + 10, y - 8);
  context.fillText(text, x + 10, y - 8);
}

function paintLinks(context, shape, places) {
  for (const { points, closed } of state.scheme.contours) {
    const path = closed ? [...points, points[0]] : points;
    const present = path.filter((index) => shape.sight[index] !== "absent");
    line(
      context,
      present.map((index) => places[index]),
      state.playing ? objectColour(shape.column) : CONTOUR,
    );
  }
  if (state.tool !== "pair") return;
  state.scheme.mirror?.forEach((twin, index) => {
    if (index < twin) line(context, [places[index], places[twin]], PAIR, [4, 4]);
  });
}

/** A tracked object's name, and where it has been. */
function paintTrack(context, view, { column, trail, points }) {
  const colour = objectColour(column);
  const path = state.playing ? trail : [];
  line(
    context,
    path.map((point) => view.toScreen(point)),
    colour,
    [2, 3],
  );
  const [[left, top]] = corners(points);
  paintName(context, view.toScreen([left, top]), state.timeline.names[column], colour);
}

function paintShape(context, view, shape, number) {
  const isActive = number === state.active;
  const places = shape.points.map((point) => view.toScreen(point));
  const levels = doubtLevels(shape);
  context.globalAlpha = isActive || state.playing ? 1 : 0.6;
  const isTracked = (state.playing || state.correcting) && shape.column !== undefined;
  if (isTracked) paintTrack(context, view, shape);
  paintLinks(context, shape, places);
  places.forEach((place, index) => {
    if (state.playing && shape.sight[index] === "absent") return;
    const colour = colourOf(shape, index, levels[index]);
    paintPoint(context, place, shape.sight[index], colour, RADIUS + DOUBT_RADIUS * levels[index]);
    const isSelected = isActive && index === state.selected;
    const isHovered = state.hovered?.shape === number && state.hovered.point === index;
    if (isSelected || isHovered) {
      ring(context, place, 10);
      stroke(context, "#fff", isSelected ? 1.5 : 0.7);
    }
    if (isSelected || isHovered || (isActive && state.options.names))
      paintName(context, place, state.scheme.names[index] || String(index));
  });
  context.globalAlpha = 1;
}

function paintSketch(context, view) {
  const { sketch, tool, selected, pointer } = state;
  const from = state.shapes[state.active]?.points[selected];
  if (sketch?.box) {
    const [start, end] = sketch.box.map((point) => view.toScreen(point));
    context.beginPath();
    context.rect(...start, ...minus(end, start));
    stroke(context, "#fff", 1);
  } else if (sketch?.line) {
    line(
      context,
      sketch.line.map((point) => view.toScreen(point)),
      "#fff",
    );
  } else if ((tool === "join" || tool === "pair") && from && pointer) {
    line(
      context,
      [view.toScreen(from), view.toScreen(pointer)],
      tool === "join" ? CONTOUR : PAIR,
      [3, 5],
    );
  }
}

export function paintShapes(context, view) {
  if (state.options.hidden) return;
  context.lineJoin = "round";
  for (const [number, shape] of state.shapes.entries()) paintShape(context, view, shape, number);
  paintSketch(context, view);
}

/** The magnifier's: contours, and sights that leave the very pixel bare. */
export function paintSights(context, view) {
  for (const shape of state.options.hidden ? [] : state.shapes) {
    const places = shape.points.map((point) => view.toScreen(point));
    const levels = doubtLevels(shape);
    context.globalAlpha = 0.6;
    paintLinks(context, shape, places);
    context.globalAlpha = 1;
    places.forEach((place, index) => {
      ring(context, place, 5);
      stroke(context, colourOf(shape, index, levels[index]), 1.5);
    });
  }
  const [x, y] = view.toScreen(view.middle);
  for (const [across, down] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    line(
      context,
      [10, 26].map((reach) => [x + across * reach, y + down * reach]),
      "#fff",
    );
  }
}
