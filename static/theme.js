// Loaded before the page is drawn, so that it never flashes in the other theme.
(() => {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;

  function apply() {
    root.dataset.theme = localStorage.getItem("evalsite-theme") || (system.matches ? "dark" : "light");
    document.dispatchEvent(new Event("themechange"));
  }

  apply();
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-switch]")) return;
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    if ((other === "dark") === system.matches) localStorage.removeItem("evalsite-theme");
    else localStorage.setItem("evalsite-theme", other);
    apply();
  });
})();
