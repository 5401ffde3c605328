// Points are [x, y] in the picture's pixels, whose centres lie on whole numbers.

export const distance = (p, q) => Math.hypot(p[0] - q[0], p[1] - q[1]);
export const plus = (p, q) => [p[0] + q[0], p[1] + q[1]];
export const minus = (p, q) => [p[0] - q[0], p[1] - q[1]];
export const between = (p, q, share) => [
  p[0] + (q[0] - p[0]) * share,
  p[1] + (q[1] - p[1]) * share,
];
export const rounded = (p) => p.map((value) => Math.round(value * 100) / 100);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The top-left and the bottom-right corner of the box round some points. */
export function corners(points) {
  const along = (axis) => points.map((point) => point[axis]);
  return [Math.min, Math.max].map((pick) => [pick(...along(0)), pick(...along(1))]);
}

export const centre = (points) => between(...corners(points), 0.5);

export function longerSide(points) {
  const [low, high] = corners(points);
  return Math.max(...minus(high, low));
}

/** `count` points at equal steps along a line: from end to end, or all the way round. */
export function spacedEvenly(line, count, closed) {
  const path = closed ? [...line, line[0]] : line;
  const reached = [0];
  for (let i = 1; i < path.length; i++)
    reached.push(reached[i - 1] + distance(path[i - 1], path[i]));
  const step = reached.at(-1) / (closed ? count : count - 1);
  let end = 1;
  return Array.from({ length: count }, (_, index) => {
    while (end < path.length - 1 && reached[end] < index * step) end++;
    const share = (index * step - reached[end - 1]) / (reached[end] - reached[end - 1] || 1);
    return rounded(between(path[end - 1], path[end], share));
  });
}
