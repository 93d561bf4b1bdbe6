// Small behaviours that every page shares.
(() => {
  document.addEventListener("change", ({ target }) => {
    // A control placed outside its form still has to set that form off.
    if (target.form && !target.form.contains(target)) target.form.dispatchEvent(new Event("change"));
    // A form sends a folder's files without their paths.
    if (target.dataset.paths) document.getElementById(target.dataset.paths).value = JSON.stringify([...target.files].map((file) => file.webkitRelativePath));
  });

  document.addEventListener("click", ({ target }) => {
    document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = menu.contains(target)));
    if (!target.dataset.copy) return;
    const source = document.getElementById(target.dataset.copy);
    getSelection().selectAllChildren(source); // Over plain HTTP there is no clipboard to write to.
    navigator.clipboard?.writeText(source.textContent).then(() => (target.textContent = "Copied"));
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") document.querySelectorAll(".menu[open]").forEach((menu) => (menu.open = false));
  });

  // Empty filters stay out of the address.
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.verb !== "get") return;
    for (const [name, value] of [...detail.formData]) if (value === "") detail.formData.delete(name);
  });

  const offline = (shown) => () => (document.getElementById("offline").hidden = !shown);
  document.addEventListener("htmx:sendError", offline(true));
  document.addEventListener("htmx:responseError", offline(true));
  document.addEventListener("htmx:afterSwap", offline(false));

  document.querySelector(".sidebar [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  // Not scrollIntoView, which would also move the page down to a tab.
  for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
    const [own, strip] = [tab, tab.parentElement].map((element) => element.getBoundingClientRect());
    if (own.right > strip.right) tab.parentElement.scrollLeft = own.left - strip.left - (strip.width - own.width) / 2;
  }
})();
