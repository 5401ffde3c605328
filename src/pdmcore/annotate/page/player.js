// Playing a video with the model's tracks, and stopping to correct a frame.
import { byId, element } from "./dom.js";
import { shapeOf } from "./fitting.js";
import { Imagery } from "./imagery.js";
import { complain } from "./notices.js";
import { open, settle } from "./pictures.js";
import { loadOverview } from "./polling.js";
import { call } from "./server.js";
import { change, onChange, state } from "./state.js";
import { showWhole } from "./view.js";

const seek = byId("seek");
const videos = byId("videos");
let latest = 0; // counts the runs of frames; starting one ends the last
let asking = Promise.resolve();

async function fetchFrame(video, frame) {
  // The server goes through a video forwards, so it is asked for one frame at a time.
  asking = asking
    .catch(() => {})
    .then(() => call("POST", `videos/${video}/frames/${frame}/playing`));
  const answer = await asking;
  if (!answer) return null;
  const jpeg = Uint8Array.from(atob(answer.jpeg), (letter) => letter.charCodeAt(0));
  return { ...answer, bitmap: await createImageBitmap(new Blob([jpeg])) };
}

async function run(video, first, isRunning) {
  const ticket = ++latest;
  const interval = 1000 / state.overview.videos[video].fps;
  let wanted = first;
  do {
    const due = new Promise((resolve) => setTimeout(resolve, wanted === first ? 0 : interval));
    const [shown] = await Promise.all([fetchFrame(video, wanted), due]);
    if (ticket !== latest || (!state.playing && wanted !== first)) return;
    if (!shown) return pause();
    const isAnother = state.playing?.video !== video;
    change({
      playing: { video, frame: shown.frame, isRunning },
      imagery: new Imagery(shown.bitmap),
      shapes: shown.tracks.map(shapeOf),
      selected: null,
      proposedBy: null,
      problem: null,
      tool: null,
      busy: false,
    });
    if (isAnother) showWhole();
    wanted = shown.frame + 1;
  } while (isRunning);
}

function start(video, frame, isRunning) {
  run(video, frame, isRunning).catch((error) => {
    pause();
    complain(error);
  });
}

function pause() {
  latest++;
  change({ playing: state.playing && { ...state.playing, isRunning: false }, busy: false });
}

export async function play() {
  if (await settle()) start(state.picture.video ?? 0, state.picture.frame ?? 0, true);
}

export function togglePause() {
  const { video, frame, isRunning } = state.playing;
  const isAtEnd = frame + 1 >= state.overview.videos[video].length;
  if (isRunning) pause();
  else start(video, isAtEnd ? 0 : frame + 1, true);
}

export const stepFrame = (by) =>
  start(state.playing.video, Math.max(state.playing.frame + by, 0), false);

export async function leave(id = state.picture.id, options = {}) {
  pause();
  await open(id, options);
  showWhole();
}

export async function correctFrame() {
  pause();
  const { video, frame } = state.playing;
  const tracks = state.shapes.length > 0 ? state.shapes : null;
  const { id } = await call("POST", `videos/${video}/frames/${frame}/picture`);
  await loadOverview();
  await leave(id, { start: tracks });
}

seek.addEventListener("input", pause);
seek.addEventListener("change", () => start(state.playing.video, seek.valueAsNumber, false));
videos.addEventListener("change", () => start(videos.selectedIndex, 0, true));

let shownFrame = null;

onChange(() => {
  const { playing } = state;
  byId("player").hidden = !playing;
  if (!playing) return;
  const all = state.overview.videos;
  if (videos.length === 0) videos.append(...all.map(({ name }) => element("option", {}, name)));
  videos.hidden = all.length < 2;
  videos.selectedIndex = playing.video;
  seek.max = all[playing.video].length - 1;
  if (shownFrame !== playing.frame) seek.value = playing.frame;
  shownFrame = playing.frame;
  byId("frame").textContent =
    `frame ${playing.frame}${state.shapes.length ? "" : ", nothing held"}`;
  byId("pause").textContent = playing.isRunning ? "Pause" : "Play";
});
