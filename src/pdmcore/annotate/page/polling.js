// Keeping up with the server: the pictures' states, the draft and the final training.
import { loadPreview } from "./imagery.js";
import { call } from "./server.js";
import { change, state } from "./state.js";

const WHILE_LEARNING = 120; // milliseconds
const OTHERWISE = 1000;

let timer;
let latest = 0;
let fetchedAhead = null;

export async function loadOverview() {
  change({ overview: await call("GET", "overview") });
}

async function update(ticket) {
  const query = new URLSearchParams();
  if (state.picture) query.set("after", state.picture.id);
  if (state.options.inTurn) query.set("inTurn", "");
  const status = await call("GET", `status?${query}`);
  if (status.states.length !== state.overview?.pictures.length) await loadOverview();
  if (ticket !== latest) return;
  change({ status });
  if (status.offer !== null && status.offer !== fetchedAhead && !status.draft.learning) {
    fetchedAhead = status.offer;
    loadPreview(status.offer);
  }
}

const isWaiting = () => state.status?.draft.learning || state.status?.tracking > 0;

/** Asks now, and from then on by itself. */
export async function poll() {
  const ticket = ++latest;
  clearTimeout(timer);
  try {
    await update(ticket);
    if (state.outage) change({ outage: null });
  } catch (error) {
    change({ outage: error.message });
  }
  if (ticket === latest) timer = setTimeout(poll, isWaiting() ? WHILE_LEARNING : OTHERWISE);
}
