// Setting a picture's scale from a line of known length.
import { byId, setText } from "./dom.js";
import { distance } from "./geometry.js";
import { complain, tell } from "./notices.js";
import { call } from "./server.js";
import { change, onChange, state } from "./state.js";

const dialog = byId("ruler");
let pixels = 0; // the length of the line

export function toggleRuler() {
  change({ measuring: !state.measuring, selected: null });
}

/** The gesture that draws the line. */
export function measuring(from) {
  return {
    move(to) {
      state.sketch = { line: [from, to] };
    },
    end(to) {
      pixels = distance(from, to);
      change({ measuring: false, sketch: { line: [from, to] } });
      setText(byId("ruler-pixels"), `This line is ${pixels.toFixed(1)} px long.`);
      dialog.showModal();
    },
  };
}

async function setScale() {
  const scale = [byId("ruler-length").valueAsNumber / pixels, byId("ruler-unit").value.trim()];
  const usual = byId("ruler-usual").checked;
  await call("PUT", `pictures/${state.picture.id}/scale`, { scale, usual });
  change({ scale });
  tell("The scale is saved.");
}

dialog.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  dialog.close();
  setScale().catch(complain);
});
byId("ruler-cancel").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => change({ sketch: null }));

onChange(() => {
  const [length, unit] = state.scale ?? [];
  const text = length ? `1 px is ${Number(length.toPrecision(4))} ${unit ?? ""}` : "No scale";
  setText(byId("scale"), state.playing ? "" : text);
});
