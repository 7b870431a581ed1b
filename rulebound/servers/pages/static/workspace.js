// The server decides everything. This script sends what a person does, and shows the page that comes back.
import { download, upload } from "./files.js";
import { all, one, say } from "./page.js";
import { asked, idle, redraw, save, seen, unsaved } from "./saving.js";
import "./source.js";

const PAUSE = 3000;
const arrows = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const found = event.target.closest?.(selector);
    if (found) handle(found, event);
  });
on("click", "button[data-do]", async (button) => {
  // Undo is for the latest change, which may still be on its way.
  if (button.id === "undo") await idle();
  if (button.getAttribute("aria-disabled") !== "true" || button.id === "sign") save(asked(button), button);
});

let pause;
const saveTyped = (box) => {
  clearTimeout(pause);
  const typed = unsaved.get(box);
  if (typed && typed.sent !== box.value) {
    typed.sent = box.value;
    save(asked(box), box, typed.seen);
  }
};
on("input", "input[data-do], textarea[data-do]", (box) => {
  unsaved.set(box, { seen: unsaved.get(box)?.seen ?? seen() });
  clearTimeout(pause);
  if (["support", "depart"].includes(box.dataset.do)) pause = setTimeout(saveTyped, PAUSE, box);
});
on("change", "input[data-do]", saveTyped);
on("focusout", "[data-do]", saveTyped);

// Keys pass through the options of a closed list, and those on the way are not meant.
let isByKey = false;
on("pointerdown", "*", () => (isByKey = false));
on("keydown", "select[data-do]", (list, { key }) => {
  isByKey = key !== "Enter";
  if (!isByKey) saveTyped(list);
});
on("change", "select[data-do]", (list) => {
  unsaved.set(list, { seen: unsaved.get(list)?.seen ?? seen() });
  clearTimeout(pause);
  if (isByKey) pause = setTimeout(saveTyped, PAUSE / 2, list);
  else saveTyped(list);
});
on("submit", "form[data-do]", (form, event) => {
  event.preventDefault();
  save({ action: form.dataset.do, details: Object.fromEntries(new FormData(form)) }, form);
});

on("input", "form[data-filters]", (form) => {
  history.replaceState(null, "", `?${new URLSearchParams([...new FormData(form)].filter(([, text]) => text))}`);
  redraw();
});
on("submit", "form[data-filters]", (_, event) => event.preventDefault());

on("click", "[data-unfold]", (button) => {
  const label = one(button.dataset.unfold);
  label.hidden = false;
  label.querySelector("textarea").focus();
});

// Arrows only move among the choices, so that passing one does not save it.
on("keydown", "[role=toolbar] button", (button, event) => {
  if (!(event.key in arrows) || event.altKey) return;
  event.preventDefault();
  const choices = [...button.parentElement.children];
  const next = choices.at((choices.indexOf(button) + arrows[event.key]) % choices.length);
  for (const each of choices) each.tabIndex = each === next ? 0 : -1;
  next.focus();
});

on("click", "a[href]", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || link.getAttribute("href").startsWith("#") || link.download) return;
  event.preventDefault();
  await idle();
  if ("download" in link.dataset) download(link.href);
  else location.assign(link.href);
});

on("change", "input[data-upload]", (input) => upload(input, [...input.files]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    const zones = all(".drop");
    const zone = event.target.closest?.(".drop") ?? (zones.length === 1 ? zones[0] : null);
    for (const each of zones) each.classList.toggle("over", each === zone && type === "dragover");
    if (type !== "drop") return;
    if (zone) upload(zone.querySelector("input"), [...event.dataTransfer.files]);
    else say("Drop it in one of the boxes under Files.", true);
  });
}

// A cookie, unlike other storage, outlasts a change of port. It has the typed name, and the name that this replaced.
const offered = one("who").defaultValue;
const kept = new URLSearchParams(document.cookie.match(/(?:^|; )rulebound=([^;]+)/)?.[1]);
if (kept.get("for") === offered && kept.get("name")) one("who").value = kept.get("name");
one("who").addEventListener("change", ({ target }) => {
  document.cookie = `rulebound=${new URLSearchParams({ for: offered, name: target.value })}; max-age=31536000; path=/; samesite=strict`;
});

document.addEventListener("visibilitychange", () => (document.hidden ? [...unsaved.keys()].forEach(saveTyped) : redraw()));
addEventListener("pageshow", (event) => event.persisted && redraw());
document.body.setAttribute("aria-busy", false);
