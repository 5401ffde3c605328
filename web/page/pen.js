// Drawing in the air: the pen is down while the thumb touches the index finger.

const [WRIST, THUMB_TIP, INDEX_TIP, MIDDLE_KNUCKLE] = [0, 4, 8, 9];
// The gap between the two tips, in lengths of the palm. With two limits, the pen does not stutter.
const DOWN_WITHIN = 0.3;
const UP_BEYOND = 0.45;

export class Pen {
  /** Each is a list of {x, y}, in the frame's pixels. */
  strokes = [];
  #isDown = false;

  /** Whether a model has the points of ready:hand. */
  static suits({ pointNames }) {
    return pointNames?.[THUMB_TIP] === "thumb_tip" && pointNames[INDEX_TIP] === "index_tip";
  }

  /** Takes one frame's points (x, y, x, y, …), or undefined if it shows no hand. */
  follow(points) {
    if (points === undefined) {
      this.#isDown = false;
      return;
    }
    const at = (index) => ({ x: points[2 * index], y: points[2 * index + 1] });
    const [thumb, finger] = [at(THUMB_TIP), at(INDEX_TIP)];
    const gap = distance(thumb, finger) / distance(at(WRIST), at(MIDDLE_KNUCKLE));
    if (!this.#isDown && gap < DOWN_WITHIN) this.strokes.push([]);
    this.#isDown = gap < (this.#isDown ? UP_BEYOND : DOWN_WITHIN);
    if (this.#isDown) {
      this.strokes.at(-1).push({ x: (thumb.x + finger.x) / 2, y: (thumb.y + finger.y) / 2 });
    }
  }
}

function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}
