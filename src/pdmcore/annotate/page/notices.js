// A line of news over the picture, which goes away by itself.
import { byId } from "./dom.js";

const SHOWN_FOR = 3500; // milliseconds
const WARNING_FOR = 9000;
let timer;

export function tell(text, { warning = false } = {}) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.classList.toggle("warning", warning);
  notice.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(
    () => notice.toggleAttribute("hidden", true),
    warning ? WARNING_FOR : SHOWN_FOR,
  );
}

export const complain = (error) => tell(error.message, { warning: true });
