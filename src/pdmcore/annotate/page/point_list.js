// The list of the active shape's points, in which they are also named.
import { goTo } from "./correcting.js";
import { rename } from "./designing.js";
import { byId, counted, element, setText } from "./dom.js";
import { colourOf, doubtLevels } from "./painting.js";
import { activeShape, onChange, state } from "./state.js";

const list = byId("points");
let scrolledTo = null;

const nameField = (index) => list.children[index]?.querySelector("input");

export const editName = () => nameField(state.selected ?? 0)?.focus();

function row(index) {
  const name = element("input", { ariaLabel: `Name of point ${index}`, spellcheck: false });
  name.addEventListener("focus", () => goTo(index));
  name.addEventListener("change", () => rename(index, name.value.trim()));
  name.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") name.value = state.scheme.names[index];
    if (key === "Escape" || key === "Enter") name.blur();
    if (key === "Enter") nameField(index + 1)?.focus();
  });
  return element(
    "li",
    { onclick: () => goTo(index) },
    element("span", { className: "dot" }),
    element("span", { className: "number" }, index),
    name,
    element("span", { className: "faint" }),
  );
}

function remark(shape, index) {
  const twin = state.scheme.mirror?.[index] ?? index;
  if (shape.sight[index] !== "visible") return shape.sight[index];
  if (state.tool) return twin === index ? "" : `pairs with ${twin}`;
  return shape.pinned[index] ? "pinned" : "";
}

function objectsText() {
  const count = state.shapes.length;
  return count > 1 ? `Object ${state.active + 1} of ${count}` : counted(count, "object");
}

onChange(() => {
  setText(byId("objects"), objectsText());
  const shape = activeShape();
  const count = shape?.points.length ?? 0;
  while (list.children.length > count) list.lastChild.remove();
  while (list.children.length < count) list.append(row(list.children.length));
  const levels = shape ? doubtLevels(shape) : [];
  for (const [index, item] of [...list.children].entries()) {
    const [dot, , name, note] = item.children;
    item.ariaCurrent = index === state.selected;
    dot.style.background = colourOf(shape, index, levels[index]);
    if (document.activeElement !== name) name.value = state.scheme.names[index];
    name.readOnly = !state.tool;
    name.tabIndex = state.tool ? 0 : -1;
    name.placeholder = state.tool ? "name" : "";
    setText(note, remark(shape, index));
  }
  if (scrolledTo !== state.selected)
    list.children[state.selected]?.scrollIntoView({ block: "nearest" });
  scrolledTo = state.selected;
});
