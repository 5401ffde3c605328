// The help sheet.
import { GROUPS } from "./commands.js";
import { byId, element } from "./dom.js";

const MOUSE = [
  { label: "Pin a point; the others follow", keys: ["Drag"] },
  { label: "Move one point alone", keys: ["Alt+Drag"] },
  { label: "Place a point on another", keys: ["Alt+Click"] },
  { label: "Put the selected point here", keys: ["Right click"] },
  { label: "Move the whole object", keys: ["Shift+Drag a point"] },
  { label: "Propose within a box", keys: ["Shift+Drag"] },
  { label: "Pan", keys: ["Drag the picture"] },
  { label: "Zoom", keys: ["Wheel"] },
];
const SIGNS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

function line({ label, keys }) {
  const shown = keys.map((key) => element("kbd", {}, SIGNS[key] ?? key));
  return element("p", {}, element("span", {}, label), element("span", {}, ...shown));
}

for (const [title, entries] of Object.entries({ Mouse: MOUSE, ...GROUPS })) {
  byId("keys").append(
    element("section", {}, element("h3", {}, title), ...Object.values(entries).map(line)),
  );
}
byId("close-help").addEventListener("click", () => byId("help").close());
