// The index of the match that a person would mean, or -1.
(matches, scope) => {
  const plain = (text) => text.replace(/\s+/g, " ").toLowerCase();
  const distance = (element, test) => {
    for (let steps = 0; element; element = element.parentElement, steps++) if (test(element)) return [steps, element];
    return [Infinity, null];
  };
  const modal = [...document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog]")]
    .findLast((dialog) => dialog.checkVisibility({ visibilityProperty: true, opacityProperty: true }));
  const cost = (element) => {
    if (scope) {
      const said = (node) => plain(`${node.textContent} ${node.getAttribute("aria-label") ?? ""}`);
      const [steps, holder] = distance(element, (node) => said(node).includes(plain(scope)));
      const row = element.closest("tr, li, article, [role=row], [role=listitem]");
      // A holder of several rows has the text in some other row.
      const shared = holder && row && holder !== row && holder.contains(row) && !holder.matches("section, fieldset");
      return shared || holder === document.body || holder === document.documentElement ? Infinity : steps;
    }
    const last = window[Symbol.for("evalsite.last")];
    const apart = last?.isConnected && !(last.form && last.form === element.form);
    const near = apart ? distance(last, (node) => node.contains(element))[0] : 0;
    return (modal && !modal.contains(element) ? 1000 : 0) + (element.disabled ? 100 : 0) + (last === element ? 0.5 : near);
  };
  const costs = matches.map(cost);
  const least = Math.min(...costs);
  return least === Infinity ? -1 : costs.indexOf(least);
}
