// Black and white levels, the negative, and local contrast. The model sees none of them.
import { byId } from "./dom.js";
import { clamp } from "./geometry.js";
import { Imagery, loadPreview } from "./imagery.js";
import { change, onChange, state } from "./state.js";

const WHITEST = 255;
const LEAST_RANGE = 8; // grey levels
const black = byId("black");
const white = byId("white");

export function moveLevels(blackBy, whiteBy) {
  black.value = clamp(black.valueAsNumber + blackBy, 0, white.valueAsNumber - LEAST_RANGE);
  white.value = clamp(white.valueAsNumber + whiteBy, black.valueAsNumber + LEAST_RANGE, WHITEST);
  change();
}

export async function toggleEnhanced() {
  state.options.enhanced = !state.options.enhanced;
  change();
  const { id, size } = state.imagery ?? {};
  if (!Number.isInteger(id)) return;
  const preview = await loadPreview(id);
  if (state.imagery?.id === id) change({ imagery: new Imagery(preview, size, id) });
}

export async function showPlain() {
  state.options.inverted = false;
  moveLevels(-WHITEST, WHITEST);
  if (state.options.enhanced) await toggleEnhanced();
}

black.addEventListener("input", () => moveLevels(0, 0));
white.addEventListener("input", () => {
  white.value = Math.max(white.valueAsNumber, black.valueAsNumber + LEAST_RANGE);
  change();
});

onChange(() => {
  const low = black.valueAsNumber / WHITEST;
  const high = white.valueAsNumber / WHITEST;
  // Together, these two take `low` to black and `high` to white.
  const levels = `brightness(${1 / (high + low)}) contrast(${(high + low) / (high - low)})`;
  const filters = [high - low < 1 ? levels : "", state.options.inverted ? "invert(1)" : ""];
  for (const id of ["photo", "near-photo"]) byId(id).style.filter = filters.join(" ").trim();
});
