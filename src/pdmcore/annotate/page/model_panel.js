// How the draft is coming on, and the final training.
import { byId, counted, element, setText, svgElement } from "./dom.js";
import { onChange, state } from "./state.js";

const PLOT = { left: 30, right: 254, top: 6, bottom: 42 }; // within the chart's viewBox

const pixels = (value) => `${value.toFixed(value < 1 ? 2 : 1)} px`;

function chartOf(rows) {
  if (rows.length < 2) return [];
  const [first, last] = [rows[0][0], rows.at(-1)[0]];
  const highest = Math.max(...rows.map(([, error]) => error)) || 1;
  const places = rows.map(([count, error]) => [
    PLOT.left + ((count - first) / (last - first)) * (PLOT.right - PLOT.left),
    PLOT.bottom - (error / highest) * (PLOT.bottom - PLOT.top),
  ]);
  const base = [
    [PLOT.right, PLOT.bottom],
    [PLOT.left, PLOT.bottom],
  ];
  const label = (x, y, anchor, text) => svgElement("text", { x, y, "text-anchor": anchor }, text);
  const [cx, cy] = places.at(-1);
  return [
    svgElement("polygon", { points: [...places, ...base].join(" ") }),
    svgElement("polyline", { points: places.join(" ") }),
    svgElement("circle", { cx, cy, r: 3 }),
    label(PLOT.left - 5, PLOT.top + 4, "end", highest.toFixed(highest < 10 ? 1 : 0)),
    label(PLOT.left - 5, PLOT.bottom, "end", "0"),
    label(PLOT.left, PLOT.bottom + 13, "start", String(first)),
    label(PLOT.right, PLOT.bottom + 13, "end", counted(last, "label")),
  ];
}

function headline(rows, labels, proposer) {
  if (rows.length > 0 && labels > 1)
    return [
      element("strong", {}, pixels(rows.at(-1)[1])),
      `off, on labels that the ${proposer ?? "draft"} has not seen`,
    ];
  return [
    labels === 0
      ? "It starts to learn with your first label."
      : "A second label will show its error.",
  ];
}

function resultLines(final) {
  if (final.state === "running") return [`Training: ${final.phase}…`];
  if (final.state === "done") return [`Saved ${final.path.split(/[\\/]/).at(-1)}`, ...final.lines];
  return final.state === "failed" ? [`Not trained: ${final.lines[0]}`] : [];
}

let shown = "";

onChange(() => {
  const { draft, heldOut, labels, final } = state.status;
  setText(byId("learning"), draft.learning ? "learning…" : draft.busy ? "choosing pictures…" : "");
  setText(byId("trouble"), state.outage ?? draft.trouble ?? "");
  byId("play").hidden = state.overview.videos.length === 0;
  byId("training").hidden = final.state !== "running";
  byId("progress").value = final.share ?? 0;
  const lines = resultLines(final);
  const wanted = JSON.stringify([heldOut, labels, lines, draft.proposer]);
  if (wanted === shown) return;
  shown = wanted;
  byId("held-out").replaceChildren(...headline(heldOut, labels, draft.proposer));
  byId("chart").replaceChildren(...chartOf(labels > 1 ? heldOut : []));
  const [outcome, ...details] = lines.map((line) => element("p", {}, line));
  const more = element("details", {}, element("summary", {}, "How it did"), ...details);
  byId("result").replaceChildren(...(outcome ? [outcome] : []), ...(details.length ? [more] : []));
});
