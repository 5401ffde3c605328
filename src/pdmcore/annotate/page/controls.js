// Running commands from keys and buttons.
import { COMMANDS } from "./commands.js";
import { byId } from "./dom.js";
import { refitted } from "./fitting.js";
import { complain } from "./notices.js";
import { isPressed } from "./pointer.js";
import { onChange, state } from "./state.js";

const buttons = document.querySelectorAll("button[data-command]");

const canRun = (command) => command.when() && (command.whileBusy || !state.busy) && !isPressed();

async function run(command, event) {
  await refitted();
  if (canRun(command)) await command.run(event);
}

/** A key as the table writes it. Shift counts only with letters, as it makes the other signs. */
function nameOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const isLetter = /^[a-z]$/i.test(key);
  const isControl = metaKey || (ctrlKey && !altKey); // Windows gives AltGr as Ctrl and Alt.
  const base = isLetter ? key.toUpperCase() : key.replace(" ", "Space");
  return `${isControl ? "Ctrl+" : ""}${isLetter && shiftKey ? "Shift+" : ""}${base}`;
}

/** Whether the key is for the control that has the focus. */
function isTaken({ target, key }) {
  if (target.matches("button")) return key === "Enter" || key === " ";
  if (target.matches("input[type=range], select")) return key.startsWith("Arrow");
  return target.matches("input");
}

addEventListener("keydown", (event) => {
  if (!state.status || document.querySelector("dialog[open]") || isTaken(event)) return;
  const name = nameOf(event);
  const command = Object.values(COMMANDS).find(({ keys, when }) => keys.includes(name) && when());
  if (!command) return;
  event.preventDefault();
  if (command.repeats || !event.repeat) run(command, event).catch(complain);
});

// A control that was clicked gives the keys back, or Enter would press it again.
addEventListener("click", ({ target, detail }) => {
  if (detail > 0) target.closest("button, input[type=range]")?.blur();
});
byId("trace-count").addEventListener(
  "keydown",
  ({ key, target }) => key === "Enter" && target.blur(),
);

for (const button of buttons) {
  const command = COMMANDS[button.dataset.command];
  button.title = command.label;
  button.addEventListener("click", (event) => run(command, event).catch(complain));
}

onChange(() => {
  for (const button of buttons) {
    const { when, isOn } = COMMANDS[button.dataset.command];
    button.disabled = !when();
    if (isOn) button.ariaPressed = Boolean(isOn());
  }
});
