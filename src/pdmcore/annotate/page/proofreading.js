// Mending a video's tracks in the player, and exporting them.
import { byId } from "./dom.js";
import { tell } from "./notices.js";
import { open, settle } from "./pictures.js";
import { pause, place, show } from "./player.js";
import { loadOverview, poll } from "./polling.js";
import { save } from "./saving.js";
import { call } from "./server.js";
import { change, state } from "./state.js";

const showAgain = () => show(place().video, place().frame);

/** Asks the server for a change to the tracks, and then shows them as they are on disk. */
async function request(method, path, body) {
  pause();
  change({ busy: true });
  try {
    return await call(method, `videos/${state.playing.video}/${path}`, body);
  } finally {
    await showAgain();
  }
}

/** Goes to the start of the next doubtful stretch, or with `by` of -1 of the one before. */
export function goToDoubtful(by) {
  const { video, frame } = state.playing;
  const starts = state.timeline.doubtful.map(([first]) => first);
  const found = by > 0 ? starts.find((at) => at > frame) : starts.findLast((at) => at < frame);
  if (found !== undefined) return show(video, found);
  pause();
  tell(`No doubtful stretch comes ${by > 0 ? "after" : "before"} this frame.`);
}

/** The two objects that a swap is of: the only two, or those that are ticked. */
export function swapped() {
  const { names } = state.timeline;
  const columns = [...names.keys()];
  const chosen = names.length === 2 ? columns : columns.filter((at) => state.ticked.has(at));
  return chosen.length === 2 ? chosen : null;
}

export async function swap() {
  const objects = swapped();
  if (!objects) return tell("Tick the two objects that have changed places.");
  const { frame } = state.playing;
  await request("POST", `frames/${frame}/swap`, { objects, revision: state.timeline.revision });
  const [first, second] = objects.map((column) => state.timeline.names[column]);
  tell(`Saved: ${first} and ${second} are exchanged from frame ${frame} on. X takes it back.`);
}

export const rename = (column, name) =>
  request("PUT", "names", { names: state.timeline.names.with(column, name) });

export async function trackAgain() {
  await request("POST", "tracking");
  await poll();
}

export async function exportTracks() {
  const { path } = await request("POST", "export", { format: byId("format").value });
  change({ exported: { path, video: state.timeline.video, revision: state.timeline.revision } });
  tell(`Exported to ${path}`);
}

/** Makes the frame's objects ones that can be dragged. The player stays round them. */
export async function correctFrame() {
  pause();
  const { video, frame } = state.playing;
  const start = state.shapes.length > 0 ? state.shapes : null;
  change({ busy: true });
  try {
    const { id } = await call("POST", `videos/${video}/frames/${frame}/picture`);
    await loadOverview();
    await open(id, { start, correcting: { video, frame } });
  } finally {
    change({ busy: false });
  }
}

export async function acceptFrame() {
  if (!(await settle())) return;
  if (!(await save("accept"))) return change({ busy: false });
  await showAgain();
  await poll();
}

export const backToPlayer = showAgain;
