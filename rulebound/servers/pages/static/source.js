// The trial report stands beside the form. Its sentences can be found, shown and selected as evidence.
import { all, one, say } from "./page.js";
import { UNREACHED, save } from "./saving.js";

const pane = () => document.querySelector("[data-source]");
const sentences = () => all("[data-source] [role=option]");
const selected = () => all("[data-source] [aria-selected=true]");
let loading = Promise.resolve();
let target = "";
let cameFrom = "";
let anchor = null;

function load() {
  const text = pane();
  if (one("target")?.querySelector(`[value="${CSS.escape(target)}"]`)) one("target").value = target;
  if (!text || text.dataset.loaded) return;
  text.dataset.loaded = "yes";
  loading = fetch(text.dataset.source).then(
    async (response) => (response.ok ? (text.innerHTML = await response.text()) : (text.textContent = (await response.json()).detail)),
    () => (text.textContent = UNREACHED),
  );
}

function select(chosen) {
  for (const each of selected()) each.setAttribute("aria-selected", "false");
  for (const each of chosen) each.setAttribute("aria-selected", "true");
}

function moveTo(sentence, extend = false, takesFocus = true) {
  const found = sentences();
  if (!extend || !anchor?.isConnected) anchor = sentence;
  const ends = [found.indexOf(anchor), found.indexOf(sentence)];
  select(found.slice(Math.min(...ends), Math.max(...ends) + 1));
  for (const each of all("[data-source] [tabindex='0']")) each.tabIndex = -1;
  sentence.tabIndex = 0;
  if (takesFocus) sentence.focus({ preventScroll: true });
  const [inner, outer] = [sentence.getBoundingClientRect(), pane().getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane().scrollTop += inner.top - outer.top - outer.height / 3;
}

function open(from) {
  cameFrom = from.id;
  document.body.classList.add("reading-source");
  (one("find") ?? one("upload-report")).focus({ preventScroll: true });
}

function close() {
  document.body.classList.remove("reading-source");
  one(cameFrom)?.focus();
}

// Words that are marked with the mouse count before whole sentences.
function use() {
  const marked = getSelection();
  const isInside = !marked.isCollapsed && pane().contains(marked.anchorNode) && pane().contains(marked.focusNode);
  const text = isInside ? markedText(marked.getRangeAt(0)) : selected().map((each) => each.textContent).join(" ");
  if (!text.trim()) return say("Select a sentence of the report first.", true);
  const subject = one("target").value;
  cameFrom = `cite-${subject}`;
  save({ action: "quote", thing: Number(one("use").dataset.thing), subject, value: text }, one("use"));
  close();
}

// A mark seldom starts and ends just at a word's edge, and half a word would be a misquotation.
function markedText(marked) {
  const range = marked.cloneRange();
  const { startContainer: first, startOffset: start, endContainer: last, endOffset: end } = marked;
  const [head, tail] = [/(?:[\p{L}\p{N}]|(?<=\d)[.,](?=\d))*$/u, /^(?:[\p{L}\p{N}]|[.,](?=\d))*/u];
  const isInWord = (node, at) => node.nodeType === Node.TEXT_NODE && /^\S\S$/.test(node.data.slice(Math.max(0, at - 1), at + 1));
  if (isInWord(first, start)) range.setStart(first, start - first.data.slice(0, start).match(head)[0].length);
  if (isInWord(last, end)) range.setEnd(last, end + last.data.slice(end).match(tail)[0].length);
  const parts = range.cloneContents();
  for (const heading of parts.querySelectorAll("h3")) heading.remove();
  return parts.textContent;
}

function find(step) {
  const words = one("find").value.trim().toLowerCase();
  const hits = sentences().filter((each) => each.classList.toggle("hit", Boolean(words) && each.textContent.toLowerCase().includes(words)));
  const at = step ? (hits.indexOf(anchor) + step + hits.length) % hits.length : 0;
  one("hits").textContent = hits.length ? `${at + 1} of ${hits.length}` : words && "none";
  if (hits.length) moveTo(hits[at], false, false);
}

document.addEventListener("click", async ({ target: clicked, shiftKey }) => {
  if (clicked.matches("[data-source] [role=option]")) {
    if (shiftKey) getSelection().removeAllRanges();
    if (getSelection().isCollapsed) moveTo(clicked, shiftKey);
    else select([]);
  } else if (clicked.matches("[data-cite], #open-source")) {
    target = clicked.dataset.cite ?? target;
    load();
    open(clicked);
  } else if (clicked.matches("[data-show]")) {
    open(clicked);
    await loading;
    const quoted = clicked.dataset.show.split(" ").map((number) => one(`sentence-${number}`)).filter(Boolean);
    if (quoted.length) moveTo(quoted[0]);
    select(quoted);
  } else if (clicked.id === "use") use();
  else if (clicked.id === "close-source") close();
});

document.addEventListener("keydown", (event) => {
  const { target: at, key, shiftKey } = event;
  if (key === "Escape" && at.closest("#source")) return close();
  if (at.id === "find" && key === "Enter") return find(shiftKey ? -1 : 1);
  if (!at.matches("[data-source] [role=option]")) return;
  const found = sentences();
  const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, " ": 0 }[key];
  if (step === undefined && key !== "Enter") return;
  event.preventDefault();
  getSelection().removeAllRanges();
  if (key !== "Enter") return moveTo(found[found.indexOf(at) + step] ?? at, shiftKey);
  if (!selected().length) select([at]);
  use();
});

document.addEventListener("input", async ({ target: changed }) => {
  if (changed.id === "target") target = changed.value;
  if (changed.id === "find") loading.then(() => find(0));
});

// Evidence goes to the question that a person was last at. To pass others on the way to the report changes nothing.
document.addEventListener("click", ({ target: clicked }) => {
  target = clicked.closest("[data-target]")?.dataset.target ?? target;
  load();
});
document.addEventListener("drawn", load);
load();
