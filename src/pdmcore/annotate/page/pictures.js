// Opening pictures, and accepting or skipping them.
import { proposal, refitted, shapeOf } from "./fitting.js";
import { between, centre, distance } from "./geometry.js";
import { beginEdit } from "./history.js";
import { Imagery, loadPreview } from "./imagery.js";
import { complain, tell } from "./notices.js";
import { poll } from "./polling.js";
import { onConflict, save, startFrom } from "./saving.js";
import { call } from "./server.js";
import { change, onChange, redraw, state } from "./state.js";
import { showWhole } from "./view.js";

const LEAST_POINTS = 3;
const GLIDE = 250; // milliseconds; Enter is ignored meanwhile, so nothing unseen is accepted

const visited = [];
let latest = 0; // counts the pictures that were asked for; only the last is shown
let heading = null; // the picture that is being opened

/** The values of `state` for a picture. `start` are shapes to show in place of a proposal. */
async function load(id, start) {
  const [work, preview] = await Promise.all([call("GET", `pictures/${id}`), loadPreview(id)]);
  const { scheme, countIsFixed, scale } = work;
  let shapes = work.shapes ?? start;
  let proposedBy = null;
  if (scheme.names.length === 0) {
    shapes = [shapeOf({ points: [], doubt: [] })];
  } else if (!shapes || (shapes.length === 0 && !countIsFixed)) {
    ({ shapes, version: proposedBy } = await proposal(id));
  }
  const tool = countIsFixed ? null : (state.tool ?? "place");
  const imagery = new Imagery(preview, work.size, id);
  return {
    work,
    values: { scheme, countIsFixed, scale, shapes, proposedBy, tool, imagery, problem: null },
  };
}

async function show(id, start = null, correcting = state.correcting) {
  const ticket = ++latest;
  const { work, values } = await load(id, start).catch((error) => ({
    values: { problem: error.message, imagery: null, shapes: [], proposedBy: null },
  }));
  if (ticket !== latest) return;
  if (work) startFrom(work);
  const isAnother = state.picture?.id !== id;
  const picture = state.overview.pictures.find((one) => one.id === id);
  change({
    ...values,
    picture,
    active: 0,
    selected: null,
    hovered: null,
    playing: null,
    correcting,
    measuring: false,
    busy: false,
  });
  if (isAnother && !correcting) showWhole();
  history.replaceState(null, "", `#${id}`);
  poll();
}

/** Waits for the open picture's edits to be on disk, and says whether they are. */
export async function settle() {
  change({ busy: true });
  await refitted();
  if (await save()) return true;
  change({ busy: false });
  return false;
}

export async function open(id, { start = null, isReturn = false, correcting = null } = {}) {
  heading = id;
  if (!(await settle())) return;
  if (state.picture && state.picture.id !== id && !isReturn) visited.push(state.picture.id);
  await show(id, start, correcting);
}

export const canGoBack = () => visited.length > 0;
export const goBack = () => open(visited.pop(), { isReturn: true });

export function stepAlong(by) {
  const { pictures } = state.overview;
  const from = state.busy ? heading : state.picture.id;
  const following = pictures[pictures.findIndex((one) => one.id === from) + by];
  return following && open(following.id);
}

/** Sends "accept" or "skip", and goes on to the picture that the server offers. */
export async function finish(action) {
  if (state.problem) return state.status.offer === null ? undefined : open(state.status.offer);
  if (action === "accept" && state.scheme.names.length < LEAST_POINTS) {
    return tell(`Place ${LEAST_POINTS} points or more first.`);
  }
  const { id } = state.picture;
  heading = id;
  if (!(await settle())) return;
  const answer = await save(action);
  if (!answer) return change({ busy: false });
  if (heading !== id) return; // The user has already chosen another.
  if (answer.next === null) tell("That was the last picture. Press T to train the final model.");
  await open(answer.next ?? id);
}

function glide(shape, to) {
  const from = shape.points;
  const began = performance.now();
  return new Promise((resolve) => {
    const timer = setInterval(() => {
      const share = Math.min((performance.now() - began) / GLIDE, 1);
      shape.points = share < 1 ? from.map((point, index) => between(point, to[index], share)) : to;
      redraw();
      if (share === 1) resolve(clearInterval(timer));
    });
  });
}

let renewing = false;

/** Swaps a proposal that nobody has touched for that of a newer model. */
async function renew() {
  const { picture, shapes } = state;
  const { shapes: newer, version } = await proposal(picture.id);
  if (state.shapes !== shapes || state.proposedBy === null || state.busy) return;
  const ticket = latest;
  change({ busy: true });
  heading = picture.id;
  const gap = (one, other) => distance(centre(one.points), centre(other.points));
  const glides = newer.map((shape) => {
    const [nearest] = shapes.toSorted((one, other) => gap(one, shape) - gap(other, shape));
    const to = shape.points;
    shape.points = nearest.points;
    return glide(shape, to);
  });
  change({ shapes: newer, active: 0 });
  await Promise.all(glides);
  if (ticket === latest) change({ busy: false, proposedBy: version });
}

onChange(() => {
  const isStale = state.proposedBy !== null && state.proposedBy < state.status.draft.version;
  if (!isStale || state.busy || renewing) return;
  renewing = true;
  renew()
    .catch((error) => {
      state.proposedBy = null;
      complain(error);
    })
    .finally(() => {
      renewing = false;
    });
});

onConflict(async (error) => {
  beginEdit();
  await show(state.picture.id);
  tell(`Not saved: ${error.message}. This is how it is now; undo brings yours back.`, {
    warning: true,
  });
});
