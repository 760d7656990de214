// Every page works without this. It keeps pages current and saves a few keystrokes.
"use strict";

const main = document.getElementById("main");
let shown = main.innerHTML;

function polish() {
  for (const time of main.querySelectorAll("time")) time.title = new Date(time.dateTime).toLocaleString();
}

function inUse() {
  const edited = (field) => field.value !== field.defaultValue;
  const chosen = (option) => option.selected !== option.defaultSelected && option.index > 0;
  return (
    document.activeElement.matches("input, select") ||
    !getSelection().isCollapsed ||
    [...main.querySelectorAll("input")].some(edited) ||
    [...main.querySelectorAll("option")].some(chosen)
  );
}

// The same control in the next rendering, wherever it has moved: a key press must not land on another.
function identity(control) {
  const values = control.form ? [...new FormData(control.form)] : [];
  return [control.tagName, control.getAttribute("href"), control.closest("[id]").id, values].join();
}

function replaceWith(next) {
  const controls = () => [...main.querySelectorAll("a, button, summary, [tabindex]")];
  const focused = controls().includes(document.activeElement) && identity(document.activeElement);
  const folds = [...main.querySelectorAll("details[id]")].map((fold) => [fold.id, fold.open]);
  const strips = () => [...main.querySelectorAll("pre, .tabs")];
  const scrolled = strips().map((strip) => strip.scrollLeft);
  shown = next.innerHTML;
  main.dataset.refresh = next.dataset.refresh || main.dataset.refresh;
  main.replaceChildren(...next.childNodes);
  for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
  strips().forEach((strip, index) => (strip.scrollLeft = scrolled[index] ?? 0));
  if (focused) controls().find((control) => identity(control) === focused)?.focus({ preventScroll: true });
  polish();
}

async function refresh() {
  if (document.hidden) return;
  const response = await fetch(location.href).catch(() => null);
  const answered = response !== null && response.status < 500;
  document.getElementById("offline").hidden = answered;
  // A refusal is shown too: what may no longer be seen leaves the screen, and comes back if access does.
  if (!answered) return;
  const next = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("main");
  if (next && next.innerHTML !== shown && !(response.ok && inUse())) replaceWith(next);
}

function schedule() {
  const seconds = Number(main.dataset.refresh);
  if (seconds) setTimeout(() => refresh().then(schedule, schedule), seconds * 1000);
}

// Arrow keys change a list's value at every step, so a keyboard user submits with the button.
let pointing = false;
addEventListener("pointerdown", () => (pointing = true));
addEventListener("keydown", (event) => {
  pointing = false;
  const search = document.querySelector("input[type=search]");
  if (event.key === "/" && search && !event.ctrlKey && !event.metaKey && !event.target.matches("input, select")) {
    event.preventDefault();
    search.focus();
  }
});
addEventListener("change", (event) => {
  if (pointing) event.target.closest("form[data-submit-on-change]")?.requestSubmit();
});
addEventListener("formdata", (event) => {
  if (event.target.method !== "get") return;
  for (const [name, value] of [...event.formData]) if (!value) event.formData.delete(name);
});

for (const current of document.querySelectorAll(".top nav [aria-current], .tabs [aria-current]")) {
  const strip = current.parentElement;
  strip.scrollLeft = current.offsetLeft - strip.offsetLeft - (strip.clientWidth - current.clientWidth) / 2;
}
polish();
schedule();
