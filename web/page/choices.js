// The models that the site comes with, and a button for each.

const LISTING = "models.json";
// A folder with no listing is taken to hold one model.
const UNLISTED = [{ name: "model.pdm", file: "model.pdm" }];

/** The `name` and `file` of each model. The page begins with the first. */
export async function readChoices() {
  try {
    const listed = await (await fetch(LISTING)).json();
    return listed.length > 0 ? listed : UNLISTED;
  } catch {
    return UNLISTED;
  }
}

export function showChoices(holder, choices, onChosen) {
  for (const choice of choices) {
    const button = document.createElement("button");
    Object.assign(button, { type: "button", textContent: choice.name, value: choice.file });
    button.addEventListener("click", () => onChosen(choice));
    holder.append(button);
  }
  holder.hidden = choices.length < 2;
}

/** Presses the button of the model that came from `source`, if it has one, and no other. */
export function markChoice(holder, source) {
  for (const button of holder.children) {
    button.setAttribute("aria-pressed", String(button.value === source));
  }
}
