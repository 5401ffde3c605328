// Everything that a key or a button does. The help sheet is made from this table.
import { moveLevels, showPlain, toggleEnhanced } from "./contrast.js";
import * as correcting from "./correcting.js";
import * as designing from "./designing.js";
import { byId } from "./dom.js";
import { canStep, step } from "./history.js";
import { canGoBack, finish, goBack, settle, stepAlong } from "./pictures.js";
import * as player from "./player.js";
import { editName } from "./point_list.js";
import { poll } from "./polling.js";
import * as proofreading from "./proofreading.js";
import * as rearranging from "./rearranging.js";
import { toggleRuler } from "./ruler.js";
import { call } from "./server.js";
import { activeShape, change, state } from "./state.js";
import { pan, showPoints, showWhole, zoom } from "./view.js";

const ZOOM_STEP = 1.5;
const PAN_STEP = 60; // pixels on the screen
const LEVEL_STEP = 12; // grey levels
const LONG_NUDGE = 10; // pixels in the picture
const LONG_STEP = 10; // frames
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_KEYS = Object.keys(ARROWS);

const always = () => true;
const playing = () => state.playing !== null;
const browsing = () => !playing() && state.picture !== null;
const editing = () => browsing() && !state.problem;
const hasShape = () => editing() && activeShape()?.points.length > 0;
const hasPoint = () => hasShape() && state.selected !== null;
const hasPoints = () => editing() && state.scheme.names.length > 2;
const isNew = () => editing() && !state.countIsFixed;
const isDesigning = () => editing() && state.tool !== null;
const canMovePoint = () => isDesigning() && hasPoint() && state.countIsFixed;
const canPlay = () => state.status.canTrack || state.status.tracked.some(Boolean);
const isTraining = () => state.status.final.state === "running";

/** `more` may have `isOn`, for a switch; `repeats`, if its key may be held; and `whileBusy`. */
const command = (keys, label, when, run, more = {}) => ({ keys, label, when, run, ...more });
const held = { repeats: true };
const roaming = { repeats: true, whileBusy: true };

function option(key, label, name) {
  const toggle = () => change({ options: { ...state.options, [name]: !state.options[name] } });
  return command([key], label, always, toggle, {
    isOn: () => state.options[name],
    whileBusy: true,
  });
}

const tool = (key, label, name, when) =>
  command([key], label, when, () => designing.useTool(name), { isOn: () => state.tool === name });

const sight = (key, label, name) =>
  command([key], label, hasPoint, () => correcting.toggleSight(name), {
    isOn: () => activeShape()?.sight[state.selected] === name,
  });

function nudge({ key, shiftKey }) {
  return correcting.nudge(ARROWS[key].map((way) => way * (shiftKey ? LONG_NUDGE : 1)));
}

async function train() {
  if (!(await settle())) return;
  change({ busy: false });
  await call("POST", "training");
  await poll();
}

export const GROUPS = {
  Pictures: {
    accept: command(["Enter"], "Accept; with no object, as an empty picture", editing, () =>
      state.correcting ? proofreading.acceptFrame() : finish("accept"),
    ),
    skip: command(
      ["S"],
      "Skip this picture",
      () => browsing() && !state.correcting,
      () => finish("skip"),
    ),
    back: command(
      ["B"],
      "Back to the last picture visited",
      () => browsing() && canGoBack(),
      goBack,
    ),
    previous: command(
      [",", "PageUp"],
      "Left along the strip",
      browsing,
      () => stepAlong(-1),
      roaming,
    ),
    next: command(
      [".", "PageDown"],
      "Right along the strip",
      browsing,
      () => stepAlong(1),
      roaming,
    ),
    ruler: command(["F"], "Set the scale with a ruler", editing, toggleRuler, {
      isOn: () => state.measuring,
    }),
    inTurn: option("W", "Offer pictures in order, not by usefulness", "inTurn"),
    undo: command(
      ["Ctrl+Z"],
      "Undo",
      () => editing() && canStep("undo"),
      () => step("undo"),
      held,
    ),
    redo: command(
      ["Ctrl+Y", "Ctrl+Shift+Z"],
      "Redo",
      () => editing() && canStep("redo"),
      () => step("redo"),
      held,
    ),
  },
  "Defining the points": {
    design: command(
      ["K"],
      "Show or hide these tools",
      () => hasShape() && state.countIsFixed,
      () => designing.useTool(state.tool ? null : "join"),
      { isOn: () => state.countIsFixed && state.tool !== null },
    ),
    place: tool("1", "Place points", "place", () => isNew() || (isDesigning() && hasShape())),
    trace: tool("2", "Trace a contour", "trace", isNew),
    join: tool("3", "Join points into a contour", "join", hasShape),
    pair: tool("4", "Pair a left point with its right twin", "pair", hasShape),
    traceCount: command(
      ["[", "]"],
      "Fewer or more traced points",
      () => isNew() && state.tool === "trace",
      ({ key }) => designing.changeTraceCount(key === "]" ? 1 : -1),
      held,
    ),
    joinAll: command(
      ["J"],
      "Join all the points in order",
      () => isDesigning() && hasPoints(),
      designing.joinAll,
    ),
    unjoin: command(
      ["U"],
      "Unjoin the point's contour",
      () => isDesigning() && designing.selectedContour(),
      designing.unjoin,
    ),
    space: command(
      ["Q"],
      "Space a contour's points evenly",
      () => hasPoint() && designing.selectedContour(),
      designing.spaceEvenly,
    ),
    name: command(["F2"], "Name the points", isDesigning, editName),
    removePoint: command(
      ["Delete", "Backspace"],
      "Delete the point",
      () => isDesigning() && hasPoint(),
      () => (state.countIsFixed ? rearranging : designing).removePoint(),
    ),
    earlier: command(["<"], "Move the point up the order", canMovePoint, () =>
      rearranging.movePoint(-1),
    ),
    later: command([">"], "Move the point down the order", canMovePoint, () =>
      rearranging.movePoint(1),
    ),
  },
  Points: {
    doubtful: command(
      ["D"],
      "The most doubtful point, then the next",
      hasShape,
      correcting.goToDoubtful,
    ),
    neighbour: command(
      ["[", "]"],
      "The point before, or after",
      hasShape,
      ({ key }) => correcting.stepSelection(key === "]" ? 1 : -1),
      held,
    ),
    nudge: command(ARROW_KEYS, "Nudge; ten pixels with Shift", hasPoint, nudge, held),
    pin: command(["P"], "Pin or free the point", hasPoint, correcting.togglePin, {
      isOn: () => activeShape()?.pinned[state.selected],
    }),
    unpinAll: command(["Shift+P"], "Free all the points", hasShape, correcting.unpinAll),
    covered: sight("C", "Mark as covered: placed, but not in view", "covered"),
    absent: sight("A", "Mark as absent", "absent"),
    deselect: command(["Escape"], "Select none", hasPoint, () => change({ selected: null })),
  },
  Objects: {
    addObject: command(["N"], "Add an object", hasPoints, () =>
      correcting.proposeAt(state.shapes.length),
    ),
    nextObject: command(["O"], "Select the next object", hasShape, correcting.nextObject),
    removeObject: command(
      ["X"],
      "Remove the object",
      () => hasShape() && (state.countIsFixed || state.shapes.length > 1),
      correcting.removeObject,
    ),
    propose: command(["R"], "Propose the object afresh", hasPoints, () =>
      correcting.proposeAt(state.active),
    ),
    mirror: command(["M"], "Mirror the object", hasShape, correcting.mirrorShape),
  },
  Model: {
    train: command(
      ["T"],
      "Train the final model",
      () => state.status.labels > 0 && !isTraining(),
      train,
    ),
    cancel: command(["Shift+T"], "Cancel the training", isTraining, () =>
      call("DELETE", "training").then(poll),
    ),
  },
  Video: {
    play: command(
      ["V"],
      "Play the video with its tracks",
      () => browsing() && canPlay() && state.overview.videos.length > 0,
      player.play,
    ),
    pause: command(["Space"], "Pause or go on", playing, player.togglePause),
    frame: command(
      ["ArrowLeft", "ArrowRight"],
      "A frame back, or on; ten with Shift",
      playing,
      ({ key, shiftKey }) => player.stepFrame(ARROWS[key][0] * (shiftKey ? LONG_STEP : 1)),
      held,
    ),
    stretch: command(
      ["D", "Shift+D"],
      "The next doubtful stretch, or the one before",
      playing,
      ({ shiftKey }) => proofreading.goToDoubtful(shiftKey ? -1 : 1),
    ),
    swap: command(
      ["X"],
      "Swap two objects from here on; among more, tick two first",
      () => playing() && state.timeline.names.length > 1,
      proofreading.swap,
    ),
    correct: command(
      ["Enter"],
      "Correct this frame; again to accept it",
      playing,
      proofreading.correctFrame,
    ),
    trackAgain: command(
      ["R"],
      "Track again, with a newer model",
      () => playing() && state.status.canTrack && state.timeline.source !== state.status.model,
      proofreading.trackAgain,
    ),
    cancelTracking: command(
      ["Shift+V"],
      "Cancel the tracking",
      () => state.status.tracking !== null,
      () => call("DELETE", "tracking"),
      { whileBusy: true },
    ),
    export: command(["Ctrl+S"], "Export the tracks", playing, proofreading.exportTracks),
    leave: command(["Escape"], "Stop correcting, or close the video", player.place, () =>
      playing() ? player.leave() : proofreading.backToPlayer(),
    ),
  },
  View: {
    zoomIn: command(
      ["+", "="],
      "Zoom in",
      always,
      () => zoom(ZOOM_STEP, activeShape()?.points[state.selected]),
      roaming,
    ),
    zoomOut: command(["-"], "Zoom out", always, () => zoom(1 / ZOOM_STEP), roaming),
    whole: command(["0"], "The whole picture", always, showWhole),
    object: command(["Z"], "Zoom to the object", hasShape, () => showPoints(activeShape().points)),
    pan: command(
      ARROW_KEYS,
      "Pan, with no point selected",
      always,
      ({ key }) => pan(ARROWS[key].map((way) => -way * PAN_STEP)),
      roaming,
    ),
    magnifier: option("G", "Magnifier", "magnifier"),
    names: option("L", "Names of all the points", "names"),
    hide: option("H", "Hide the shapes", "hidden"),
    black: command(
      ["5", "6"],
      "Black level down, or up",
      always,
      ({ key }) => moveLevels(key === "6" ? LEVEL_STEP : -LEVEL_STEP, 0),
      roaming,
    ),
    white: command(
      ["7", "8"],
      "White level down, or up",
      always,
      ({ key }) => moveLevels(0, key === "8" ? LEVEL_STEP : -LEVEL_STEP),
      roaming,
    ),
    enhance: command(["E"], "Enhance local contrast", browsing, toggleEnhanced, {
      isOn: () => state.options.enhanced,
    }),
    invert: option("I", "Invert", "inverted"),
    plain: command(["9"], "Reset the contrast", always, showPlain),
    help: command(["?"], "This sheet", always, () => byId("help").showModal(), { whileBusy: true }),
  },
};

/** By name. Of those that share a key, the first that applies has it. */
export const COMMANDS = Object.assign({}, ...Object.values(GROUPS));
