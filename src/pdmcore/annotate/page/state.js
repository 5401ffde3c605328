// All that the page shows, and who is told when it changes.

export const state = {
  overview: null, // the pictures and the videos
  status: null, // the latest from the server
  outage: null, // why the server does not answer
  picture: null, // the open one: its id and name, and for a frame its video and number
  problem: null, // why the picture cannot be shown
  imagery: null, // the picture's pixels
  tilesLoaded: 0, // each new tile needs the picture to be painted again
  busy: true, // a picture is being opened or accepted, and input is ignored
  playing: null, // the video and the frame that the player shows
  correcting: null, // the video and the frame, while the player's frame is being edited
  timeline: null, // of the player's video: its objects, their confidence and its doubtful stretches
  ticked: new Set(), // the objects that a swap is of
  exported: null, // the latest table, and the tracks that it holds
  scale: null, // the length of one of the picture's pixels, and its unit
  measuring: false, // the next drag is a ruler

  scheme: { names: [], contours: [], mirror: null, template: [] },
  countIsFixed: false, // to add or remove a point is to change every label
  shapes: [], // each point has a sight (visibility), a pin and a doubt (expected error in pixels)
  active: 0, // the shape that keys act on
  selected: null, // the index of the active shape's selected point
  proposedBy: null, // the version of the model, while its proposal has not been touched

  tool: null, // "place", "trace", "join" or "pair"; null while correcting
  pointer: null, // the mouse's place, in the picture's pixels
  hovered: null, // the shape and the point under the mouse
  dragging: false,
  sketch: null, // the line or the box that is being drawn
  options: {
    magnifier: true,
    names: false,
    hidden: false,
    enhanced: false,
    inverted: false,
    inTurn: false,
  },
};

export const activeShape = () => state.shapes[state.active];

const painters = [];
const panels = [];
let isDue = false;
let panelsAreStale = false;

export const onRedraw = (painter) => painters.push(painter);
export const onChange = (panel) => panels.push(panel);

/** Paints the stage again, in the next frame. */
export function redraw() {
  if (isDue) return;
  isDue = true;
  requestAnimationFrame(() => {
    isDue = false;
    if (!state.status) return;
    const listeners = panelsAreStale ? [...panels, ...painters] : painters;
    panelsAreStale = false;
    for (const listener of listeners) listener();
  });
}

/** Takes these values, and brings the whole page up to date. */
export function change(values = {}) {
  Object.assign(state, values);
  document.body.dataset.busy = state.busy;
  panelsAreStale = true;
  redraw();
}

const WORK = { n: "new", b: "begun", a: "accepted", c: "changed", s: "skipped", u: "unreadable" };

/** How far the work on a picture has come. */
export const workOn = (id) => WORK[state.status.states[id]] ?? "new";
