// A picture's pixels: a preview of the whole, with tiles of the original over it when zoomed in.
import { clamp } from "./geometry.js";
import { fetchBitmap } from "./server.js";
import { redraw, state } from "./state.js";

const KEPT_PREVIEWS = 4;
const KEPT_TILES = 48;
const MOST_TILES_SHOWN = 30; // so that those on show never push each other out
const MOST_LOADING = 2; // a browser has six connections, and a drag needs one
const TILES_FROM = 1.2; // screen pixels to one of the preview's
const BLOCKY_FROM = 6; // screen pixels to one of the picture's

const previews = new Map();
const tiles = new Map();
let loading = 0;

/** Makes an entry the newest of a cache, and drops the oldest if there are too many. */
function refresh(cache, key, value, most) {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size > most) cache.delete(cache.keys().next().value);
  return value;
}

const query = () => (state.options.enhanced ? "?enhanced" : "");

export function loadPreview(id) {
  const path = `pictures/${id}/preview${query()}`;
  const preview = previews.get(path) ?? fetchBitmap(path);
  preview.catch(() => previews.delete(path));
  return refresh(previews, path, preview, KEPT_PREVIEWS);
}

/** The tile if it is here. Otherwise it is sent for. */
function tile(id, column, row) {
  const path = `pictures/${id}/tiles/${column}/${row}${query()}`;
  if (tiles.has(path)) return refresh(tiles, path, tiles.get(path), KEPT_TILES);
  if (loading === MOST_LOADING) return null;
  loading++;
  refresh(tiles, path, null, KEPT_TILES);
  fetchBitmap(path)
    .then((bitmap) => tiles.set(path, bitmap))
    .catch(() => {}) // The preview stays in its place.
    .finally(() => {
      loading--;
      state.tilesLoaded++;
      redraw();
    });
  return null;
}

export class Imagery {
  /** A frame of a playing video has no `id`: its preview is the whole of it. */
  constructor(preview, size = [preview.width, preview.height], id = null) {
    Object.assign(this, { preview, size, id });
  }

  draw(context, view) {
    const zoom = view.scale * devicePixelRatio;
    context.translate(...view.toScreen([-0.5, -0.5]));
    context.scale(view.scale, view.scale);
    context.imageSmoothingEnabled = zoom < BLOCKY_FROM;
    context.drawImage(this.preview, 0, 0, ...this.size);
    const reduction = this.size[0] / this.preview.width;
    if (reduction > 1 && zoom * reduction > TILES_FROM) this.#drawTiles(context, view);
  }

  #drawTiles(context, view) {
    const side = state.overview.tileSide;
    const tileAt = (place) =>
      view
        .toPicture(place)
        .map((value, axis) => Math.floor(clamp(value, 0, this.size[axis] - 1) / side));
    const [left, top] = tileAt([0, 0]);
    const [right, bottom] = tileAt(view.size);
    if ((right - left + 1) * (bottom - top + 1) > MOST_TILES_SHOWN) return;
    for (let row = top; row <= bottom; row++) {
      for (let column = left; column <= right; column++) {
        const bitmap = tile(this.id, column, row);
        if (bitmap) context.drawImage(bitmap, column * side, row * side);
      }
    }
  }
}
