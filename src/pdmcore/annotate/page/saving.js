// Putting edits on disk, one at a time. The page says "Saved" only once the server has.
import { byId } from "./dom.js";
import { call } from "./server.js";
import { state } from "./state.js";

const RETRY_AFTER = 2000; // milliseconds

let queue = Promise.resolve();
let revisions = {}; // of the open picture and of the scheme, as the server last gave them
let savedScheme = "";
let edits = 0; // made so far
let savedEdits = 0;
let retry;
let conflictHandler;

const meaningOf = ({ names, contours, mirror }) => JSON.stringify([names, contours, mirror]);

/** `handler` must bring in the picture as it now is on disk. */
export function onConflict(handler) {
  conflictHandler = handler;
}

/** Takes a picture that has just come from the server as saved. */
export function startFrom({ revision, scheme }) {
  revisions = { revision, schemeRevision: scheme.revision };
  savedScheme = meaningOf(scheme);
  savedEdits = edits;
  show("saved", revision > 0 ? "Saved" : "");
}

export const schemeRevision = () => revisions.schemeRevision;

function show(kind, text) {
  byId("saved").dataset.state = kind;
  byId("saved").textContent = text;
}

async function put(action) {
  const sent = edits;
  const meaning = meaningOf(state.scheme);
  const shapes = state.shapes.filter((shape) => shape.points.length > 0);
  const body = { action, shapes, revision: revisions.revision, inTurn: state.options.inTurn };
  if (meaning !== savedScheme || (action === "accept" && !state.countIsFixed)) {
    const template = state.shapes[0]?.points ?? state.scheme.template;
    body.scheme = { ...state.scheme, template, revision: revisions.schemeRevision };
  }
  const answer = await call("PUT", `pictures/${state.picture.id}`, body);
  revisions.revision = answer.revision;
  if (body.scheme) revisions.schemeRevision = answer.schemeRevision;
  savedScheme = meaning;
  savedEdits = sent;
  if (savedEdits === edits) show("saved", "Saved");
  return answer;
}

async function attempt(action) {
  clearTimeout(retry);
  if (action === "edit" && savedEdits === edits) return {};
  try {
    return await put(action);
  } catch (error) {
    show("failed", `Not ${action === "accept" ? "accepted" : "saved"}: ${error.message}`);
    if (error.isConflict) await conflictHandler(error).catch(() => {});
    else if (savedEdits !== edits) retry = setTimeout(save, RETRY_AFTER);
    return null;
  }
}

/** Sends "edit", "accept" or "skip". Gives the server's answer, or null if it failed. */
export function save(action = "edit") {
  queue = queue.then(() => attempt(action));
  return queue;
}

/** Notes that the open picture has changed. */
export function markEdited() {
  edits++;
  if (byId("saved").dataset.state !== "failed") show("saving", "Saving…");
}

addEventListener("beforeunload", (event) => {
  if (savedEdits !== edits) event.preventDefault();
});
