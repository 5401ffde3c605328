// Starts the page. Each of these modules looks after its own part of it.
import "./captions.js";
import "./controls.js";
import "./help.js";
import "./model_panel.js";
import "./player_panel.js";
import "./stage.js";
import "./strip.js";
import { open } from "./pictures.js";
import { show } from "./player.js";
import { poll } from "./polling.js";
import { state } from "./state.js";

await poll();
// A reload stays on its picture.
const kept = state.overview.pictures.find(({ id }) => `#${id}` === location.hash);
await open(kept?.id ?? state.status.offer ?? 0);
// Tracks that came with no labels are there to be proofread.
const tracked = state.status.tracked.findIndex(Boolean);
if (tracked >= 0 && state.status.labels === 0) await show(tracked, 0);
