export const one = (id) => document.getElementById(id);
export const all = (selector) => [...document.querySelectorAll(selector)];

const SHOWN_FOR = 8000;
let fading;

// Good news fades. Bad news, and news that must be read, stays.
export function say(text, isBad = false, stays = isBad) {
  clearTimeout(fading);
  one("said").className = isBad ? "bad" : "";
  one("again").hidden = true;
  one("status").textContent = text;
  if (!stays) fading = setTimeout(say, SHOWN_FOR, "");
}
one("close").addEventListener("click", () => say(""));

// It makes `old` like `fresh` in place, so that the focus, the scrolling and unsaved text all stay.
export function morph(old, fresh, isKept) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if ("keep" in old.dataset || isKept(old)) return;
  if (old.tagName === "DETAILS") fresh.open = old.open;
  if ("unfolds" in fresh.dataset && old.contains(document.activeElement)) fresh.hidden = false;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const value = fresh.value;
  morphChildren(old, fresh, isKept);
  const isTyping = old === document.activeElement && old.value?.trim?.() === value;
  if (old.matches("input, textarea, select") && old.value !== value && !isTyping) old.value = value;
}

function morphChildren(old, fresh, isKept) {
  const wanted = new Set([...fresh.children].map((each) => each.id));
  const byId = new Map([...old.children].map((each) => [each.id, each]));
  let at = old.firstChild;
  const drop = () => ([at] = [at.nextSibling, at.remove()]);
  for (const child of [...fresh.childNodes]) {
    while (at?.id && !wanted.has(at.id)) drop();
    const same = child.id ? byId.get(child.id) : !at?.id && at;
    if (same?.nodeName !== child.nodeName) {
      old.insertBefore(child, at);
      continue;
    }
    // Moving an element would take its focus, so what stands before it goes instead.
    while (at && at !== same && !(at.id && wanted.has(at.id))) drop();
    if (at === same) at = at.nextSibling;
    else old.insertBefore(same, at);
    morph(same, child, isKept);
  }
  while (at) drop();
}

export function showTimes() {
  for (const each of all("time")) {
    each.textContent = new Date(each.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
}
showTimes();
