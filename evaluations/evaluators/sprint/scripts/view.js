// What the page shows. With `scope`, only the rows or cards that have that text.
(scope) => {
  const PASSING = '[role=status], [role=alert], output, .toast, .flash, .snackbar, .notification, .alert, #toast, #flash';
  const WRONG = /(?:^| )[\w-]{0,30}(?:error|invalid|danger|wrong)[\w-]{0,30}(?: |$)/i; // Not `aria-invalid:ring`.
  const seen = { text: "", lasting: "", names: "", values: "", errors: "", size: 0 };
  const add = (piece, passing, wrong) => {
    seen.text += piece;
    if (!passing) seen.lasting += piece;
    if (wrong) seen.errors += piece;
  };
  const field = (element) => {
    if (["submit", "button", "reset"].includes(element.type)) return add(`\n${element.value}\n`);
    if (element.matches(":user-invalid")) seen.errors += `\n${element.validationMessage}\n`;
    if (element.getAttribute("aria-invalid") === "true") seen.errors += "\ninvalid\n";
    if (element.tagName === "SELECT") for (const option of element.selectedOptions) seen.values += `${option.text}\n`;
    else if (["checkbox", "radio"].includes(element.type)) seen.values += element.checked ? "☑\n" : "☐\n";
    else if (element.type !== "password") seen.values += `${element.value ?? element.innerText}\n`;
  };
  const walk = (element, passing, wrong) => {
    const style = getComputedStyle(element);
    if (style.display !== "contents" && !element.checkVisibility({ opacityProperty: true })) return;
    if (style.overflowY === "hidden" && style.display.match(/block|flex|grid/) && !element.clientHeight) return;
    const visible = style.visibility === "visible";
    seen.size += 1;
    for (const name of ["aria-label", "alt", "placeholder"]) {
      if (visible && element.hasAttribute(name)) seen.names += `${element.getAttribute(name)}\n`;
    }
    if (element.matches("input, select, textarea") || element.isContentEditable) return visible && field(element);
    passing ||= element.matches(PASSING);
    wrong ||= WRONG.test(`${element.getAttribute("class")} ${element.id}`) && !element.querySelector("input, main");
    const edge = style.display.startsWith("inline") && element.tagName !== "BR" ? "" : "\n";
    const shut = element.matches("details:not([open])");
    const slotted = element.assignedNodes?.() ?? [];
    add(edge, passing, wrong);
    for (const child of slotted.length ? slotted : (element.shadowRoot ?? element).childNodes) {
      if (child.nodeType === Node.ELEMENT_NODE) walk(child, passing, wrong);
      else if (child.nodeType === Node.TEXT_NODE && child.data && visible && !shut) {
        add(`${child.data.replace(/\s+/g, " ")}\ue000`, passing, wrong);
      }
    }
    add(edge, passing, wrong);
  };
  let roots = document.body ? [document.body] : [];
  if (scope) {
    const has = (element) => element.textContent.replace(/\s+/g, " ").toLowerCase().includes(scope.toLowerCase());
    const ROW = "tr, li, article, section, fieldset, dialog, form, [role=row], [role=listitem], .card, .row, .item";
    const holders = [...document.querySelectorAll("body *")].filter((e) => has(e) && ![...e.children].some(has));
    roots = [...new Set(holders.map((element) => element.closest(ROW) ?? element.parentElement))];
  }
  for (const root of roots) walk(root, false, false);
  return { url: location.href, ...seen };
}
