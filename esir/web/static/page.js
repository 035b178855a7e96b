// What every page does: tidy search URLs, filters that apply themselves, and keys.

const search = document.querySelector("#search");
const stops = [...document.querySelectorAll("[data-stop]")];
let usesPointer = false;

if (matchMedia("(max-width: 52rem)").matches) {
  for (const details of document.querySelectorAll("[data-folds]")) details.open = false;
}

search?.addEventListener("formdata", ({ formData }) => {
  const entries = [...formData];
  for (const [name] of entries) formData.delete(name);
  for (const [name, value] of entries) if (value) formData.append(name, value);
});

document.querySelector(".filters")?.addEventListener("change", ({ target }) => {
  if (target.name === "collection") {
    for (const filter of document.querySelectorAll("#narrowing [name]")) filter.value = "";
  }
  // Arrow keys change a list at each step, so the keyboard applies with Enter or the button.
  if (usesPointer && target.matches("select, [type=checkbox]")) search.requestSubmit();
});

/** Moves the focus to the next or previous hit, passage or recording. */
function step(by) {
  const current = document.activeElement.closest("[data-stop]") ?? step.last ?? document.querySelector("#here");
  const stop = stops[Math.max(0, Math.min(stops.length - 1, stops.indexOf(current) + by))];
  if (!stop) return;
  const control = stop.querySelector("button, a") ?? Object.assign(stop, { tabIndex: -1 });
  control.focus({ preventScroll: true });
  stop.scrollIntoView({ block: "center" });
  step.last = stop;
}

for (const button of document.querySelectorAll("[data-step]")) {
  button.addEventListener("click", () => step(Number(button.dataset.step)));
}

/** Makes a key do something, except while the visitor types. */
export function onKey(key, action) {
  addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("select, input:not([type=checkbox], [type=range])");
    if (event.key !== key || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

addEventListener("pointerdown", () => (usesPointer = true));
addEventListener("keydown", () => (usesPointer = false));
onKey("j", () => step(1));
onKey("k", () => step(-1));
onKey("/", () => {
  search?.elements.q.focus();
  search?.elements.q.select();
});
