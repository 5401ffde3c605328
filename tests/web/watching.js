// What test_page.py does inside the running page.

import { Tracker } from "./pdmcore/pdmcore.js";
import { Pen } from "./pen.js";

/** The points of the page's next tracks, and the colours that it draws at the last one's points. */
export async function watch(count) {
  const shapes = [];
  while (shapes.length < count) {
    const [track] = await nextCall(Tracker.prototype, "update");
    if (track) shapes.push(Array.from(track.points));
  }
  // The page has finished drawing when it asks for another frame.
  await nextCall(HTMLVideoElement.prototype, "requestVideoFrameCallback");
  return [shapes, coloursAt(shapes.at(-1))];
}

export async function drop(address, name) {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch(address)).blob()], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}

/** The lengths of the strokes that a hand draws, whose tips are so many palms apart in turn. */
export function pinch(gaps) {
  const pen = new Pen();
  for (const gap of gaps) {
    const points = new Float32Array(42);
    [points[2 * 9], points[2 * 8]] = [1, gap];
    pen.follow(gap === null ? undefined : points);
  }
  return pen.strokes.map((stroke) => stroke.length);
}

/** What the page's next call of a method returns. */
function nextCall(prototype, name) {
  const method = prototype[name];
  return new Promise((resolve) => {
    prototype[name] = function (...values) {
      prototype[name] = method;
      const result = method.apply(this, values);
      if (result instanceof Promise) result.then(resolve);
      else resolve(result);
      return result;
    };
  });
}

/** The page shows the camera's 640 columns as in a mirror. */
function coloursAt(points) {
  const view = document.getElementById("view");
  const scale = view.width / 640;
  return Array.from({ length: points.length / 2 }, (_, index) => {
    const [x, y] = points.slice(2 * index);
    const pixel = view.getContext("2d").getImageData(scale * (639.5 - x), scale * (y + 0.5), 1, 1);
    return Array.from(pixel.data.subarray(0, 3));
  });
}
