// What can be done to the points and the objects of the open picture.
import { proposal, refit } from "./fitting.js";
import { centre, corners, plus, rounded } from "./geometry.js";
import { beginEdit, endEdit } from "./history.js";
import { tell } from "./notices.js";
import { activeShape, change, state } from "./state.js";
import { bringIntoView } from "./view.js";

export function select(point, active = state.active) {
  // The proposal is being looked at, so a newer one must not take its place.
  change({ active, selected: point, proposedBy: null });
}

export function goTo(point) {
  select(point);
  change({ pointer: null });
  bringIntoView(activeShape().points[point]);
}

export function stepSelection(by) {
  const count = activeShape().points.length;
  goTo(state.selected === null ? 0 : (state.selected + by + count) % count);
}

/** Goes to the most doubtful free point; from a free point, to the next less doubtful. */
export function goToDoubtful() {
  const { doubt, pinned, sight } = activeShape();
  const free = [...doubt.keys()].filter((index) => !pinned[index] && sight[index] !== "absent");
  free.sort((first, second) => doubt[second] - doubt[first]);
  if (free.length === 0) tell("Every point is pinned.");
  else goTo(free[(free.indexOf(state.selected) + 1) % free.length]);
}

export function pinAt(shape, index, place) {
  shape.points[index] = rounded(place);
  shape.pinned[index] = true;
  if (shape.sight[index] === "absent") shape.sight[index] = "visible";
}

/** One step of the history: `alter` changes the active shape, and its free points follow. */
async function editShape(alter, { follows = true } = {}) {
  const shape = activeShape();
  beginEdit();
  alter(shape, state.selected);
  change();
  if (follows) await refit(shape);
  endEdit();
}

export const putSelected = (place) => editShape((shape, index) => pinAt(shape, index, place));

export const nudge = (shift) => putSelected(plus(activeShape().points[state.selected], shift));

export const togglePin = () =>
  editShape((shape, index) => shape.pinned.splice(index, 1, !shape.pinned[index]), {
    follows: activeShape().pinned[state.selected],
  });

export const unpinAll = () => editShape((shape) => shape.pinned.fill(false), { follows: false });

export const toggleSight = (sight) =>
  editShape(
    (shape, index) =>
      shape.sight.splice(index, 1, shape.sight[index] === sight ? "visible" : sight),
    {
      follows: false,
    },
  );

export const mirrorShape = () =>
  editShape((shape) => {
    const [middle] = centre(shape.points);
    shape.points = shape.points.map(([x, y]) => rounded([2 * middle - x, y]));
    shape.pinned.fill(false);
  });

/** Puts a new proposal in this place among the shapes: one in `box`, or else beside the others. */
export async function proposeAt(place, box = null) {
  const beside = state.shapes.filter((_, at) => at !== place).map((shape) => shape.points);
  change({ busy: true });
  try {
    const { shapes } = await proposal(state.picture.id, { beside, box: box && corners(box) });
    beginEdit();
    const { group, carried, column } = state.shapes[place] ?? {};
    state.shapes[place] = { ...shapes[0], group, carried, column };
    endEdit({ active: place, selected: null });
  } finally {
    change({ busy: false });
  }
}

export function removeObject() {
  beginEdit();
  state.shapes.splice(state.active, 1);
  endEdit({ active: 0, selected: null, hovered: null });
}

export const nextObject = () => select(null, (state.active + 1) % state.shapes.length);
