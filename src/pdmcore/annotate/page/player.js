// Playing a video with its tracks, which are the very ones that will be exported.
import { Imagery } from "./imagery.js";
import { complain } from "./notices.js";
import { open, settle } from "./pictures.js";
import { call } from "./server.js";
import { change, state } from "./state.js";
import { showWhole } from "./view.js";

let latest = 0; // counts the runs of frames; starting one ends the last
let asking = Promise.resolve();

/** The video and the frame that are being played or corrected. */
export const place = () => state.playing ?? state.correcting;

async function fetchFrame(video, frame) {
  // The server decodes forwards, so it is asked for one frame at a time.
  asking = asking
    .catch(() => {})
    .then(() => call("POST", `videos/${video}/frames/${frame}/playing`));
  const answer = await asking;
  if (!answer) return null;
  const { timeline } = state;
  const isStale = timeline?.video !== video || timeline.revision !== answer.revision;
  const jpeg = Uint8Array.from(atob(answer.jpeg), (letter) => letter.charCodeAt(0));
  return {
    ...answer,
    timeline: isStale ? { ...(await call("POST", `videos/${video}/timeline`)), video } : timeline,
    bitmap: await createImageBitmap(new Blob([jpeg])),
  };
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
    const isAnother = place()?.video !== video;
    change({
      playing: { video, frame: shown.frame, isRunning },
      correcting: null,
      timeline: shown.timeline,
      imagery: new Imagery(shown.bitmap),
      shapes: shown.tracks.map((one) => ({ ...one, pinned: one.points.map(() => false) })),
      active: 0,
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

/** Shows a frame, once any edits are on disk, and plays on from it if `isRunning`. */
export async function show(video, frame, isRunning = false) {
  if (!state.playing && !(await settle())) return;
  await run(video, frame, isRunning).catch((error) => {
    pause();
    complain(error);
  });
}

export function pause() {
  latest++;
  change({ playing: state.playing && { ...state.playing, isRunning: false }, busy: false });
}

export function play() {
  const { video, frame } = state.picture;
  const playable = state.status.canTrack || state.status.tracked[video];
  if (video !== undefined && playable) return show(video, frame, true);
  return show(Math.max(state.status.tracked.findIndex(Boolean), 0), 0, true);
}

export function togglePause() {
  const { video, frame, isRunning } = state.playing;
  const isAtEnd = frame + 1 >= state.overview.videos[video].length;
  return isRunning ? pause() : show(video, isAtEnd ? 0 : frame + 1, true);
}

export function stepFrame(by) {
  const { video, frame } = state.playing;
  const last = state.overview.videos[video].length - 1;
  return show(video, Math.min(Math.max(frame + by, 0), last));
}

export async function leave() {
  pause();
  await open(state.picture.id);
  showWhole();
}
