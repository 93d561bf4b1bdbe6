// Picking runs on a chart, one-key triage, and moving cards on the board.
(() => {
  const tray = document.getElementById("picked");
  if (!tray) return;
  let picked = [];

  function setPicking(on) {
    picked = on ? picked : [];
    tray.hidden = !on;
    tray.elements.run.value = picked.join(",");
    tray.querySelector("span").textContent = `${picked.length} picked. Click two to six points.`;
    tray.querySelector(".primary").disabled = picked.length < 2;
    document.querySelector("[data-pick]")?.setAttribute("aria-pressed", on);
    document.dispatchEvent(new CustomEvent("runspicked", { detail: picked }));
  }

  tray.addEventListener("reset", () => setPicking(false));
  document.addEventListener("click", ({ target }) => target.closest("[data-pick]") && setPicking(tray.hidden));
  document.addEventListener("runclick", (event) => {
    const { run, start } = event.detail;
    if (tray.hidden && !start) return;
    event.preventDefault();
    picked = picked.includes(run) ? picked.filter((other) => other !== run) : [...picked, run].slice(0, 6);
    setPicking(true);
  });

  document.addEventListener("keydown", (event) => {
    if (event.target.matches("input:not([type=checkbox]), textarea, select") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (document.querySelector("dialog[open]")) return;
    [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === event.key.toLowerCase())?.click();
  });

  // After one's own inline change, the row's other controls must not take it for somebody else's.
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    const { version } = target.dataset ?? {};
    const tick = version && target.closest("tr")?.querySelector("[name=topic]");
    if (tick && target.querySelector("[role=status]")) tick.value = tick.value.replace(/:\d+$/, `:${version}`);
  });

  let card;
  const column = (event) => card && event.target.closest?.(".board > section");
  document.addEventListener("dragstart", ({ target }) => (card = target.closest?.(".board article")));
  document.addEventListener("dragend", () => {
    card = null;
    document.querySelector(".board > .target")?.classList.remove("target");
  });
  document.addEventListener("dragover", (event) => {
    if (!column(event)) return;
    event.preventDefault();
    document.querySelectorAll(".board > section").forEach((one) => one.classList.toggle("target", one === column(event)));
  });
  document.addEventListener("drop", (event) => {
    if (!column(event)) return;
    event.preventDefault();
    card.querySelector(`[name=status][value=${column(event).dataset.status}]`)?.click();
  });
})();
