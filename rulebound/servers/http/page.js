const part = (id) => document.getElementById(id);
let chosen = null;
let latest = 0;

function say(text, failed) {
  part("status").textContent = text;
  part("status").className = failed ? "failed" : "";
  if (failed) part("status").scrollIntoView({ block: "nearest" });
}

function clear() {
  part("save").hidden = true;
  part("report").replaceChildren();
  return ++latest;
}

// The bytes are kept, since a browser will not read a file again once it has changed on the disk.
async function choose(file) {
  if (!file) return;
  const turn = clear();
  const limit = Number(part("file").dataset.limit);
  chosen = null;
  if (file.size > limit) return say(`${file.name} is larger than the limit of ${limit.toLocaleString()} bytes.`, true);
  const body = await file.arrayBuffer().catch(() => null);
  if (turn !== latest) return;
  if (!body) return say(`${file.name} cannot be read. If it is a folder, drop one of its files.`, true);
  chosen = { name: file.name, body };
  check();
}

async function check() {
  if (!chosen) return;
  const { name, body } = chosen;
  const turn = clear();
  say(`Checking ${name}…`);
  const query = new URLSearchParams({ name, rules: part("rules").value, profile: part("profile").value });
  const headers = part("token") ? { Authorization: `Bearer ${part("token").value}` } : {};
  const response = await fetch(`v1/report?${query}`, { method: "POST", body, headers }).catch(() => null);
  const text = await response?.text().catch(() => "");
  if (turn !== latest) return;
  if (!response) return say("The server does not answer. See that it is running, and choose the file again.", true);
  if (!response.ok || !text) return say(refusal(response, text), true);
  URL.revokeObjectURL(part("save").href);
  part("save").href = URL.createObjectURL(new Blob([text], { type: "text/html" }));
  part("save").download = `${name.replace(/\.[^.]*$/, "")}-report.html`;
  part("save").hidden = false;
  show(text);
  say(`Checked ${name} at ${new Date().toLocaleTimeString()}.`);
}

function refusal(response, text) {
  if (response.status === 401) return "Enter the server's token.";
  let detail;
  try {
    detail = JSON.parse(text).detail;
  } catch {
    // A proxy answers in a way of its own.
  }
  return detail ?? `The server failed on this file, with status ${response.status}. That says nothing of your assessments.`;
}

// The report becomes part of this page, so that its links, Back, a drop and printing all work as on any page.
function show(text) {
  const report = new DOMParser().parseFromString(text, "text/html");
  const script = document.createElement("script");
  script.type = "module";
  script.textContent = report.querySelector("script").textContent;
  part("report").replaceChildren(...report.querySelectorAll("head > style, body > header, body > main"), script);
}

part("file").addEventListener("change", (event) => {
  choose(event.target.files[0]);
  // Otherwise choosing the same file again would do nothing.
  event.target.value = "";
});
part("options").addEventListener("change", check);
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    part("drop").classList.toggle("over", name === "dragover");
    if (name !== "drop") return;
    const files = event.dataTransfer.files;
    if (files.length > 1) return say("Drop one file at a time.", true);
    choose(files[0]);
  });
}
