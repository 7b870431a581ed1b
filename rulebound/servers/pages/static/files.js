import { one, say } from "./page.js";
import { UNREACHED, draw, go, headers, inTurn, post } from "./saving.js";

export function upload(input, files) {
  // Otherwise choosing the same file again would do nothing.
  input.value = "";
  const limit = Number(document.body.dataset.limit);
  inTurn(async () => {
    const replies = [];
    for (const file of files) {
      say(`Reading ${file.name}…`, false, true);
      const body = file.size <= limit && (await file.arrayBuffer().catch(() => null));
      const query = { kind: input.dataset.upload, thing: input.dataset.thing, name: file.name };
      const cause = body === null ? "it cannot be read. If it is a folder, drop its files" : `it is larger than ${limit >> 20} MiB`;
      replies.push(body ? await post("/upload", body, query) : { detail: `${file.name}: ${cause}.` });
    }
    const added = replies.filter((each) => each.saved);
    const saved = added.length > 3 ? `Added ${added.length} files` : added.map((each) => each.saved).join(". ");
    const refusals = replies.filter((each) => each.detail).map((each) => `Not added. ${each.detail}`);
    const onward = added.find((each) => each.go && each.go !== "/") ?? added.at(-1);
    if (onward?.go && !refusals.length) return go(onward.go, saved);
    await draw();
    say([...refusals, saved && `Saved. ${saved}.`].join("\n").trim(), refusals.length > 0);
  });
}

export async function download(href) {
  const address = new URL(href);
  for (const [name, value] of one("narrowing") ? new FormData(one("narrowing")) : []) address.searchParams.set(name, value);
  say("Writing it…", false, true);
  const response = await fetch(address, { headers }).catch(() => null);
  const disposition = response?.headers.get("Content-Disposition");
  if (!disposition) return say(response ? `Not written. ${(await response.json()).detail}` : UNREACHED, true);
  const link = document.createElement("a");
  link.download = decodeURIComponent(disposition.split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(URL.revokeObjectURL, 60000, link.href);
  const notices = JSON.parse(response.headers.get("X-Notices"));
  say([`Downloaded ${link.download}.`, ...notices].join("\n"), false, notices.length > 0);
}
