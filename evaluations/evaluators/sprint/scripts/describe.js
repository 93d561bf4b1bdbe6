// Facts about a control, read before it is used.
(element) => {
  const form = element.form ?? element.closest("form");
  const name = (control) => control?.getAttribute("aria-label") || control?.labels?.[0]?.innerText
    || control?.innerText || control?.placeholder || control?.title || control?.value || "";
  const row = element.closest("tr, li, article, [role=row], [role=listitem]");
  const texts = row ? document.createTreeWalker(row, NodeFilter.SHOW_TEXT) : null;
  let subject = "";
  while (texts?.nextNode()) {
    const text = texts.currentNode.data.trim();
    if (text.length > subject.length && !texts.currentNode.parentElement.closest("button, select, script") && !element.contains(texts.currentNode)) subject = text;
  }
  const ticked = element.getAttribute("aria-checked") ?? (["checkbox", "radio"].includes(element.type) ? `${element.checked}` : null);
  return {
    type: element.tagName === "SELECT" ? "select" : element.getAttribute("role") === "tab" ? "a" : element.type || element.localName,
    name: name(element).trim().slice(0, 200),
    value: ticked ?? element.selectedOptions?.[0]?.text ?? (element.isContentEditable ? element.innerText : `${element.value ?? ""}`),
    ticks: ticked !== null,
    button: name(form?.querySelector("button:not([type=button], [type=reset]), [type=submit]")).trim().slice(0, 200),
    guarded: element.type === "password" || Boolean(form?.querySelector("[type=password], [autocomplete=one-time-code]")),
    searches: element.type === "search" || Boolean(element.closest("search, [role=search]")),
    subject,
  };
}
