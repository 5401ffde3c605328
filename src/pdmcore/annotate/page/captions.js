// The words round the stage: which picture this is, how many are done, and what to do next.
import { byId, setText } from "./dom.js";
import { onChange, state, workOn } from "./state.js";

const TOOL_HINTS = {
  place: "Click each landmark in turn, or trace a contour. Accept when all of them are there.",
  trace:
    "Draw along an outline; end where you began to close it. [ and ] change its number of points.",
  join: "Click points in order to join them. Esc ends a contour, and its first point closes it.",
  pair: "Click a point, then its twin on the other side. Click one twice to part it from its twin.",
};
const BADGES = { new: "", begun: "not yet accepted", changed: "changed since it was accepted" };

function hint() {
  const { draft } = state.status;
  if (state.problem) return "Skip goes on to the next picture.";
  if (state.measuring) return "Drag along something whose length you know.";
  if (state.tool === "place" && state.countIsFixed)
    return "Click to add a point to every label. < and > move the selected one in the order.";
  if (state.tool) return TOOL_HINTS[state.tool];
  if (state.correcting)
    return "Drag what is wrong. Accept makes this frame a label, and its neighbours follow. Esc goes back.";
  if (state.shapes.length === 0)
    return "Accept says that there is no object here. Shift-drag a box round one.";
  if (draft.version === 0 && draft.learning)
    return "Learning from your labels. A proposal is on its way…";
  if (workOn(state.picture.id) === "accepted")
    return "Drag a point to move it alone, then accept again.";
  return "Drag the worst point into place, and the others follow. If it is lost, Shift-drag a box round the object.";
}

onChange(() => {
  const { picture, playing, status } = state;
  if (!picture) return;
  const work = playing ? "new" : workOn(picture.id);
  const accepted = status.states.replace(/[^ac]/g, "").length;
  setText(byId("name"), playing ? state.overview.videos[playing.video].name : picture.name);
  setText(byId("state"), BADGES[work] ?? work);
  byId("state").dataset.work = work;
  setText(
    byId("tally"),
    `${accepted.toLocaleString()} of ${status.states.length.toLocaleString()} accepted`,
  );
  setText(byId("hint"), hint());
  setText(byId("problem"), state.problem ?? "");
  byId("problem").hidden = !state.problem;
  byId("doubtful").hidden = Boolean(state.tool);
  byId("skip").hidden = Boolean(state.correcting);
  byId("tools").hidden = !state.tool;
  byId("trace-options").hidden = state.tool !== "trace";
  byId("actions").hidden = Boolean(playing);
});
