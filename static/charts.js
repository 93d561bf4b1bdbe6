// Draws the figures that the server describes. Plotly is fetched only when a page has one.
(() => {
  const { plotly, runs } = document.currentScript.dataset;
  const config = { responsive: true, displayModeBar: false, showSendToCloud: false, showTips: false };
  let library;
  let turn = Promise.resolve();

  function load() {
    library ??= new Promise((resolve, reject) => {
      document.head.append(Object.assign(document.createElement("script"), { src: plotly, onload: resolve, onerror: reject }));
    });
    return library;
  }

  function themed(source) {
    const style = getComputedStyle(document.documentElement);
    return JSON.parse(source, (_, value) => {
      const token = typeof value === "string" && /^var\((--[\w-]+)\)$/.exec(value);
      return token ? style.getPropertyValue(token[1]).trim() : value;
    });
  }

  function open({ points, event }) {
    const run = points[0]?.customdata;
    if (!Number.isInteger(run)) return;
    // While runs are being picked, the page takes the click instead.
    const pick = new CustomEvent("runclick", { cancelable: true, detail: { run, start: event.shiftKey } });
    if (!document.dispatchEvent(pick)) return;
    if (event.ctrlKey || event.metaKey) window.open(`${runs}${run}/`);
    else location.assign(`${runs}${run}/`);
  }

  async function draw(plot) {
    const first = !plot.dataset.drawn;
    plot.dataset.drawn = "yes";
    await load();
    // Each chart has a task of its own, so that the first is seen while the others are being drawn.
    await (turn = turn.then(() => new Promise((resolve) => setTimeout(resolve))));
    if (!plot.isConnected) return;
    const { data, layout } = themed(plot.nextElementSibling.textContent);
    // On a touch screen, dragging must scroll the page.
    if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
    await Plotly.react(plot, data, layout, config);
    if (!first) return;
    plot.on("plotly_click", open);
    plot.on("plotly_hover", () => plot.classList.add("pointing"));
    plot.on("plotly_unhover", () => plot.classList.remove("pointing"));
  }

  const drawNew = () => document.querySelectorAll(".plot:not([data-drawn])").forEach(draw);
  document.addEventListener("htmx:afterSettle", drawNew);
  document.addEventListener("themechange", () => document.querySelectorAll(".plot").forEach(draw));
  document.addEventListener("runspicked", ({ detail: picked }) => {
    for (const plot of document.querySelectorAll(".js-plotly-plot")) {
      const index = plot.data.findIndex((trace) => trace.name === "runs");
      const chosen = plot.data[index]?.customdata.flatMap((run, at) => (picked.includes(run) ? [at] : []));
      if (chosen) Plotly.restyle(plot, { selectedpoints: [picked.length ? chosen : null] }, [index]);
    }
  });
  document.addEventListener("htmx:beforeCleanupElement", ({ target }) => {
    if (target.matches?.(".js-plotly-plot")) Plotly.purge(target);
  });
  drawNew();
})();
