// The player's controls: the timeline of confidence, and the list of objects.
import { byId, element, setText } from "./dom.js";
import { complain } from "./notices.js";
import { objectColour } from "./painting.js";
import { pause, place, show } from "./player.js";
import { rename } from "./proofreading.js";
import { change, onChange, state } from "./state.js";

const MARKS = 8; // pixels at the top, for the doubtful stretches, the labels and the swaps
const DOUBTFUL = "#ff5d73";
const seek = byId("seek");
const videos = byId("videos");
const list = byId("tracked");

seek.addEventListener("input", () => state.playing && pause());
seek.addEventListener("change", () => show(place().video, seek.valueAsNumber));
videos.addEventListener("change", () => show(videos.selectedIndex, 0, true));
addEventListener("resize", () => change());

function paintTimeline({ confidence, doubtful, labelled, swaps }, length) {
  const canvas = byId("timeline");
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  const row = (height - MARKS) / confidence.length;
  for (const [column, levels] of confidence.entries()) {
    context.fillStyle = objectColour(column);
    const step = width / levels.length;
    for (const [at, level] of levels.entries()) {
      const tall = level < 0 ? 0 : Math.max(level * (row - 2), 1);
      context.fillRect(at * step, MARKS + (column + 1) * row - tall, Math.max(step, 1), tall);
    }
  }
  const mark = (first, last, colour, tall) => {
    context.fillStyle = colour;
    const wide = Math.max(((last + 1 - first) / length) * width, 2);
    context.fillRect((first / length) * width, 0, wide, tall);
  };
  for (const [first, last] of doubtful) mark(first, last, DOUBTFUL, MARKS - 3);
  for (const frame of labelled) mark(frame, frame, "#3ddc97", MARKS - 3);
  for (const frame of swaps) mark(frame, frame, "#fff8", height);
}

function objectRow(column) {
  const tick = element("input", { type: "checkbox", ariaLabel: `Swap object ${column + 1}` });
  tick.addEventListener("change", () => {
    state.ticked[tick.checked ? "add" : "delete"](column);
    tick.blur();
    change();
  });
  const name = element("input", { ariaLabel: `Name of object ${column + 1}`, spellcheck: false });
  name.addEventListener("change", () => rename(column, name.value).catch(complain));
  name.addEventListener("keydown", ({ key }) => key === "Enter" && name.blur());
  const dot = element("span", { className: "dot" });
  dot.style.background = objectColour(column);
  return element("li", {}, tick, dot, name, element("span", { className: "faint" }));
}

function remark(shape) {
  if (!shape) return "absent";
  return shape.mended ? "filled in" : `${Math.round(shape.confidence * 100)}% sure`;
}

function listObjects({ names, doubtful, revision, video }) {
  while (list.children.length > names.length) list.lastChild.remove();
  while (list.children.length < names.length) list.append(objectRow(list.children.length));
  for (const [column, { children }] of [...list.children].entries()) {
    const [tick, , name, note] = children;
    tick.hidden = names.length < 3;
    if (document.activeElement !== name) name.value = names[column];
    setText(note, remark(state.shapes.find((shape) => shape.column === column)));
  }
  const count = doubtful.length;
  setText(byId("doubts"), `${count} doubtful ${count === 1 ? "stretch" : "stretches"}`);
  const { exported } = state;
  const isCurrent = exported?.video === video && exported.revision === revision;
  setText(byId("exported"), isCurrent ? `Exported to ${exported.path}` : "");
}

let painted = [];
let shownFrame = null;

onChange(() => {
  const { playing, timeline, status } = state;
  const at = place();
  byId("player").hidden = !at;
  byId("strip").hidden = Boolean(at);
  byId("playing").hidden = byId("tracks").hidden = !playing;
  byId("shape").hidden = Boolean(playing);
  byId("tracking").hidden = status.tracking === null;
  byId("tracked-share").value = status.tracking ?? 0;
  if (!at) return;
  const all = state.overview.videos;
  if (videos.length === 0) videos.append(...all.map(({ name }) => element("option", {}, name)));
  videos.hidden = all.length < 2;
  videos.selectedIndex = at.video;
  seek.max = all[at.video].length - 1;
  if (shownFrame !== at.frame) seek.value = at.frame;
  shownFrame = at.frame;
  const wanted = [timeline, seek.clientWidth];
  if (wanted.some((value, index) => value !== painted[index]))
    paintTimeline(timeline, all[at.video].length);
  painted = wanted;
  if (!playing) return;
  listObjects(timeline);
  setText(byId("frame"), `frame ${at.frame} of ${all[at.video].length}`);
  setText(byId("pause"), playing.isRunning ? "Pause" : "Play");
});
