// A frame, with its tracks drawn over it.

const COLOURS = ["#4ee08a", "#4cc4ff", "#ffc83d", "#ff7bf0", "#ffffff", "#ff8a7a"];
const DARK = "#0e1116";
const INK = "#ffc83d";

// The canvas has this many pixels to each of the frame's, so that lines stay sharp when enlarged.
const DETAIL = 2;
// Sizes in the frame's pixels, chosen by eye.
const LINE_WIDTH = 1.25;
const STROKE_WIDTH = 4;
const DOT_RADIUS = 2.25;
const RING_RADIUS = 3.5;
const LABEL_HEIGHT = 12;
const LABEL_MARGIN = 5;

export class View {
  #context;
  #width = 0;
  #mirrored = false;

  constructor(canvas) {
    this.#context = canvas.getContext("2d");
  }

  /** Begins a new drawing with the frame that a video shows. */
  showFrame(video, mirrored) {
    const context = this.#context;
    const { canvas } = context;
    const { videoWidth: width, videoHeight: height } = video;
    if (canvas.width !== DETAIL * width) canvas.width = DETAIL * width;
    if (canvas.height !== DETAIL * height) canvas.height = DETAIL * height;
    this.#width = width;
    this.#mirrored = mirrored;
    context.setTransform(mirrored ? -DETAIL : DETAIL, 0, 0, DETAIL, mirrored ? canvas.width : 0, 0);
    context.drawImage(video, 0, 0, width, height);
    context.setTransform(DETAIL, 0, 0, DETAIL, 0, 0);
  }

  showTrack(track, contours) {
    const colour = COLOURS[track.id % COLOURS.length];
    const points = Array.from(track.visibility, (visibility, index) => ({
      ...this.#place(track.points[2 * index], track.points[2 * index + 1]),
      isVisible: visibility >= 0.5,
    }));
    this.#drawContours(points, contours, colour);
    this.#drawPoints(points, colour);
    this.#drawLabel(`#${track.id}  ${Math.round(100 * track.confidence)}%`, points, colour);
  }

  /** Each stroke is a list of {x, y}, in the frame's pixels. */
  showStrokes(strokes) {
    const context = this.#context;
    context.save();
    context.lineWidth = STROKE_WIDTH;
    context.lineCap = "round";
    context.strokeStyle = INK;
    for (const stroke of strokes) {
      context.beginPath();
      for (const { x, y } of stroke.map((point) => this.#place(point.x, point.y))) {
        context.lineTo(x, y);
      }
      context.stroke();
    }
    context.restore();
  }

  /** Shows where to hold the object, for a model that cannot search. The box is centred. */
  showGuide([left, top, right, bottom]) {
    const context = this.#context;
    context.save();
    context.setLineDash([LABEL_MARGIN, LABEL_MARGIN]);
    context.strokeStyle = COLOURS[0];
    context.strokeRect(left, top, right - left, bottom - top);
    context.restore();
  }

  /** A canvas has the centres of its pixels half way between whole numbers. */
  #place(x, y) {
    return { x: this.#mirrored ? this.#width - x - 0.5 : x + 0.5, y: y + 0.5 };
  }

  #drawContours(points, contours, colour) {
    const context = this.#context;
    context.lineWidth = LINE_WIDTH;
    context.lineJoin = "round";
    context.strokeStyle = colour;
    for (const contour of contours) {
      context.beginPath();
      for (const index of contour.points) context.lineTo(points[index].x, points[index].y);
      if (contour.closed) context.closePath();
      context.stroke();
    }
  }

  /** A point that is out of view is a hollow ring. */
  #drawPoints(points, colour) {
    const context = this.#context;
    context.fillStyle = colour;
    for (const { x, y, isVisible } of points) {
      context.beginPath();
      context.arc(x, y, isVisible ? DOT_RADIUS : RING_RADIUS, 0, 2 * Math.PI);
      context.strokeStyle = isVisible ? DARK : colour;
      context.stroke();
      if (isVisible) context.fill();
    }
  }

  #drawLabel(text, points, colour) {
    const context = this.#context;
    context.font = `600 ${LABEL_HEIGHT}px system-ui, sans-serif`;
    context.textBaseline = "middle";
    const width = context.measureText(text).width + 2 * LABEL_MARGIN;
    const height = LABEL_HEIGHT + 2 * LABEL_MARGIN;
    const left = Math.max(0, Math.min(this.#width - width, ...points.map(({ x }) => x)));
    const top = Math.max(0, Math.min(...points.map(({ y }) => y)) - height - LABEL_MARGIN);
    context.fillStyle = DARK;
    context.beginPath();
    context.roundRect(left, top, width, height, LABEL_MARGIN);
    context.fill();
    context.fillStyle = colour;
    context.fillText(text, left + LABEL_MARGIN, top + height / 2);
  }
}
