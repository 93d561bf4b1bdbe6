// Collects dropped or picked files, leaves out the bulky ones, and sends the rest as one request.
(() => {
  const form = document.getElementById("upload");
  if (!form) return;
  const rules = JSON.parse(document.getElementById("upload-rules").textContent);
  const [summary, error, progress, button] = ["chosen", "error", "progress", "send"].map((name) =>
    document.getElementById(`upload-${name}`),
  );
  let chosen = []; // Each is { path, file }.
  let reading = 0;

  const endsWith = (name, suffixes) => suffixes.some((suffix) => name.endsWith(suffix));
  const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const bytes = (entries) => entries.reduce((total, { file }) => total + file.size, 0);
  const size = (n) => (n < 2 ** 20 ? `${Math.ceil(n / 2 ** 10)} KiB` : n < 2 ** 30 ? `${(n / 2 ** 20).toFixed(1)} MiB` : `${(n / 2 ** 30).toFixed(1)} GiB`);

  function fail(message) {
    Object.assign(error, { textContent: message, hidden: !message });
    progress.hidden = true;
    button.disabled = reading > 0;
  }

  function say(text) {
    summary.firstChild.textContent = text;
    summary.hidden = !text;
  }

  // Of an ignored folder only its name goes: ".git" tells the server where a repo begins.
  function withoutIgnored(entries) {
    const markers = new Map();
    const kept = entries.filter(({ path }) => {
      const parts = path.split("/");
      const at = parts.slice(0, -1).findIndex((part) => rules.ignoredFolders.includes(part));
      if (parts[at] === ".git") markers.set(`${parts.slice(0, at + 1).join("/")}/HEAD`, new File([], "HEAD"));
      return at < 0;
    });
    return [...kept, ...[...markers].map(([path, file]) => ({ path, file }))];
  }

  function plan() {
    const paths = new Set(chosen.map(({ path }) => path.toLowerCase()));
    const isSession = (at) => paths.has(`${at}state.db`) || (paths.has(`${at}report.md`) && paths.has(`${at}journal.md`));
    const sessions = new Set();
    const entries = chosen.map((entry) => {
      const parts = entry.path.toLowerCase().split("/");
      const name = parts.pop();
      let at = "";
      let asset = false;
      let nameOnly = false;
      for (const part of [...parts, ""]) {
        if (isSession(at)) sessions.add(at);
        asset ||= isSession(at) || paths.has(`${at}skill.md`);
        nameOnly ||= (part === "sources" && (isSession(at) || paths.has(`${at}state.json`))) || rules.vendoredFolders.includes(part);
        at += `${part}/`;
      }
      return { ...entry, sent: isNeeded(name, entry.file.size, asset, nameOnly) };
    });
    return { entries, sent: entries.filter((entry) => entry.sent), sessions: sessions.size };
  }

  function isNeeded(name, length, asset, nameOnly) {
    const small = length <= rules.limits.report.most;
    if (name === "skill.md") return small;
    if (nameOnly) return false;
    if (name.startsWith("state.db")) return true;
    if (endsWith(name, rules.archives)) return !asset;
    if (endsWith(name, rules.images)) return small && !asset;
    if (endsWith(name, rules.large)) return true; // An export, a transcript or another tool's results.
    return small && !endsWith(name, rules.bulky);
  }

  function describe() {
    const { entries, sent, sessions } = plan();
    const what = [sessions && count(sessions, "session"), count(entries.length, "file")].filter(Boolean).join(", ");
    say(entries.length ? `${what}. ${size(bytes(sent))} of ${size(bytes(entries))} will be sent.` : "");
  }

  function add(entries) {
    // Two things of the same name, added one after the other, must not merge.
    const taken = new Set(chosen.map(({ path }) => path.split("/")[0]));
    const renamed = (top) => (taken.has(top) ? renamed(top.replace(/^[^.]*/, "$& (2)")) : top);
    chosen = chosen.concat(withoutIgnored(entries).map(({ path, file }) => ({ path: path.replace(/^[^/]+/, renamed), file })));
    fail(entries.length ? "" : "There are no files in that.");
    describe();
    button.focus();
  }

  async function walk(entry, found) {
    const path = entry.fullPath.slice(1);
    if (entry.isFile) {
      found.push({ path, file: await new Promise((resolve, reject) => entry.file(resolve, reject)) });
      if (found.length % 500 === 0) say(`Listing ${count(found.length, "file")}…`);
      if (found.length > rules.limits.files.most) throw new Error(rules.limits.files.message);
    } else if (rules.ignoredFolders.includes(entry.name)) {
      found.push({ path: `${path}/HEAD`, file: new File([], "HEAD") });
    } else {
      const reader = entry.createReader();
      // A reader gives at most 100 entries at a time.
      for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
        await Promise.all(batch.map((inner) => walk(inner, found)));
      }
    }
  }

  async function drop(event) {
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const tops = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    const dialog = form.closest("dialog");
    if (dialog && !dialog.open) dialog.showModal();
    reading += 1;
    fail("");
    const found = [];
    try {
      for (const top of tops) top instanceof File ? found.push({ path: top.name, file: top }) : await walk(top, found);
      reading -= 1;
      add(found);
    } catch (cause) {
      reading -= 1;
      describe();
      fail(`That could not be read. ${cause.message}`);
    }
  }

  function send(event) {
    if (!chosen.length) return; // Pasted text goes as an ordinary form.
    event.preventDefault();
    const { entries, sent } = plan();
    if (entries.length > rules.limits.files.most) return fail(rules.limits.files.message);
    if (bytes(sent) > rules.limits.upload.most) return fail(rules.limits.upload.message);
    const lines = entries.map(({ path, file, sent }) => `${JSON.stringify([path, file.size, file.lastModified / 1000, sent])}\n`);
    const body = new FormData(form);
    body.set("manifest", new Blob(lines), "manifest");
    body.set("file", new Blob(sent.map(({ file }) => file)), "bundle");
    const request = new XMLHttpRequest();
    request.open("POST", form.action);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (progress.value = loaded / total);
    request.onerror = () => fail("It could not be sent. The server may be down, or a file may have changed since you chose it.");
    request.onload = () => {
      if (request.status === 202) return location.assign(request.response.url);
      const signedOut = request.status === 200 || request.status === 403;
      const cause = request.status === 413 ? rules.limits.upload.message : `The server answered ${request.status}. Try again.`;
      fail(request.response?.error ?? (signedOut ? "You have been signed out. Reload the page." : cause));
    };
    fail("");
    progress.hidden = false;
    button.disabled = true;
    request.send(body);
  }

  for (const input of form.querySelectorAll("[type=file]")) {
    input.addEventListener("change", () => {
      add([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
      input.value = "";
    });
  }
  summary.lastChild.addEventListener("click", () => {
    chosen = [];
    describe();
  });
  form.addEventListener("submit", send);
  addEventListener("pageshow", ({ persisted }) => persisted && fail(""));
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") drop(event);
    });
  }
})();
