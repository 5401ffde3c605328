// Adding, removing and moving points once there are labels. The server changes all of them.
import { putSelected } from "./correcting.js";
import { forgetHistory } from "./history.js";
import { tell } from "./notices.js";
import { open, settle } from "./pictures.js";
import { markEdited, schemeRevision } from "./saving.js";
import { call } from "./server.js";
import { change, state } from "./state.js";

const indices = () => [...state.scheme.names.keys()];

/** `order` has the old index of each point, or null for a new one. */
async function rearrange(order, selected) {
  const { picture, active, tool, correcting } = state;
  markEdited(); // A proposal is saved too, so that it comes back with the new points.
  if (!(await settle())) return false;
  try {
    await call("POST", "points", { order, revision: schemeRevision() });
    forgetHistory();
  } finally {
    await open(picture.id, { correcting });
  }
  change({ active, tool, selected });
  return true;
}

export async function addPoint(place) {
  if (!(await rearrange([...indices(), null], indices().length))) return;
  await putSelected(place);
  tell("In the other labels this point is absent until you place it.");
}

export async function removePoint() {
  const { selected } = state;
  const name = state.scheme.names[selected] || `point ${selected}`;
  if (confirm(`Remove ${name} from every label? The labels as they are now are kept in a copy.`))
    await rearrange(indices().toSpliced(selected, 1), null);
}

export async function movePoint(by) {
  const [from, to] = [state.selected, state.selected + by];
  if (to in indices()) await rearrange(indices().with(from, to).with(to, from), to);
}
