// The demo page: tracks from the camera with one of its models, or with one that is dropped on it.

import { closeCamera, nextFrame, openCamera } from "./camera.js";
import { markChoice, readChoices, showChoices } from "./choices.js";
import { View } from "./drawing.js";
import { Model, Picture, Tracker } from "./pdmcore/pdmcore.js";
import { Pen } from "./pen.js";

// The browser's clock is too coarse to time one frame, so times are means over this many.
const FRAMES_TIMED = 30;
// A model that cannot search looks in a central box, with this share of the frame's shorter side.
const GUIDE_SHARE = 0.6;
const KIND_NAMES = { cascade: "Cascade", network: "Network", asm: "ASM", aam: "AAM" };

const element = (id) => document.getElementById(id);
const settings = element("settings").elements;
const view = new View(element("view"));

let model = null;
let wantedSource = null;
let tracker = null;
let isCameraWanted = true;
let timings = [];
let pen = new Pen();

function showNotice(message, { canRetry = false } = {}) {
  element("notice").hidden = false;
  element("message").textContent = message;
  element("retry").hidden = !canRetry;
}

function showCameraTrouble(message) {
  isCameraWanted = true;
  showNotice(message, { canRetry: true });
}

/** If the file is no model, the model before it stays in use. */
async function useModel(source, name) {
  wantedSource = source;
  const loaded = await Model.load(source);
  // Another may have been chosen while this one was downloaded.
  if (source !== wantedSource) {
    loaded.free();
    return;
  }
  model?.free();
  model = loaded;
  restartTracker();
  const facts = `${KIND_NAMES[model.kind]}, ${model.pointCount} points`;
  const advice = model.hasDetector ? "" : ". It cannot search: hold the object in the box.";
  element("model-name").textContent = name;
  element("model-facts").textContent = facts + advice;
  element("model-error").hidden = true;
  element("drawing").hidden = !Pen.suits(model);
  markChoice(element("choices"), source);
  if (isCameraWanted) runCamera();
}

function showModelError(error) {
  element("model-error").textContent = error.message;
  element("model-error").hidden = false;
}

function useFile(file) {
  if (file) useModel(file, file.name).catch(showModelError);
}

function useChoice({ file, name }) {
  useModel(file, name).catch(showModelError);
}

function restartTracker() {
  if (model === null) return;
  const next = new Tracker(model, {
    maxObjects: Number(settings.maxObjects.value),
    rotate: settings.rotate.checked,
    smoothing: settings.smooth.checked ? 1 : 0,
    search: model.hasDetector,
  });
  tracker?.free();
  tracker = next;
  timings = [];
}

async function runCamera() {
  isCameraWanted = false;
  showNotice("Waiting for the camera.");
  let video = null;
  try {
    video = await openCamera(() => showCameraTrouble("The camera has stopped."));
    element("notice").hidden = true;
    tracker.reset();
    for (;;) {
      await nextFrame(video);
      await trackFrame(video);
    }
  } catch (error) {
    if (video) closeCamera(video);
    showCameraTrouble(error.message);
  }
}

async function trackFrame(video) {
  view.showFrame(video, settings.mirror.checked);
  const begun = performance.now();
  const picture = await Picture.from(video);
  try {
    const candidates = model.hasDetector ? [] : [guideBox(picture)];
    const read = performance.now();
    const tracks = await tracker.update(picture, { candidates });
    showTimes({ begun, reading: read - begun, tracking: performance.now() - read });
    element("held").textContent = tracks.length;
    for (const track of tracks) view.showTrack(track, model.contours);
    if (settings.draw.checked && Pen.suits(model)) {
      pen.follow(tracks[0]?.points);
      view.showStrokes(pen.strokes);
    }
    if (tracks.length === 0) for (const box of candidates) view.showGuide(box);
  } finally {
    picture.free();
  }
}

function guideBox({ width, height }) {
  const half = (GUIDE_SHARE * Math.min(width, height)) / 2;
  return [width / 2 - half, height / 2 - half, width / 2 + half, height / 2 + half];
}

function showTimes(timing) {
  timings = [...timings, timing].slice(-FRAMES_TIMED);
  const mean = (part) => timings.reduce((sum, one) => sum + one[part], 0) / timings.length;
  element("tracking-time").textContent = mean("tracking").toFixed(2);
  element("reading-time").textContent = mean("reading").toFixed(2);
  const seconds = (timing.begun - timings[0].begun) / 1000;
  if (seconds > 0) element("rate").textContent = Math.round((timings.length - 1) / seconds);
}

element("retry").addEventListener("click", runCamera);
element("choose").addEventListener("click", () => element("file").click());
element("file").addEventListener("change", ({ target }) => {
  useFile(target.files[0]);
  target.value = ""; // so that the same file can be chosen again once it has changed
});
element("settings").addEventListener("change", ({ target }) => {
  if (target === settings.draw) pen = new Pen();
  else if (target !== settings.mirror) restartTracker();
});

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  useFile(event.dataTransfer.files[0]);
});

showNotice("Loading the model.");
const choices = await readChoices();
showChoices(element("choices"), choices, useChoice);
useModel(choices[0].file, choices[0].name).catch((error) => {
  if (error.code !== "file") showModelError(error);
  if (model === null) showNotice("Drop a model file here to begin.");
});
