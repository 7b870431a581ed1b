import { morph, one, say, showTimes } from "./page.js";

export const UNREACHED = "The workspace does not answer. Start it again with rulebound open, on the same --port.";
// Each box with text that is not saved has the step that the page showed when the typing began.
export const unsaved = new Map();
export const seen = () => Number(one("page").dataset.seen);
export const headers = { "X-Review": document.body.dataset.review, "X-Quiet": "1" };

export const asked = (control) => ({
  action: control.dataset.do,
  thing: Number(control.dataset.thing ?? 0),
  subject: control.dataset.subject ?? "",
  value: control.value ?? "",
});

const tab = Math.random().toString(36).slice(2);
let queue = Promise.resolve();
let waiting = 0;
let pressed = Promise.resolve();

// Changes go one after another, in the order in which they were made.
export function inTurn(work) {
  document.body.setAttribute("aria-busy", ++waiting > 0);
  queue = queue.then(work).finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
  return (queue = queue.catch((error) => say(`Something went wrong: ${error.message}`, true)));
}
export const idle = () => queue;

export async function post(path, body, query) {
  const address = `${path}?${new URLSearchParams({ who: one("who").value, tab, ...query })}`;
  try {
    return await (await fetch(address, { method: "POST", headers, body })).json();
  } catch {
    return { detail: UNREACHED, can_retry: true };
  }
}

export function save(change, control, asOf = seen()) {
  return inTurn(async () => {
    const reply = await post("/change", JSON.stringify(change), { seen: asOf });
    const isDone = !reply.detail || control.matches("select");
    if (isDone && control.value === change.value) unsaved.delete(control);
    if (control.matches("input, textarea")) control.setAttribute("aria-invalid", Boolean(reply.detail));
    if (reply.go) return go(reply.go, reply.saved);
    if (!reply.can_retry) await draw(control);
    if (unsaved.has(control)) unsaved.get(control).was = reply.can_retry ? "unreached" : reply.detail ? "refused" : "";
    if (reply.detail) {
      refused(reply, () => save(control.matches("input, textarea") ? { ...change, value: control.value } : change, control));
      return;
    }
    const left = [...unsaved].filter(([, typed]) => typed.was);
    if (left.length) say("That is saved, but text in a red box on this page is not.", true);
    else if (reply.saved) say(`Saved. ${reply.saved}.`);
    for (const [box, typed] of left.filter(([, each]) => each.was === "unreached")) {
      typed.was = "";
      save(asked(box), box, typed.seen);
    }
    const wanted = one(`depart-${change.subject}`);
    const isStill = control === document.activeElement || document.activeElement.id === `control-${change.subject}`;
    if (["set", "reject"].includes(change.action) && wanted?.matches("[data-wanted]") && isStill) wanted.focus();
  });
}

function refused(reply, again) {
  say(`Not saved. ${reply.detail}`, true);
  one("again").hidden = !(reply.is_conflict || reply.can_retry);
  one("again").textContent = reply.can_retry ? "Try again" : "Save mine anyway";
  one("again").onclick = again;
}

export function go(address, said) {
  sessionStorage.setItem("said", said);
  waiting = 0;
  location.assign(address);
}

let isDue = false;
export function redraw() {
  if (isDue) return;
  isDue = true;
  inTurn(() => {
    isDue = false;
    return draw();
  });
}

export async function draw(control) {
  const response = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
  if (!response) return say(UNREACHED, true);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (fresh.body.dataset.review !== document.body.dataset.review) return say("Another review is now open here. Reload the page.", true);
  if (response.redirected) history.replaceState(null, "", response.url);
  // What moved between the press and the release of a button would miss its click.
  await pressed;
  const around = [];
  for (let each = document.activeElement; each; each = each.parentElement) around.push(each);
  const top = control?.isConnected && control === document.activeElement ? control.getBoundingClientRect().top : null;
  morph(one("page"), fresh.getElementById("page"), (each) => unsaved.has(each));
  document.title = fresh.title;
  for (const box of unsaved.keys()) if (!box.isConnected) unsaved.delete(box);
  if (!around[0].isConnected) around.find((each) => each.isConnected && each.hasAttribute("tabindex"))?.focus({ preventScroll: true });
  if (top !== null && control.isConnected) scrollBy(0, control.getBoundingClientRect().top - top);
  showTimes();
  document.dispatchEvent(new Event("drawn"));
}

document.addEventListener("pointerdown", () => {
  pressed = new Promise((resolve) => {
    document.addEventListener("click", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 600);
  });
});
addEventListener("beforeunload", (event) => {
  if (waiting > 0 || unsaved.size) event.preventDefault();
});

if (sessionStorage.getItem("said")) say(`Saved. ${sessionStorage.getItem("said")}.`);
sessionStorage.removeItem("said");

// A page that is left may not live to save its text, so the tab's next page does.
addEventListener("pagehide", () => {
  const drafts = [...unsaved].map(([box, typed]) => [asked(box), { seen: typed.seen, tab }]);
  sessionStorage.setItem(`drafts ${headers["X-Review"]}`, JSON.stringify(drafts));
  unsaved.clear();
});
addEventListener("pageshow", () => {
  const key = `drafts ${headers["X-Review"]}`;
  for (const [change, query] of JSON.parse(sessionStorage.getItem(key) ?? "[]")) {
    inTurn(async () => {
      const reply = await post("/change", JSON.stringify(change), query);
      await draw();
      if (reply.detail) say(`Not saved: “${change.value}”. ${reply.detail}`, true);
    });
  }
  sessionStorage.removeItem(key);
});
