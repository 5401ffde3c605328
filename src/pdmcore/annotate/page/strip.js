// The strip of thumbnails. Only those in view exist, so it takes any number of pictures.
import { byId, element } from "./dom.js";
import { complain } from "./notices.js";
import { open } from "./pictures.js";
import { onChange, state, workOn } from "./state.js";

const PITCH = 96; // pixels from one to the next
const INSET = 8;
const MOST_LOADING = 2; // a browser has six connections, and a drag needs one
const MARKS = { accepted: "✓", changed: "✎", begun: "✎", skipped: "–", unreadable: "!" };

const strip = byId("strip");
const shown = new Map(); // by the picture's id
let loading = 0;
let centred = null;

function loadMore() {
  for (const [id, { firstChild: image }] of shown) {
    if (loading === MOST_LOADING) return;
    if (image.dataset.asked) continue;
    image.dataset.asked = true;
    image.src = `api/pictures/${id}/thumbnail`;
    loading++;
    image
      .decode()
      .catch(() => image.removeAttribute("src"))
      .finally(() => {
        loading--;
        loadMore();
      });
  }
}

function thumbnail({ id, name }) {
  const onclick = () => open(id).catch(complain);
  const parts = [element("img", { alt: "" }), element("span", { className: "mark" })];
  const button = element("button", { title: name, tabIndex: -1, onclick }, ...parts);
  byId("thumbnails").append(button);
  shown.set(id, button);
  return button;
}

function render() {
  if (!state.status) return;
  const first = Math.floor(strip.scrollLeft / PITCH);
  const inView = state.overview.pictures.slice(
    first,
    first + Math.ceil(strip.clientWidth / PITCH) + 1,
  );
  for (const [id, button] of shown) {
    if (inView.some((picture) => picture.id === id)) continue;
    button.remove();
    shown.delete(id);
  }
  for (const [at, picture] of inView.entries()) {
    const button = shown.get(picture.id) ?? thumbnail(picture);
    const work = workOn(picture.id);
    button.style.left = `${INSET + (first + at) * PITCH}px`;
    button.dataset.work = work;
    button.ariaCurrent = picture.id === state.picture?.id;
    button.ariaLabel = `${picture.name}: ${work}`;
    button.lastChild.textContent = MARKS[work] ?? (picture.id === state.status.offer ? "next" : "");
  }
  loadMore();
}

onChange(() => {
  const { pictures } = state.overview;
  byId("thumbnails").style.width = `${INSET + pictures.length * PITCH}px`;
  if (state.picture && !strip.hidden && centred !== state.picture.id) {
    centred = state.picture.id;
    const left = pictures.findIndex(({ id }) => id === centred) * PITCH;
    const isInView =
      left >= strip.scrollLeft && left + PITCH <= strip.scrollLeft + strip.clientWidth;
    if (!isInView) strip.scrollLeft = left - (strip.clientWidth - PITCH) / 2;
  }
  render();
});

strip.addEventListener("scroll", render);
strip.addEventListener("wheel", (event) => strip.scrollBy(event.deltaY, 0), { passive: true });
addEventListener("resize", render);
