// The search box, and the label pickers that search as one types.
(() => {
  const box = document.getElementById("search");
  if (!box) return;
  const input = box.querySelector("input");

  function open(event) {
    event.preventDefault();
    if (!box.open) box.showModal();
    input.select();
  }

  document.querySelector("[data-search]").addEventListener("click", open);
  document.addEventListener("keydown", (event) => {
    const isChord = event.ctrlKey || event.metaKey;
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
    if (isChord ? event.key.toLowerCase() === "k" : event.key === "/" && !isTyping) open(event);
  });
  box.addEventListener("click", ({ target }) => target === box && box.close());
  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return box.close(); // In a search field, the first Escape would only clear it.
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...box.querySelectorAll("a")];
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  });

  // Half a label matches no run, so typing only narrows the options. The filter applies once one is chosen.
  document.addEventListener(
    "input",
    async (event) => {
      const picker = event.target;
      if (!picker.dataset?.options) return;
      event.stopPropagation();
      picker.setCustomValidity("");
      const typed = picker.value;
      const response = await fetch(`${picker.dataset.options}&find=${encodeURIComponent(typed)}`);
      const options = await response.text();
      if (response.ok && !response.redirected && picker.value === typed) picker.list.innerHTML = options;
    },
    true,
  );

  // Part of a label stands for the one option that it fits.
  function complete(event) {
    const picker = event.target;
    if (!picker.dataset?.options || !picker.value || picker.value.includes("=") || (event.key && event.key !== "Enter")) return;
    const fitting = [...picker.list.options].map(({ value }) => value).filter((label) => label.includes(picker.value));
    const whole = fitting.filter((label) => label.endsWith(`=${picker.value}`));
    const [only, other] = whole.length ? whole : fitting;
    if (only && !other) return (picker.value = only);
    event.stopPropagation();
    picker.setCustomValidity("Choose a label from the list, or type a whole one, such as commit=1624959.");
    picker.reportValidity();
  }
  document.addEventListener("change", complete, true);
  document.addEventListener("keydown", complete, true);
})();
